import { Refusal } from '#contract/refusal';
import { rethrowBugs, somePaths } from '#workspace/files';
import { uncommittedChanges } from '#workspace/worktrees/changes';
import { commitWork } from '#workspace/worktrees/commit';
import { findIssueWork } from '#workspace/worktrees/ownership';
import { subjectOf } from '../claims/commit-subject.js';
import type { RepositoryContext } from '../claims/context.js';
import { storedClaim } from '../claims/held-claim.js';

export interface CommitOccasion {
  identifier: string;
  note?: string;
  /** A handover must hold all of the work, so it is refused where a checkpoint only warns. */
  isHandover: boolean;
  /** Rejects unless the caller holds the claim, whose next holder's work would otherwise be committed. */
  requireClaim: () => Promise<unknown>;
}

const filesNamed = 30;

/** Commits an issue's worktree for an agent whose sandbox cannot write to git. `commit` is set if it made one. */
export async function commitForAgent(
  { server, repository, client }: RepositoryContext,
  { identifier, note, isHandover, requireClaim }: CommitOccasion,
): Promise<{ commit?: string; warnings: string[] }> {
  const claim = storedClaim(server, identifier);
  // What a reviewer tried out is not the author's work.
  if (!repository || !claim || claim.isReview) return { warnings: [] };
  const { worktrees, branches } = await findIssueWork(repository, claim.identifier);
  const path = worktrees.find(({ gitDir, isDibs }) => gitDir && isDibs)?.path;
  if (!path || (await uncommittedChanges(path)).files.length === 0) return { warnings: [] };

  await requireClaim();
  const { issue } = await client.call('get_issue', { identifier });
  const branch = branches.find(({ name }) => name === claim.branch)?.name ?? branches[0]?.name ?? claim.branch;
  try {
    const { commit, added } = await commitWork(
      path,
      branch,
      `${subjectOf(issue)}\n\n${note?.replaceAll('\0', '') ?? ''}`,
    );
    const files = added.length > 0 ? ` It added ${somePaths(added, filesNamed)}. Delete any that do not belong.` : '';
    return { commit, warnings: [`Dibs committed the worktree as ${commit.slice(0, 12)} on ${branch}.${files}`] };
  } catch (error) {
    rethrowBugs(error);
    const cause = `Dibs could not commit the worktree. ${error.message}`;
    if (isHandover)
      throw new Refusal('CONFLICT', `${cause} You still hold ${claim.identifier}: mend that, and call again.`);
    return { warnings: [cause] };
  }
}
