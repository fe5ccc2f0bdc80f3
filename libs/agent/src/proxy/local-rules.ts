import { jsonBytes } from '#contract/bytes';
import type { Grant } from '#contract/results';
import { withWorktreeStep } from '#contract/rules';
import { rethrowBugs } from '#workspace/files';
import { fetchRemote } from '#workspace/repository/base';
import { planWorktree } from '#workspace/worktrees/plan';
import { unmergedBlockerWarnings } from '../claims/blockers.js';
import type { RepositoryContext } from '../claims/context.js';
import { orNothing } from '../claims/worktree-reports.js';
import { alignWorktree } from '../delivery/align-worktree.js';
import { maxResultBytes } from './notices.js';
import type { Program } from './program.js';

/** Replaces the gateway's general worktree command with the one for this repository, as far as the result has room. */
export async function withLocalRules<Granted extends { rules: string }>(
  context: RepositoryContext,
  result: Granted,
  grants: Grant[],
  program: Program,
): Promise<{ result: Granted; warnings: string[] }> {
  const { repository } = context;
  if (!repository || grants.length === 0) return { result, warnings: [] };
  const isOne = grants.length === 1;
  const identifier = isOne ? grants[0]!.issue.identifier : undefined;
  const offline = await orNothing(fetchRemote(repository, { identifier, timeoutMs: 5000 }));
  const warnings = offline ? [offline] : [];
  const commands: string[] = [];
  for (const grant of grants) {
    const step = await stepFor(context, grant);
    commands.push(isOne ? step.command : `${grant.issue.identifier}: ${step.command}`);
    warnings.push(...step.warnings);
  }

  const opening = `Before the first edit, enter ${isOne ? "this issue's" : "each issue's"} own worktree, and work only there`;
  const complete = program.command('worktree', identifier ?? 'IDENTIFIER');
  const steps = [
    `${opening}:\n${commands.join('\n')}\nThen give it its ports, the user's setup and local files:\n${complete}`,
    `${opening}. This makes it, and prints its path:\n${complete}`,
  ];
  const fitted = steps.map((step) => ({ ...result, rules: withWorktreeStep(result.rules, step) }));
  return { result: fitted.find((one) => jsonBytes(one) < maxResultBytes) ?? result, warnings };
}

async function stepFor(context: RepositoryContext, grant: Grant): Promise<{ command: string; warnings: string[] }> {
  const repository = context.repository!;
  const { identifier } = grant.issue;
  try {
    const { command, warnings, existing, received } = await planWorktree(repository, {
      identifier,
      branch: grant.branch,
    });
    // Any other worktree is aligned by the `dibs worktree` that completes it.
    const aligned = existing && !received ? await alignWorktree(context, identifier) : [];
    return { command, warnings: [...warnings, ...aligned, ...(await unmergedBlockerWarnings(context, grant))] };
  } catch (error) {
    rethrowBugs(error);
    const otherwise =
      grant.issue.status === 'review'
        ? `Review it without one: git log -p HEAD..${grant.branch}`
        : 'If you cannot mend that, edit nothing: call release_issue, and tell your user.';
    return { command: `There is no worktree for you yet. ${error.message} ${otherwise}`, warnings: [] };
  }
}
