import { type Command, Option } from 'commander';
import type { ImportOptions } from '../import/run-import.js';
import { examples, projectOption, repeated } from '../terminal/options.js';

const mapHelp = `
Rules for --map, whose names match in any letter case:
  column:HEADER=FIELD  read a column as title, status and so on, or ignore it
  status:OLD=NEW       todo, blocked, done or canceled; OLD may be a label
  priority:OLD=NEW     urgent, high, medium, low or none; for GitHub, OLD is a label
  person:NAME=MEMBER   assign that person's issues to a member
  source=NAME          name the source, so that a later import knows its rows
  encoding=NAME        for a file that is neither Unicode nor Windows-1252`;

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
    .option('--map <rule>', 'say what something in the file means, as below; repeatable', repeated)
    .addOption(new Option('--date-order <order>', 'how to read dates such as 03/04/2026').choices(['dmy', 'mdy']))
    .option('--plain-tasks', 'also import Backlog.md task files that have no front matter')
    .option('--dry-run', 'show what would happen, and store nothing')
    .addHelpText('after', mapHelp)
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
