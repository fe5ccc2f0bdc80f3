import { type Command, InvalidArgumentError } from 'commander';
import { examples, lazily, projectOption, wholeNumber } from '../terminal/options.js';

const load = (): Promise<typeof import('../previews/previews.js')> => import('../previews/previews.js');

export function definePreview(program: Command): void {
  const preview = program
    .command('preview')
    .description("run an issue's branch on its own port, with its own database")
    .addHelpText('after', examples('dibs preview config --start "npm start"', 'dibs preview ACME-27'));

  preview
    .command('start', { isDefault: true })
    .description('start one, and print its address; the default')
    .argument('[id]', "default: this worktree's issue")
    .addOption(projectOption())
    .option('--commit <ref>', "default: the commit that awaits landing, or else the branch's newest")
    .addHelpText('after', examples('dibs preview ACME-27'))
    .action(lazily(load, 'start'));

  preview
    .command('list')
    .description("list this machine's previews, and why any failed in the last day")
    .addHelpText('after', examples('dibs preview list'))
    .action(lazily(load, 'list'));

  preview
    .command('stop')
    .description('stop one, and remove its worktree and database')
    .argument('[id]', "default: this worktree's issue, or else all of this repository")
    .option('--all', 'all of this machine')
    .addHelpText('after', examples('dibs preview stop ACME-27'))
    .action(lazily(load, 'stop'));

  preview
    .command('config')
    .description('show or change how this machine previews this repository')
    .option('--start <command>', 'runs the app in the foreground, on $PORT; "" removes it')
    .option('--setup <command>', 'runs first, for up to 15 minutes; "" removes it (default: that of dibs bind)')
    .option(
      '--database <template>',
      'a PostgreSQL URL or a SQLite file, copied for tests too; "" removes it; - reads it from standard input, which keeps a password out of your shell history',
    )
    .option('--on-handover', 'start one whenever work is handed over from here')
    .option('--no-on-handover', 'only by hand (the default)')
    .option(
      '--idle-minutes <n>',
      'stop one after this long without a visit; an open page that polls is a visit (default: 30)',
      positiveNumber,
    )
    .option('--start-seconds <n>', 'how long the app may take to listen (default: 120)', positiveNumber)
    .option('--host <address>', 'where previews listen; they have no login (default: 127.0.0.1)')
    .option('--max <n>', 'how many run at once on this machine (default: 4)', wholeNumber(1, 100))
    .addHelpText(
      'after',
      examples(
        'dibs preview config --start "npm run migrate && npm start" --database db/dev.db --on-handover',
        'dibs preview config --database - < template-url.txt',
      ),
    )
    .action(lazily(() => import('../previews/config.js'), 'config'));
}

function positiveNumber(text: string): number {
  if (/^\d{1,6}(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0, such as 30.');
}
