// The rules of outsiders' text, as definitions. They are part of the naive model, and know `TestQueue`'s keys.

export function foldOutsiders(issue, { type, data }) {
  if (type === 'TextProposed') issue.unapproved = data.textHash;
  if (type === 'TextProposed' && data.isFirst) issue.isUnread = true;
  if (type === 'TextApproved') issue.isUnread = false;
  if (type === 'TextApproved' || type === 'EditDropped') issue.unapproved = undefined;
}

export function outsiderViolation(issue, { type, data, actor }) {
  if (type === 'IssueClaimed') return issue.unapproved && issue.status !== 'review' && 'its text is not approved';
  if (type === 'EditDropped') return issue.isUnread && 'its first text goes away with no approval';
  if (type === 'ApprovalAwaited') return (issue.claim || issue.toLand) && 'an edit ends its claim or its landing';
  if (type !== 'TextApproved') return false;
  return (data.textHash !== issue.unapproved || !actor.keyId.endsWith('_person')) && 'no person approved that text';
}
