import { Injectable } from '@nestjs/common';
import { type Arguments, type OperationName, operations } from '#contract/operations';
import type { Cuttable, IssueSummary } from '#contract/results';
import { requireAccess } from '#domain/directory/access';
import type { DirectoryContext } from '#domain/directory/administration';
import { projectLog } from '#domain/model/events';
import type { Steps } from '#domain/model/steps';
import type { DecisionContext } from '#domain/project/context';
import type { Work } from '#engine/batch';
import { Engine } from '#engine/engine';
import type { Queue } from '#engine/projects/projects';
import { sha256 } from '#engine/hashing';
import { OutcomeUnknown } from '#store/port';
import type { ProjectionName } from '#views/projections/projections';
import { SqlViews } from '#views/sql-views';
import { requireLiveKey } from '../access/authenticator.js';
import { Presenter } from '../results/presenter.js';
import { TextEvents } from '../results/text-events.js';
import type { Call } from './call.js';
import { Past } from './past.js';
import { type ReceiptForm, summaryReceipt } from './receipts.js';

/** Takes a call's decision to the right commit loop. */
@Injectable()
export class Decisions {
  private readonly textEvents = new Map<string, TextEvents>();

  constructor(
    readonly engine: Engine,
    readonly views: SqlViews,
  ) {
    engine.on('reloaded', () => this.textEvents.clear());
    engine.on('dropped', (prefix) => this.textEvents.delete(prefix));
  }

  queueOf({ context }: Call): Promise<Queue> {
    return this.engine.queue(context.project!);
  }

  async inProject<Answer>(
    call: Call,
    decide: (context: DecisionContext) => Answer | Steps<Answer>,
    receipt?: ReceiptForm<NoInfer<Answer>>,
  ): Promise<Answer> {
    const queue = await this.queueOf(call);
    const work = this.workOf<Answer>(call, () => decide(this.contextOf(call, queue)));
    work.abridgement = receipt && {
      keep: (answer) => receipt.keep(answer),
      restore: async (kept) => receipt.restore(kept, await this.pastOf(call)).catch(afterCommit),
    };
    return queue.loop.submit(work);
  }

  inDirectory<Answer>(call: Call, decide: (context: DirectoryContext) => Answer): Promise<Answer> {
    const { directory } = this.engine;
    return directory.submit(
      this.workOf(call, () => decide({ directory: directory.state, caller: call.context.caller })),
    );
  }

  /** For a decision that answers with an issue's summary, which is cut to fit. */
  async aboutIssue<Name extends OperationName>(
    call: Call<Name>,
    decide: (
      context: DecisionContext,
      args: Arguments<NoInfer<Name>>,
    ) => { issue: IssueSummary } | Steps<{ issue: IssueSummary }>,
    extra: { next?: string } = {},
  ): Promise<Cuttable & { issue: IssueSummary }> {
    const { issue } = await this.inProject(call, (context) => decide(context, call.args), summaryReceipt);
    const presenter = this.presenterFor(call);
    return presenter.fit<Cuttable & { issue: IssueSummary }>({ issue: presenter.summary(issue), ...extra });
  }

  presenterFor(call: Call): Presenter {
    const texts = this.textsOf(call);
    const { writes } = operations[call.operation];
    return new Presenter(
      (position) => (writes ? texts.at(position).catch(afterCommit) : texts.at(position)),
      call.secrets,
    );
  }

  async pastOf(call: Call): Promise<Past> {
    return new Past(this.engine.store, (await this.queueOf(call)).loop);
  }

  /** The SQL views, once those projections, or all, hold everything that was acknowledged before this call. */
  async currentViews(call: Call, projections?: ProjectionName[]): Promise<SqlViews> {
    const { loop } = await this.queueOf(call);
    if (!this.engine.store.exclusive) await loop.refresh();
    await this.views.reach(call.context.project!, loop.head.position, projections);
    return this.views;
  }

  contextOf(call: Call, { loop }: Queue): DecisionContext {
    return {
      project: loop.state,
      caller: call.context.caller,
      roster: this.engine.directory.state,
      tokens: call.secrets,
    };
  }

  private textsOf({ context }: Call): TextEvents {
    const prefix = context.project!;
    if (!this.textEvents.has(prefix))
      this.textEvents.set(prefix, new TextEvents(this.engine.store, projectLog(prefix)));
    return this.textEvents.get(prefix)!;
  }

  private workOf<Answer>(call: Call, decide: () => Answer | Steps<Answer>): Work<Answer> {
    const { caller, idempotencyKey, signal } = call.context;
    const { writes, access } = operations[call.operation];
    const isRepeatable = writes && idempotencyKey !== undefined;
    return {
      decide: () => {
        // A pull may have waited for a long time since its key and role were checked.
        if (access !== 'anyone') {
          const directory = this.engine.directory.state;
          requireLiveKey(directory.keys.get(caller.keyId));
          requireAccess({ kind: caller.kind, role: directory.member(caller.member)!.role }, access, call.operation);
        }
        return decide();
      },
      readOnly: !writes,
      receiptKey: isRepeatable
        ? sha256(JSON.stringify([caller.session, idempotencyKey, call.operation, call.args]))
        : undefined,
      onRepeat: (position) => (call.context.repeatOf = position),
      signal,
    };
  }
}

/** The write is committed by now, so the caller must not hear that nothing was stored. */
export function afterCommit(cause: unknown): never {
  throw new OutcomeUnknown('The answer could not be read back', { cause });
}
