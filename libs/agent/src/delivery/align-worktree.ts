import { rethrowBugs } from '#workspace/files';
import { catchUp, lagBehindBase } from '#workspace/worktrees/catch-up';
import { showReviewedCommit } from '#workspace/worktrees/reviewed-commit';
import type { RepositoryContext } from '../claims/context.js';
import { storedClaim } from '../claims/held-claim.js';
import { deliversByLanding } from './landings.js';

/**
 * Where a project delivers by landing, a reviewer's worktree shows the commit that would land, and an author's has the
 * base that it needs. Call it for a worktree with earlier work, once it is open. Resolves to what the holder must know.
 */
export async function alignWorktree(context: RepositoryContext, identifier: string): Promise<string[]> {
  const { client, server, repository } = context;
  try {
    const claim = storedClaim(server, identifier);
    if (!repository || !claim || !(await deliversByLanding(client))) return [];
    if (claim.isReview) return await showReviewedCommit(repository, claim.identifier);
    const lag = await lagBehindBase(repository, claim.identifier);
    return lag ? await catchUp(repository, lag) : [];
  } catch (error) {
    rethrowBugs(error);
    return [`Dibs could not bring the worktree of ${identifier} up to date. ${error.message}`];
  }
}
