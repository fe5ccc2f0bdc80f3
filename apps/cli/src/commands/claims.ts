import { type Command, Option } from 'commander';
import { limits } from '#contract/limits';
import { workKinds } from '#contract/vocabulary';
import { lazily, projectCommand, repeated, wholeNumber } from '../terminal/options.js';

const take = (): Promise<typeof import('../claims/take.js')> => import('../claims/take.js');
const finish = (): Promise<typeof import('../claims/finish.js')> => import('../claims/finish.js');
const inWorktree = "default: this worktree's issue";

export function defineClaims(program: Command): void {
  const command = projectCommand.bind(undefined, program);

  withWorktreeOptions(
    command(
      'next',
      'claim the most urgent ready issue, and make its worktree',
      'dibs next --shell',
      'cd "$(dibs next --print-path)"',
    ),
  )
    .option('--label <label>', 'only issues with this label; repeatable', repeated)
    .addOption(new Option('--kind <kind>', 'fresh work, reviews, or both').choices(workKinds))
    .option('--all-lanes', 'also issues assigned to other members')
    .option('--wait <seconds>', 'wait this long for work', wholeNumber(0, limits.waitSeconds))
    .action(lazily(take, 'next'));

  withWorktreeOptions(
    command('claim', 'claim or resume one issue, and make its worktree', 'dibs claim ACME-27 --shell'),
  )
    .argument('[id]', `${inWorktree}, or else the next`)
    .option('--allow-overlap', 'even if work in flight touches the same files')
    .action(lazily(take, 'claim'));

  command('worktree', 'make or complete the worktree of an issue that is already claimed here', 'dibs worktree ACME-27')
    .argument('[id]', inWorktree)
    .action(lazily(take, 'prepareWorktree'));

  command('checkpoint', 'save your progress, and renew the lease', 'dibs checkpoint "Parser done; errors are next"')
    .argument('<note>', 'what is done, and what is left')
    .option('--issue <id>', inWorktree)
    .action(lazily(finish, 'checkpoint'));

  command('release', 'give an issue back; its worktree and branch stay', 'dibs release --note "Needs the new API"')
    .argument('[id]', inWorktree)
    .option('-m, --note <text>', 'becomes the checkpoint')
    .option('--force', "end someone else's claim")
    .action(lazily(finish, 'release'));

  withHandoverOptions(
    command(
      'review',
      'hand an issue over for review, or send one back',
      'dibs review',
      'dibs review ACME-27 --send-back "No test for the empty case"',
    ),
  )
    .argument('[id]', inWorktree)
    .option('--handoff <text>', 'a branch, pull request or commit (default: its branch)')
    .option('--reviewer <name>', 'the member who should review it')
    .option('-m, --note <text>', 'for the reviewer')
    .addOption(
      new Option('--send-back <note>', 'as its reviewer, say what must change').conflicts([
        'handoff',
        'reviewer',
        'note',
        'commit',
        'change',
      ]),
    )
    .action(lazily(finish, 'review'));

  withHandoverOptions(
    command(
      'done',
      'close an issue or accept a review; where the project lands work, hand its commit over',
      'dibs done --note "Retries use a jitter"',
    ),
  )
    .argument('[id]', inWorktree)
    .option('-m, --note <text>', 'the outcome; issues that depend on this one receive it')
    .option('--force', "end someone else's claim, close work unmerged, or stop waiting for a closed issue's merge")
    .action(lazily(finish, 'done'));

  command(
    'approve',
    "read and approve an outsider's text, or a merge that mergeApproval leaves to a person",
    'dibs approve ACME-27',
  )
    .argument('<id>', 'the issue')
    .option('--commit <hash>', 'the commit that you have read; any other is refused')
    .addOption(
      new Option('--text [hash]', "the outsider's text, not the merge; with a hash, any other is refused").conflicts(
        'commit',
      ),
    )
    .addOption(new Option('--decline', "drop an outsider's edit, and keep the earlier text").conflicts('commit'))
    .addOption(new Option('--show', "only show the outsider's text").conflicts(['commit', 'decline', 'yes']))
    .option('-y, --yes', 'do not ask')
    .action(lazily(() => import('../claims/approve.js'), 'approve'));

  command('tidy', 'show which worktrees and branches are finished with', 'dibs tidy', 'dibs tidy --prune')
    .option('--prune', 'remove those that are closed, merged, clean and unused')
    .action(lazily(() => import('../claims/tidy.js'), 'tidy'));
}

function withWorktreeOptions(command: Command): Command {
  return command
    .option('--shell', 'open a shell there, and keep the lease while it lives')
    .addOption(new Option('--print-path', "print only the worktree's path").conflicts(['shell', 'worktree', 'json']))
    .option('--no-worktree', 'only claim')
    .addOption(
      new Option('--base <ref>', 'where a new branch starts (default: the default branch)').conflicts('worktree'),
    );
}

function withHandoverOptions(command: Command): Command {
  return command
    .option('--commit <ref>', "the commit to hand over (default: the newest in the issue's worktree)")
    .addOption(new Option('--no-change', 'nothing had to change, so there is nothing to land').conflicts('commit'));
}
