import { subjectOf } from '#agent/claims/commit-subject';
import { findBase } from '#workspace/repository/base';
import { pushRemote } from '#workspace/repository/remotes';
import { findIssueWork } from '#workspace/worktrees/ownership';
import type { CommandRunner } from '../commands/command-runner.js';
import { publishBranch } from '../landing/publish.js';
import type { RunnerContext } from '../context.js';

/** The issue's text reaches `gh` in variables and on standard input, and so is never read as a command. */
const openDraft =
  'gh pr list --head "$DIBS_BRANCH" --state open --json url --jq ".[].url" </dev/null | grep . || ' +
  'gh pr create --draft --head "$DIBS_BRANCH" --base "$DIBS_BASE" --title "$DIBS_TITLE" --body-file -';

export interface PullRequest {
  /** `away` is trouble that passes. */
  result: 'opened' | 'away' | 'refused';
  exitCode?: number;
  output: string;
  url?: string;
}

/** Pushes the commit to its branch, never by force, and opens a draft pull request unless one is open. */
export async function openPullRequest(
  context: RunnerContext,
  commands: CommandRunner,
  work: { identifier: string; title: string; branch: string; commit: string; account: string },
): Promise<PullRequest> {
  const { repository } = context;
  const { commit } = work;
  const { signal } = commands;
  const [remote = 'origin', base, { branches }] = await Promise.all([
    pushRemote(repository),
    findBase(repository),
    findIssueWork(repository, work.identifier),
  ]);
  const branch = branches[0]?.name ?? work.branch;
  const { result, output } = await publishBranch(context, base, work.identifier, { remote, branch, commit, signal });
  if (result !== 'pushed') return { result, output };

  const env = { DIBS_BRANCH: branch, DIBS_BASE: base.branch!, DIBS_TITLE: subjectOf(work), GH_PROMPT_DISABLED: '1' };
  const ran = await commands.run(openDraft, { path: repository.mainCheckout, env }, work.account);
  return { ...ran, result: ran.ok ? 'opened' : 'refused', url: /https?:\/\/\S+/.exec(ran.stdout)?.[0] };
}
