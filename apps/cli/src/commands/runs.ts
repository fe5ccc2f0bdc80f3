import { type Command, Option } from 'commander';
import { examples, lazily, projectCommand } from '../terminal/options.js';

const load = (): Promise<typeof import('../runs/runs.js')> => import('../runs/runs.js');

export function defineRuns(program: Command): void {
  const runs = program
    .command('runs')
    .description('list, follow, steer and stop the background runs on this machine')
    .addHelpText('after', examples('dibs runs', 'dibs runs logs 3 --follow', 'dibs runs stop 3'));

  runs
    .command('list', { isDefault: true })
    .description('list the background runs and the last 50 that have ended, with what each has done')
    .addHelpText('after', examples('dibs runs', 'dibs runs --json'))
    .action(lazily(load, 'list'));

  runs
    .command('logs')
    .description("print a run's log, or the unmasked output of an issue's worker and tests")
    .argument('<id>', "a run's id, or an issue's identifier")
    .addOption(new Option('-f, --follow', 'go on printing until the run ends').conflicts('json'))
    .addHelpText('after', examples('dibs runs logs 3 --follow', 'dibs runs logs ACME-27'))
    .action(lazily(load, 'logs'));

  runs
    .command('stop')
    .description('stop a run: each job saves its work and gives its issue back')
    .argument('[id]', 'default: the one that is going')
    .option('--all', 'every run on this machine')
    .option('--force', 'end it at once; the next run takes over its claims and worktrees')
    .addHelpText('after', examples('dibs runs stop 3', 'dibs runs stop --all'))
    .action(lazily(load, 'stop'));

  projectCommand(
    runs,
    'steer',
    "leave a note for an issue's worker, in any run",
    'dibs runs steer ACME-27 "Use the v2 API" --interrupt',
  )
    .argument('<issue>')
    .argument('<note>')
    .option(
      '--interrupt',
      'stop the worker now, keep its work, and resume its conversation with the note; tests and reviewers finish first',
    )
    .action(lazily(load, 'steer'));
}
