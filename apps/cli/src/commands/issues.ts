import { type Command, Option } from 'commander';
import { priorities, statuses } from '#contract/vocabulary';
import { lazily, projectCommand, repeated, wholeNumber } from '../terminal/options.js';

const editing = (): Promise<typeof import('../issues/editing.js')> => import('../issues/editing.js');
const overview = (): Promise<typeof import('../issues/overview.js')> => import('../issues/overview.js');
const dashHint = 'Put -- before text that starts with a dash, and options before that. Add --help to see more.';

export function defineIssues(program: Command): void {
  const command = projectCommand.bind(undefined, program);

  withFields(
    command(
      'add',
      'file an issue',
      'dibs add "Retry failed webhooks" --priority high --touches src/webhooks',
      'dibs add --blocked-by ACME-3 -- "--force is ignored"',
    ),
  )
    .argument('<title>')
    .showHelpAfterError(dashHint)
    .action(lazily(editing, 'add'));

  withFields(
    command(
      'edit',
      'change the fields that you name, of one issue or several',
      'dibs edit ACME-27 --priority urgent --clear assignee',
      'dibs edit ACME-27 --status blocked --note "Needs the contract"',
      'dibs edit ACME-3 ACME-4 --add-label v2 --remove-label v1',
    ),
  )
    .argument('<id...>')
    .option('--title <text>')
    .option('--add-label <label>', 'add it, and keep the others; repeatable', repeated)
    .option('--remove-label <label>', 'repeatable', repeated)
    .addOption(
      new Option('--status <status>', 'blocked and canceled need a note').choices(
        statuses.filter((one) => one !== 'doing'),
      ),
    )
    .option('-m, --note <text>', 'why the status changes')
    .option('--cascade', 'with --status canceled: cancel the open issues under it too')
    .option(
      '--clear <field>',
      'body, labels, assignee, parent, blockedBy, touches, repository or dueAt; repeatable',
      repeated,
    )
    .option('--work', 'agents can do it')
    .option('--force', 'change the status although someone holds it')
    .action(lazily(editing, 'edit'));

  command(
    'list',
    'list or search issues',
    'dibs list --ready',
    'dibs list --query webhook --status all',
    'dibs list --format csv > issues.csv',
  )
    .addOption(
      new Option('--status <status>', 'default: open in a table, all in an export').choices([
        ...statuses,
        'open',
        'all',
      ]),
    )
    .option('--label <label>', 'only issues with this label; repeatable', repeated)
    .option('--assignee <name>')
    .option('--parent <id>', 'only the children of this issue')
    .option('--repository <name>', 'only the issues of this repository')
    .option('-q, --query <words>', 'words in the title or body')
    .option('--ready', 'only ready issues, in dispatch order')
    .option('--limit <n>', 'default: 50 in a table, all in an export', wholeNumber(1, 1e9))
    .addOption(
      new Option(
        '--format <format>',
        'csv and jsonl export whole issues, read one by one, so they are no snapshot of one moment',
      )
        .choices(['table', 'csv', 'jsonl'])
        .conflicts('json'),
    )
    .action(lazily(() => import('../issues/list.js'), 'list'));

  command('show', 'show an issue, and why it is or is not ready', 'dibs show ACME-27')
    .argument('[id]', "default: this worktree's issue")
    .action(lazily(() => import('../issues/show.js'), 'show'));

  command('link', 'link two issues', 'dibs link ACME-3 blocks ACME-27', 'dibs link ACME-27 blocked-by ACME-3 --remove')
    .argument('<source>')
    .argument('<type>', 'blocks, blocked-by, related or duplicate')
    .argument('<target>')
    .option('--remove', 'remove the link instead')
    .action(lazily(editing, 'link'));

  command('comment', 'comment on an issue', 'dibs comment ACME-27 "The retry limit is 5"')
    .argument('<id>')
    .argument('<text>', 'or - for standard input')
    .showHelpAfterError(dashHint)
    .action(lazily(editing, 'comment'));

  command('status', 'how many issues are ready or waiting, and who holds what', 'dibs status').action(
    lazily(overview, 'status'),
  );
  command('whoami', 'your member, key, server and project', 'dibs whoami').action(lazily(overview, 'whoami'));
}

function withFields(command: Command): Command {
  return command
    .option('--body <markdown>', 'or - for standard input')
    .option('--priority <name>', priorities.join(', '))
    .option('--label <label>', 'repeatable', repeated)
    .option('--assignee <name>')
    .option('--parent <id>')
    .option('--blocked-by <id>', 'an issue that must close first; repeatable', repeated)
    .option('--touches <path>', 'a path, folder or glob that the work will change; repeatable', repeated)
    .option('--repository <name>', "where its work is; a new issue's default is this repository")
    .option('--due <time>', 'ISO 8601; 2027-03-01 is the start of that day in UTC, where an import reads it as the end')
    .option('--person', 'only a person can do it');
}
