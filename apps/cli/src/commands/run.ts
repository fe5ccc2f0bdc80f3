import { type Command, Option } from 'commander';
import { lazily, positiveNumber, projectCommand, repeated, wholeNumber } from '../terminal/options.js';
import { defineRuns } from './runs.js';

const weekInSeconds = 604_800;

export function defineRun(program: Command): void {
  withGateOptions(
    projectCommand(
      program,
      'run',
      'work through the queue with unattended workers, whose work must pass gates',
      'dibs run --worker claude --verify "npm test" --jobs 4',
      'dibs run --worker codex --reviewer claude --land --until-empty',
      'dibs run --worker claude --background --max-cost 20 --max-minutes 480',
      'dibs run "Retry failed webhooks" --worker claude',
      'dibs run --issue ACME-27 --answer "Use the v2 API" --worker claude',
    ),
  )
    .argument('[instruction]', 'file this as an issue, and run that alone')
    .option('--worker <command>', 'claude, codex, gemini, opencode, or a shell command that reads standard input')
    .option('--reviewer <command>', 'an agent or a command that reviews each diff (default: no review)')
    .option('-j, --jobs <n>', 'how many issues at once', wholeNumber(1, 100), 1)
    .option('--until-empty', 'exit once nothing is ready or running')
    .option('--land', 'merge finished work into the base, and push that if it has a remote')
    .addOption(new Option('--pr', 'push finished work, and open a draft pull request with gh').conflicts('land'))
    .option('--label <label>', 'only issues with this label; repeatable', repeated)
    .option(
      '--no-org',
      "ignore the org chart: take any issue, with --worker, your own forge login and no role's instructions",
    )
    .option('--issue <id>', 'run this issue alone, and resume it if it is held')
    .option('--answer <text>', 'with --issue: what its worker should know')
    .option('--background', 'go on without this terminal; see dibs runs')
    .option(
      '--max-issues <n>',
      'take no more issues than this; work that a landing returns then waits for another run',
      wholeNumber(1, 1_000_000),
    )
    .option('--max-minutes <n>', 'save the work and stop after this long', positiveNumber(weekInSeconds / 60))
    .option(
      '--max-tokens <n>',
      'save the work and stop once workers and reviewers have used this many tokens',
      wholeNumber(1, 1e12),
    )
    .option(
      '--max-cost <usd>',
      'save the work and stop once workers and reviewers have cost this much',
      positiveNumber(1_000_000),
    )
    .option(
      '--fix-rounds <n>',
      'how often each gate sends work back before the issue is held; the merge queue keeps its own limit (default: 3)',
      wholeNumber(0, 100),
    )
    .option(
      '--limit-wait <seconds>',
      "the first pause at a provider's usage limit (default: 60)",
      wholeNumber(1, 86_400),
    )
    .option(
      '--machine-jobs <n>',
      'save how many jobs all runners here may have at once (default: one for each core, and at least 4)',
      wholeNumber(1, 1000),
    )
    .option(
      '--min-free-memory <mb>',
      'save the free memory below which no runner here starts a job (default: 512)',
      wholeNumber(0, 100_000_000),
    )
    .addHelpText(
      'after',
      `
Exit codes:
  0  it had work, or reached a budget
  1  a broken command stopped it, or its one named issue was held or lost
  3  there was nothing to do

With --json, budgetReached is issues, minutes, tokens, cost or null.`,
    )
    .action(lazily(() => import('../run/run.js'), 'run'));
  defineRuns(program);

  withGateOptions(
    projectCommand(
      program,
      'land',
      'merge work that awaits landing into the base, if the merged result passes',
      'dibs land',
      'dibs land ACME-27 --verify "npm test"',
      'dibs land --all --background',
    ),
  )
    .argument('[id]', 'default: all that await it; where the project delivers, only your own')
    .option('--all', "other members' work too, whose code then runs on this machine")
    .option('--background', 'go on without this terminal, and wait out trouble, until nothing waits')
    .addOption(new Option('--unattended').hideHelp())
    .addHelpText('after', '\nIt exits with 1 if something did not land, and with 3 if nothing waited.')
    .action(lazily(() => import('../run/land.js'), 'land'));

  projectCommand(
    program,
    'ship',
    'open or update pull requests for finished work, and take them as far as their merge gates allow',
    'dibs ship',
    'dibs ship ACME-27',
    'dibs ship --all --background',
  )
    .argument('[id]', 'default: all of your own work that awaits landing')
    .option('--all', "other members' work too")
    .option(
      '--background',
      'go on without this terminal, until each pull request is merged or has gone back, or nothing has changed for a day',
    )
    .option('--base <branch>', 'what they are merged into, such as origin/release (default: that of dibs bind)')
    .option(
      '--timeout <seconds>',
      'how long a push and its pre-push hook may take',
      wholeNumber(1, weekInSeconds),
      3600,
    )
    .addHelpText(
      'after',
      `
It exits with 1 if work went back or is stuck, and with 3 if nothing waited.
Waiting for checks, reviews or an approval is no failure.`,
    )
    .action(lazily(() => import('../run/ship.js'), 'ship'));
}

function withGateOptions(command: Command): Command {
  return command
    .option('--base <branch>', 'where work starts and lands, such as upstream/main (default: that of dibs bind)')
    .option('--verify <command>', 'the tests; remembered for this repository, until "" removes them')
    .option('--setup <command>', 'runs first in each new worktree (default: that of dibs bind)')
    .option('--sandbox', "keep the work's commands from your keys and other files, with bubblewrap on Linux")
    .option('--no-sandbox', 'use no sandbox, even for work that was begun in one')
    .option('--timeout <seconds>', 'end a command that runs longer than this', wholeNumber(1, weekInSeconds), 3600)
    .option('--max-output <mib>', 'end a command that prints more than this', wholeNumber(1, 10_000), 32);
}
