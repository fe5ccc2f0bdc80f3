import type { Command } from 'commander';
import type { DemoOptions } from '../dash/demo.js';
import type { DashOptions } from '../dash/open-dash.js';
import { examples, projectOption, wholeNumber } from '../terminal/options.js';

export function defineDash(program: Command): void {
  program
    .command('dash [id]')
    .description('open the Dash, or an issue in it, in a browser, signed in by a one-time link')
    .addOption(projectOption())
    .option('--no-open', 'only print the link')
    .addHelpText('after', examples('dibs dash', 'dibs dash ACME-27', 'dibs dash --project ACME --no-open'))
    .action(async (id: string | undefined, options: DashOptions) =>
      (await import('../dash/open-dash.js')).openDash(id, options),
    );

  program
    .command('demo')
    .description('watch scripted agents work through a throwaway project; it needs no account and keeps nothing')
    .option('--port <port>', 'the port; 0 picks a free one', wholeNumber(0, 65_535), 0)
    .option('--step-ms <n>', 'how long an agent takes for a step', wholeNumber(10, 60_000), 5000)
    .option('--no-open', 'only print the link')
    .action(async (options: DemoOptions) => (await import('../dash/demo.js')).demo(options));
}
