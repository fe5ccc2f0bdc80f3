/**
 * Judges what the agents saw. It uses nothing of the product. A call is `{ mark, operation, args, sentAt, answeredAt,
 * failures, result or refusal }`, and `events` is the log as the database holds it at the end. Returns the violations.
 */
export function check(history, events, leaseMs) {
  return [
    ...doubleHolds(history, leaseMs),
    ...miscountedWrites(history, events),
    ...staleReads(history),
    ...strangeRefusals(history),
  ];
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

const isGrant = ({ result }) => result?.claimToken !== undefined;
const endsClaim = ({ operation, args }) => operation === 'release_issue' || args.status !== undefined;

function* doubleHolds(history, leaseMs) {
  const writesByToken = groupBy(history, ({ args }) => args.claimToken);
  for (const [identifier, grants] of groupBy(history.filter(isGrant), ({ result }) => result.issue.identifier)) {
    grants.sort((a, b) => a.result.issue.revision - b.result.issue.revision);
    for (const [index, next] of grants.slice(1).entries()) {
      const [earlier, writes] = [grants[index], writesByToken.get(grants[index].result.claimToken) ?? []];
      const accepted = writes.filter(({ result }) => result);
      // Leases are compared in the store's time, and calls in the agents'.
      const promisedUntil = Math.max(
        ...[earlier, ...accepted].map(({ result }) => Date.parse(result.claimExpiresAt) || 0),
      );
      const hadLapsed = promisedUntil <= Date.parse(next.result.claimExpiresAt) - leaseMs;
      const wasGivenUp = writes.some(
        (write) => endsClaim(write) && (write.result || write.failures > 0) && write.sentAt < next.answeredAt,
      );
      const late = accepted.find((write) => write.sentAt > next.answeredAt);
      if (!hadLapsed && !wasGivenUp)
        yield `double hold: ${next.mark} got ${identifier} during the lease of ${earlier.mark}`;
      if (late) yield `double hold: ${late.mark} wrote to ${identifier} after ${next.mark} had got it`;
    }
  }
}

function markOf({ type, data }) {
  if (type === 'IssueCreated') return data.title;
  if (type === 'IssueClaimed') return data.agent.resumeId;
  if (type === 'IssueSubmitted') return data.handoff;
  if (type === 'CommentAdded') return data.body;
  return ['CheckpointRecorded', 'IssueClosed', 'LandingRequested'].includes(type) ? data.note : undefined;
}

function* miscountedWrites(history, events) {
  const eventsByMark = groupBy(events, markOf);
  for (const { mark, operation, args, mustSee, result, twinResult, failures } of history) {
    if (mustSee) continue;
    const stored = eventsByMark.get(mark) ?? [];
    const identifier = args.identifier ?? result?.issue?.identifier;
    const wasAcknowledged = result && identifier !== undefined;
    if (stored.length > 1) yield `applied twice: ${operation} ${mark} is in the log ${stored.length} times`;
    else if (twinResult && JSON.stringify(twinResult) !== JSON.stringify(result))
      yield `two answers: ${operation} ${mark} was sent twice and answered differently`;
    else if (wasAcknowledged && stored[0]?.stream !== `issue-${identifier}`)
      yield `lost write: ${operation} ${mark} on ${identifier} was acknowledged and is not in the log`;
    else if (!wasAcknowledged && failures === 0 && stored.length > 0)
      yield `phantom write: ${operation} ${mark} was turned down and is in the log`;
  }
}

function* staleReads(history) {
  for (const { mark, operation, mustSee, result } of history) {
    const seen = result?.issues ?? [result?.issue];
    if (mustSee && !seen.some((issue) => issue?.identifier === mustSee))
      yield `stale read: ${operation} ${mark} did not show its agent's own ${mustSee}`;
  }
}

function* strangeRefusals(history) {
  for (const { mark, operation, mustSee, refusal } of history) {
    if (refusal && !mustSee && refusal !== 'CLAIM_LOST') yield `strange refusal: ${operation} ${mark} got ${refusal}`;
  }
}
