import { Refusal } from '#contract/refusal';
import type { CallSource, KnownRepository } from '#contract/repositories';
import { isOpen, type Issue, liveClaim } from '../model/issue.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';

// How an issue comes by its repository.

const maxListed = 100;

/** For a new issue. Whoever says where it belongs, or that it belongs nowhere, overrules where it was filed. */
export function placeOfNewIssue(
  source: CallSource,
  stated: string | null | undefined,
): { repository?: string; filedFrom?: string } {
  if (stated !== undefined) return { repository: stated ?? undefined };
  return { repository: source.repository, filedFrom: source.rootCommit };
}

/** Its holder would go on, and land the work in the repository that the issue has left. */
export function requireMayMove(
  { project, caller }: DecisionContext,
  issue: Issue,
  to: string | null | undefined,
  hasToken: boolean,
): void {
  const claim = liveClaim(issue, project.now);
  if (!to || issue.repository === null || issue.repository === to) return;
  if (!claim || hasToken || claim.session === caller.session) return;
  const cause = `${claim.member}'s agent works on ${issue.identifier} in ${issue.repository}, so it cannot move to ${to} now.`;
  throw Refusal.advising('ALREADY_CLAIMED', cause, 'moveAfterRelease');
}

/** Those with the most open issues first. It walks all issues in memory, and only `dibs bind` asks. */
export function knownRepositories(project: Project): KnownRepository[] {
  const known = new Map<string, KnownRepository>();
  for (const { issue } of project.nodes.values()) {
    const { repository: name, filedFrom: rootCommit } = issue;
    if (!isOpen(issue) || (name === null && rootCommit === null)) continue;
    const key = `${name ?? ''} ${rootCommit ?? ''}`;
    if (!known.has(key)) known.set(key, { name, rootCommit, openIssues: 0 });
    known.get(key)!.openIssues++;
  }
  return [...known.values()].sort((a, b) => b.openIssues - a.openIssues).slice(0, maxListed);
}
