import { type Command, Option } from 'commander';
import { limits } from '#contract/limits';
import type { ServeOptions } from '../server/serve.js';
import { environmentHelp, gatewayVariables } from '../terminal/environment.js';
import { examples, repeated, wholeNumber } from '../terminal/options.js';

export function defineServe(program: Command): void {
  program
    .command('serve')
    .description('run the gateway in the foreground')
    .option('--port <port>', 'the port; 0 picks a free one', wholeNumber(0, 65_535), 7437)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .addOption(
      new Option(
        '--store <url>',
        'where events go: sqlite:PATH, postgres://... or esdb://... (default: in DIBS_HOME)',
      ).env('DIBS_STORE'),
    )
    .addOption(
      new Option('--read-store <url>', 'where the SQL views go (default: beside the events)').env('DIBS_READ_STORE'),
    )
    .option(
      '--rate-limit <n>',
      'requests a second for each key; 0 lifts it',
      wholeNumber(0, 1e9),
      limits.requestsPerSecond,
    )
    .option('--allow-host <name>', 'a name that clients use to reach it; repeatable', repeated)
    .option('--recover-owner [name]', "put a new owner key in this machine's keystore")
    .addHelpText('after', environmentHelp(gatewayVariables))
    .addHelpText('after', examples('dibs serve', 'dibs serve --host 0.0.0.0 --allow-host dibs.example.com'))
    .action(async (options: ServeOptions) => (await import('../server/serve.js')).serve(options));
}
