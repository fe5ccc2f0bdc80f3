import { Refusal } from '#contract/refusal';
import { type CallSource, shareRepository } from '#contract/repositories';
import type { Issue } from '../model/issue.js';

// Which issues are a caller's to take, finish and land.

export function isInScope(source: CallSource, issue: Pick<Issue, 'repository'>): boolean {
  return shareRepository(source.repository, issue.repository);
}

export function otherRepositoryCause(source: CallSource, issue: Issue): string | undefined {
  if (isInScope(source, issue)) return undefined;
  return `${issue.identifier} belongs to the repository ${issue.repository}, and this is ${source.repository}.`;
}

export function requireInScope(source: CallSource, issue: Issue): void {
  const cause = otherRepositoryCause(source, issue);
  if (cause) throw Refusal.advising('NOT_ELIGIBLE', cause, 'goToRepository', { repository: issue.repository });
}
