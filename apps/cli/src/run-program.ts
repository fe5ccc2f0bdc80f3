import { Command, CommanderError } from 'commander';
import { withLocalAdvice } from '#agent/connection';
import { Refusal } from '#contract/refusal';
import { version } from '#contract/version';
import { commandVariables, environmentHelp } from './terminal/environment.js';
import { exitCodes, printError } from './terminal/output.js';

type Definition = (program: Command) => void;

export function createProgram(definitions: Definition[]): Command {
  const program = new Command('dibs')
    .description('A self-hosted work queue for AI coding agents.')
    .version(version)
    .addHelpText('after', environmentHelp(commandVariables))
    .showHelpAfterError('Add --help to see how to use it.')
    .exitOverride();
  for (const define of definitions) define(program);
  addJsonOption(program);
  return program;
}

/** Resolves to the exit code. */
export async function runProgram(args: string[], definitions: Definition[]): Promise<number> {
  const program = createProgram(definitions);
  try {
    await program.parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? exitCodes.done);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.done : exitCodes.wrongUsage;
    const refusal = error instanceof Refusal ? error : new Refusal('UNAVAILABLE', (error as Error).message);
    printError(withLocalAdvice(refusal, 'Run `dibs doctor` to see how to get a new one'), args.includes('--json'));
    if (process.env.DIBS_DEBUG) console.error(error);
    return exitCodes.failed;
  }
}

function addJsonOption(command: Command): void {
  if (command.commands.length === 0) command.option('--json', 'print the result as JSON');
  command.commands.forEach(addJsonOption);
}
