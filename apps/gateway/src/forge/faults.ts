import type { ForgeConnection } from '#contract/operations/forge';
import type { Instant } from '#domain/model/time';
import { nextFailure } from '#engine/reactors/failure';
import { RetryLater } from '#engine/reactors/reactor';
import type { FaultKind, ForgeFault } from '#forge/port';
import type { RoundRecord } from './round-record.js';

export const missingCredential = 'Its credential is not in this store, as after a restore';

/** An error of Dibs's own may hold anything, so it is not shown. */
export const failedInGateway = 'It failed in the gateway, whose log has the cause.';

/** These need nobody. */
export const passesByItself = (kind: FaultKind): boolean => kind === 'rate-limit' || kind === 'outage';

export const asSentence = (text: string): string => (/[.!?]$/.test(text.trim()) ? text.trim() : `${text.trim()}.`);

export function failureAfter(
  record: RoundRecord,
  fault: ForgeFault,
  connection: ForgeConnection,
  now: Instant,
): RoundRecord['failure'] {
  const problem = `${asSentence(fault.message)} ${nextStepAfter(fault.kind, connection)}`;
  const error = fault.retryAt === null ? new Error(problem) : new RetryLater(problem, fault.retryAt - Date.now());
  return { ...nextFailure(record.failure, error, now), kind: fault.kind };
}

export function nextStepAfter(kind: FaultKind, connection: ForgeConnection): string {
  const connect = `dibs forge connect ${connection.kind}`;
  switch (kind) {
    case 'rate-limit':
      return 'Dibs waits until the limit is lifted.';
    case 'outage':
      return 'Dibs tries again, after longer and longer pauses.';
    case 'bad-credential':
      return `Give a new token to \`${connect} ${connection.slug}\`.`;
    case 'moved':
      return `Run \`${connect} OWNER/REPO --moved\` with its new name.`;
    case 'gone':
      return `Let ${connection.account} see ${connection.slug} again, or run \`dibs forge disconnect ${connection.slug}\`.`;
    default:
      return `See that ${connection.account} and its token may write to ${connection.slug}, and then run \`dibs sync\`.`;
  }
}
