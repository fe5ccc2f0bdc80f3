import { type Command, Option } from 'commander';
import type { ImportOptions } from '../import/run-import.js';
import { examples, projectOption, repeated } from '../terminal/options.js';

export function defineImport(program: Command): void {
  program
    .command('import')
    .description('import a backlog; importing it again creates nothing twice')
    .argument('<path>', "a file, a repository's folder, or - for standard input")
    .addOption(projectOption())
    .option(
      '--format <format>',
      'beads, backlog-md, taskmaster, github, csv, jira, linear, markdown or dibs (default: recognised)',
    )
    .option(
      '--map <rule>',
      'column:NAME=FIELD, status:OLD=NEW, priority:OLD=NEW or person:NAME=MEMBER; repeatable',
      repeated,
    )
    .addOption(new Option('--date-order <order>', 'how to read dates such as 03/04/2026').choices(['dmy', 'mdy']))
    .option('--plain-tasks', 'also import Backlog.md task files that have no front matter')
    .option('--dry-run', 'show what would happen, and store nothing')
    .addHelpText(
      'after',
      '\nAn imported due date without a time is the end of that day in UTC, as trackers mean it.\nA date typed after --due is an ISO 8601 time, and so the start of that day.',
    )
    .addHelpText(
      'after',
      examples('dibs import . --project ACME', 'dibs import tasks.csv --map column:Summary=title --dry-run'),
    )
    .action(async (path: string, options: ImportOptions) =>
      (await import('../import/run-import.js')).runImport(path, options),
    );
}
