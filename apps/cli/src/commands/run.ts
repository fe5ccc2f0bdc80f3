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
    .option('--reviewer <command>', 'the same, to review each diff')
    .option('-j, --jobs <n>', 'how many issues at once', wholeNumber(1, 100), 1)
    .option('--until-empty', 'exit once nothing is ready or running')
    .option('--land', 'merge finished work into the base, and push that if it has a remote')
    .addOption(new Option('--pr', 'push finished work, and open a draft pull request with gh').conflicts('land'))
    .option('--label <label>', 'only issues with this label; repeatable', repeated)
    .option('--no-org', 'run as if there were no org chart: with --worker, and your own forge login')
    .option('--issue <id>', 'run this issue alone, and resume it if it is held')
    .option('--answer <text>', 'with --issue: what its worker should know')
    .option('--background', 'go on without this terminal; see dibs runs')
    .option('--max-issues <n>', 'take no more issues than this, and see them through', wholeNumber(1, 1_000_000))
    .option('--max-minutes <n>', 'save the work and stop after this long', positiveNumber(weekInSeconds / 60))
    .option('--max-tokens <n>', 'the same, once workers and reviewers have used this many', wholeNumber(1, 1e12))
    .option('--max-cost <usd>', 'the same, once they have cost this much', positiveNumber(1_000_000))
    .option(
      '--fix-rounds <n>',
      'how often a gate sends work back before it holds the issue (default: 3)',
      wholeNumber(0, 100),
    )
    .option(
      '--limit-wait <seconds>',
      "the first pause at a provider's usage limit (default: 60)",
      wholeNumber(1, 86_400),
    )
    .option('--machine-jobs <n>', 'set the budget that all runners here share', wholeNumber(1, 1000))
    .option('--min-free-memory <mb>', 'set the free memory below which none starts a job', wholeNumber(0, 100_000_000))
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
    .option('--background', 'go on without this terminal, until each pull request is merged or has gone back')
    .option('--base <branch>', 'what they are merged into, such as origin/release (default: that of dibs bind)')
    .option('--timeout <seconds>', 'for a push with its pre-push hook', wholeNumber(1, weekInSeconds), 3600)
    .action(lazily(() => import('../run/ship.js'), 'ship'));
}

function withGateOptions(command: Command): Command {
  return command
    .option('--base <branch>', 'where work starts and lands, such as upstream/main (default: that of dibs bind)')
    .option('--verify <command>', 'the tests; remembered for this repository, until "" removes them')
    .option('--setup <command>', 'runs first in each new worktree (default: that of dibs bind)')
    .option('--sandbox', "keep the work's commands from your keys and other files, with bubblewrap on Linux")
    .option('--no-sandbox', 'without one, even for work that was begun in one')
    .option('--timeout <seconds>', 'for each run of a command', wholeNumber(1, weekInSeconds), 3600)
    .option('--max-output <mib>', 'how much each run of a command may print', wholeNumber(1, 10_000), 32);
}
