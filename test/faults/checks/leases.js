import { groupBy } from './log.js';

// Claims and the landing lease make the same promise: one holder at a time, for as long as the holder was told.

export const claims = {
  violation: 'double hold',
  token: 'claimToken',
  expiry: 'claimExpiresAt',
  grantedBy: 'IssueClaimed',
  subjectOf: ({ result }) => result.issue.identifier,
  orderOf: ({ result }) => result.issue.revision,
  isEnding: ({ operation, args }) => ['release_issue', 'ask_person'].includes(operation) || args.status !== undefined,
};

export const landingLease = {
  violation: 'two landers',
  token: 'landingToken',
  expiry: 'expiresAt',
  grantedBy: 'LanderStarted',
  subjectOf: () => 'the landing lease',
  orderOf: ({ mark }, eventsByMark) => eventsByMark.get(mark)?.[0].position,
  isEnding: ({ operation }) => operation === 'end_landing',
};

/** By what the callers were told. */
export function* overlappingHolds(lease, { history, eventsByMark, lost, leaseMs, hasClockJumps }) {
  const { violation, token, expiry } = lease;
  const orderOf = (call) => lease.orderOf(call, eventsByMark);
  const stands = ({ mark, result }) => result && !lost.marks.has(mark);
  const writesByToken = groupBy(history, ({ args }) => args[token]);
  const allGrants = history.filter((call) => call.result?.[token] && stands(call) && orderOf(call) !== undefined);
  for (const [subject, grants] of groupBy(allGrants, lease.subjectOf)) {
    grants.sort((a, b) => orderOf(a) - orderOf(b));
    for (const [index, next] of grants.slice(1).entries()) {
      const earlier = grants[index];
      const writes = writesByToken.get(earlier.result[token]) ?? [];
      const accepted = writes.filter(stands);
      const renewals = [earlier, ...accepted];
      const promisedUntil = Math.max(...renewals.map(({ result }) => Date.parse(result[expiry]) || 0));
      const overlapMs = promisedUntil - (Date.parse(next.result[expiry]) - leaseMs);
      const heldForMs = next.answeredAt - Math.max(...renewals.map(({ sentAt }) => sentAt));
      const hadLapsed = hasClockJumps ? heldForMs >= shortestHoldMs(overlapMs, leaseMs) : overlapMs <= 0;
      const wasGivenUp = writes.some(
        (write) => lease.isEnding(write) && (write.result || write.failures > 0) && write.sentAt < next.answeredAt,
      );
      const late = accepted.find((write) => write.sentAt > next.answeredAt);
      if (!hadLapsed && !wasGivenUp)
        yield `${violation}: ${next.mark} got ${subject} during the lease of ${earlier.mark}`;
      if (late) yield `${violation}: ${late.mark} wrote under ${subject} after ${next.mark} had got it`;
    }
  }
}

/**
 * Where the log's time can jump, the callers' steady clock decides. A slow gateway's time lags behind that, so half a
 * lease is enough, unless the log too shows an overlap. One of more than a lease shows only that the clock went back.
 */
function shortestHoldMs(overlapMs, leaseMs) {
  return overlapMs > 0 && overlapMs <= leaseMs ? leaseMs : leaseMs / 2;
}

/** By the order of the log, which needs no clock: each write with a token follows the grant of that token. */
export function* unfencedWrites({ violation, token, grantedBy }, { history, events, callsByMark }) {
  const grantMarks = new Map();
  for (const { mark, result } of history) if (result?.[token]) grantMarks.set(result[token], mark);
  const holders = new Map();
  for (const { type, stream, mark, position } of events) {
    if (type === grantedBy) holders.set(stream, mark);
    const sent = callsByMark.get(mark)?.args[token];
    if (sent && grantMarks.get(sent) !== holders.get(stream))
      yield `${violation}: event ${position} has the token of ${grantMarks.get(sent)}, but ${holders.get(stream)} was the holder`;
  }
}
