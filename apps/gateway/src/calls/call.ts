import { randomUUID } from 'node:crypto';
import type { Arguments, OperationName } from '#contract/operations';
import type { Caller } from '#domain/model/caller';
import { CallSecrets } from '#engine/hashing';

/** Who calls, and how. */
export interface CallContext {
  caller: Caller;
  /** The caller's secret. Never log it. */
  key: string;
  /** The project as the request names it. In a Call, it is checked, and filled in from the key. */
  project: string | undefined;
  idempotencyKey: string | undefined;
  /** Set once the call is found to repeat the write that ended at this position. */
  repeatOf?: number;
  /** What a proxy will add to each grant. */
  grantRoomBytes?: number;
  /** Aborts when the caller has gone. It may outlive the call, so remove any listener that you add. */
  signal: AbortSignal;
}

/** One request for a row of the table of operations, with its checked arguments. */
export class Call<Name extends OperationName = OperationName> {
  private derived: CallSecrets | undefined;

  constructor(
    readonly operation: Name,
    readonly args: Arguments<Name>,
    readonly context: CallContext,
  ) {}

  get secrets(): CallSecrets {
    return (this.derived ??= new CallSecrets(this.context.key, nonceOf(this.context)));
  }
}

function nonceOf({ idempotencyKey, caller, project }: CallContext): string {
  return idempotencyKey === undefined ? randomUUID() : JSON.stringify([project, caller.session, idempotencyKey]);
}

/** A command that implements this stops compiling when its row of the table gains an argument. */
export type FieldsOf<Name extends OperationName> = {
  [Field in keyof Required<Arguments<Name>>]: Arguments<Name>[Field];
};
