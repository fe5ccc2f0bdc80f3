import type { AuditEvent } from '#contract/operations/audit';
import type { Doer } from '#contract/operations/dash-log';
import { parseIdentifier } from '#contract/vocabulary';
import type { Lease } from '#domain/claims/events';
import { claimsAround } from '#views/claim-entries';
import { readEvents, type SelectedLog } from '../../audit/audit-log.js';
import type { Decisions } from '../../calls/decisions.js';

const numberOf = ({ identifier }: AuditEvent): number | undefined => parseIdentifier(identifier ?? '')?.number;

/** Who did each of the events, which come newest first. Only claims record a runtime, so it is taken from one. */
export async function doersOf(
  decisions: Decisions,
  { db, subject, log }: SelectedLog,
  events: AuditEvent[],
): Promise<Doer[]> {
  const numbers = new Set(events.flatMap((event) => numberOf(event) ?? []));
  const claims = await claimsAround(db, subject, events[0]?.position ?? 0, [...numbers]);
  const claimPositions = events.map((event) => {
    const { session, keyId } = event.actor;
    const own = claims.filter((claim) => claim.session === session);
    const onIssue = own.find(({ number, position }) => number === numberOf(event) && position <= event.position);
    // Several agents may be behind a key that names no session.
    return (onIssue ?? (session === keyId ? undefined : own[0]))?.position;
  });

  const read = await readEvents(decisions, log, [...new Set(claimPositions.flatMap((position) => position ?? []))]);
  const runtimes = new Map(read.map(({ position, data }) => [position, (data.agent as Lease['agent']).runtime]));
  const { keys } = decisions.engine.directory.state;
  return events.map(({ actor }, index) => ({
    ...actor,
    keyKind: keys.get(actor.keyId ?? '')?.kind ?? null,
    runtime: runtimes.get(claimPositions[index] ?? 0) ?? null,
  }));
}
