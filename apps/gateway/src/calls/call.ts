import { randomUUID } from 'node:crypto';
import type { Type } from '@nestjs/common';
import type { Arguments, OperationName } from '#contract/operations';
import type { Caller } from '#domain/model/caller';
import type { DepartureSignal } from '#engine/departure';
import { CallSecrets } from '#engine/hashing';

/** Who calls, and how. */
export interface CallContext {
  caller: Caller;
  /** The caller's secret. Never log it. */
  key: string;
  /** The project as the request names it. In a Call, it is checked, and filled in from the key. */
  project: string | undefined;
  idempotencyKey: string | undefined;
  /** What a proxy will add to each grant. */
  grantRoomBytes?: number;
  /** Aborts when the caller has gone. */
  signal: DepartureSignal;
}

/** The base of the commands and queries that the operations table describes. */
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

export type CallTypes = { [Name in OperationName]: Type<Call<Name>> };

/** They are injected, because a capability's controller may itself need the dispatcher. */
export const callTypesToken = Symbol('CallTypes');

/** One area of the product: the command or query of each of its operations, and their providers. */
export interface Capability {
  calls: Partial<CallTypes>;
  providers: Type[];
  /** For routes that are not operations, such as pages and streams. */
  controllers?: Type[];
}
