import type { Command } from 'commander';
import { lazily, projectCommand, repeated } from '../terminal/options.js';

const load = (): Promise<typeof import('../org/chart.js')> => import('../org/chart.js');

export function defineOrg(program: Command): void {
  const org = program.command('org').description('the org chart: which role gets an issue, and who is asked about it');

  withRoleOptions(
    projectCommand(
      org,
      'add <role>',
      'add a role',
      'dibs org add lead --member ana',
      'dibs org add backend --path src/api --reports-to lead --worker coder --instructions "Keep the API stable"',
    ),
  ).action(lazily(load, 'addRole'));

  withRoleOptions(
    projectCommand(
      org,
      'edit <role>',
      'replace the fields of a role that you give; "" empties one',
      'dibs org edit backend --label api --label database',
      'dibs org edit backend --worker "" --member ana',
    ),
  ).action(lazily(load, 'editRole'));

  projectCommand(org, 'remove <role>', 'remove a role; those below it move up', 'dibs org remove backend').action(
    lazily(load, 'removeRole'),
  );

  projectCommand(org, 'show [role]', 'show the chart, or one role', 'dibs org show').action(lazily(load, 'showChart'));
}

function withRoleOptions(command: Command): Command {
  return command
    .option('--instructions <text>', 'what it is told with each issue, or - to read that from standard input')
    .option('--label <label>', 'it gets issues with this label; repeatable', repeated)
    .option('--path <path>', 'it gets issues that touch this file, folder or glob; repeatable', repeated)
    .option('--reports-to <role>', 'where its questions and holds go, if it has no members')
    .option('--member <name>', 'a member who staffs it; repeatable', repeated)
    .option('--worker <name>', "the worker that staffs it, by its name in a runner's org.json");
}
