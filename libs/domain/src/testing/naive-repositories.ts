// The naive model's rules of repositories.

/** Of two issues, or an issue and a caller: false only if both name a repository, and not the same. */
export const together = (one, other) => new Set([one.repository, other.repository].filter(Boolean)).size < 2;

export function repositoryViolation(model, issue, { type, data, actor }) {
  if (type === 'IssueLanded') return !together(issue, { repository: data.foundIn }) && 'it is in the wrong base';
  if (type === 'LandingTried' || type === 'LandingReturned') {
    const leases = [...model.delivery.landers].filter(([, lander]) => lander.member === actor.member);
    return !leases.some(([repository]) => together(issue, { repository })) && 'its lander is in another repository';
  }
  if (type !== 'IssueClaimed') return false;
  if (data.reason.via !== 'save_issue' && !together(issue, data.reason)) return "it is another repository's";
  const isFirst = issue.repository === null && issue.status !== 'review';
  return data.repository !== (isFirst ? data.reason.repository : undefined) && 'it gets the wrong repository';
}
