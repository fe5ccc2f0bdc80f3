import type { Command } from 'commander';
import { connectToProject, type ProjectOptions } from '#agent/connection';
import type { MemoryDetail } from '#contract/operations/memories';
import { projectCommand, repeated } from '../terminal/options.js';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { quote } from '../terminal/quote.js';

type Options = OutputOptions & ProjectOptions;

export function defineMemory(program: Command): void {
  const memory = program.command('memory').description('the lasting facts that agents are told with their issues');

  projectCommand(memory, 'list', "list the project's memories", 'dibs memory list').action(async (options: Options) => {
    const result = await (await connectToProject(options)).call('list_memories', {});
    const none = 'There are no memories. Add one with `dibs memory add TEXT`.';
    printResult(options, result, () => result.memories.map(describe).join('\n\n') || none);
  });

  projectCommand(
    memory,
    'add <text...>',
    'add a memory, of up to 1,000 characters',
    'dibs memory add "Tests need Redis on port 6379"',
    'dibs memory add "Money is integer cents" --path src/billing',
  )
    .option('--path <path>', 'tell it only to issues that touch this file, folder or glob; may be repeated', repeated)
    .option('--replaces <id>', 'remove that memory')
    .action(async (words: string[], options: Options & { path?: string[]; replaces?: string }) => {
      const args = { text: words.join(' '), paths: options.path, replaces: options.replaces };
      const result = await (await connectToProject(options)).call('remember', args);
      printResult(options, result, () => `Added ${result.memory.id}.`);
    });

  projectCommand(memory, 'remove <id>', 'remove a memory', 'dibs memory remove mem-42').action(
    async (id: string, options: Options) => {
      const result = await (await connectToProject(options)).call('forget_memory', { id });
      printResult(options, result, () => `Removed ${result.id}.`);
    },
  );
}

function describe({ id, text, by, byPerson, paths }: MemoryDetail): string {
  const scope = paths.length > 0 ? `, for ${paths.join(', ')}` : '';
  return `${id}, by ${by}${byPerson ? '' : "'s agent"}${scope}\n${quote(text)}`;
}
