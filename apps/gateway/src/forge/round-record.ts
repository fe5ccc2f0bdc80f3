import type { ForgeConnection } from '#contract/operations/forge';
import type { Instant } from '#domain/model/time';
import type { Failure } from '#engine/reactors/failure';
import type { FaultKind } from '#forge/port';

/** All that is stored about a connection's rounds. It exists from connecting to disconnecting. */
export interface RoundRecord {
  lease?: { holder: string; until: Instant };
  lastRound?: { startedAt: Instant; endedAt: Instant; did: Record<string, number> };
  lastChange?: { at: Instant; did: Record<string, number> };
  syncedAt?: Instant;
  /** An owner has connected it since its last round began. */
  isRenewed?: boolean;
  /** Of the whole connection. */
  failure?: Failure & { kind: FaultKind };
  /** By step. */
  cursors: Record<string, unknown>;
  faults: { step: string; item: string; problem: string; since: Instant }[];
}

/** The key of a connection's record, and the name of its secret. */
export const nameOf = (prefix: string, { id }: Pick<ForgeConnection, 'id'>): string => `forge-${prefix}-${id}`;

/** When the next round is due, if nothing calls for one earlier. */
export function nextRoundAt({ lastRound, failure, isRenewed }: RoundRecord, intervalSeconds: number): Instant {
  if (!lastRound || isRenewed) return 0;
  return failure?.retryAt ?? lastRound.endedAt + intervalSeconds * 1000;
}
