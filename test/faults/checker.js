// Judges what the callers saw, and uses nothing of the product. A call is `{ mark, operation, args, sentAt, answeredAt,
// failures, result or refusal }`. Both functions return the violations.
import { miscountedWrites, staleReads, strangeRefusals } from './checks/calls.js';
import { wrongLandings } from './checks/landings.js';
import { claims, landingLease, overlappingHolds, unfencedWrites } from './checks/leases.js';
import { brokenChain, groupBy, Lost, markOf } from './checks/log.js';
import { wrongNotifications } from './checks/notifications.js';
import { wrongAnswers } from './checks/questions.js';

/** For the agents of a simulation. `events` is the log at the end. */
export function check(history, events, leaseMs) {
  return callViolations({ history, eventsByMark: groupBy(events, markOf), lost: new Lost(), leaseMs });
}

/** For the evidence of a fault run. */
export function checkRun(evidence, { leaseMs, channels }) {
  const { history, events, losses } = evidence;
  const facts = {
    ...evidence,
    leaseMs,
    channels,
    hasClockJumps: true,
    lost: new Lost(losses),
    eventsByMark: groupBy(events, ({ mark }) => mark),
    callsByMark: new Map(history.map((call) => [call.mark, call])),
  };
  return [
    ...brokenChain(events),
    ...callViolations(facts),
    ...unfencedWrites(claims, facts),
    ...overlappingHolds(landingLease, facts),
    ...unfencedWrites(landingLease, facts),
    ...wrongLandings(facts),
    ...wrongAnswers(facts),
    ...wrongNotifications(facts),
  ];
}

function callViolations(facts) {
  return [
    ...overlappingHolds(claims, facts),
    ...miscountedWrites(facts),
    ...staleReads(facts),
    ...strangeRefusals(facts),
  ];
}
