import { Refusal } from '#contract/refusal';
import { atOnce } from '#domain/model/steps';
import { deserialize, NewerEventVersion, type Origin } from '#domain/project/envelope';
import type { DomainEvent, LogState, Recorded } from '#domain/model/log-state';
import type { Instant } from '#domain/model/time';
import { type EventStore, type Head, OutcomeUnknown, type StoredEvent, StoreUnavailable } from '#store/port';
import { append } from './append.js';
import { Batch, type Outcome, type Work } from './batch.js';
import { DamagedLog } from './damaged-log.js';
import { chainHash } from './hashing.js';
import { LogClock, type Look } from './log-clock.js';
import { delay, nextTurn, Pace } from './pauses.js';
import { type ReceiptPlace, Receipts } from './receipts.js';
import type { StoreClock } from './store-clock.js';

const maxBatchSize = 256;
const maxPendingCalls = 20_000;
const maxConflicts = 200;
const eventsPerPage = 1000;

interface PendingCall {
  work: Work<unknown>;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/** Where in its log a restored state stands. */
export interface LoopStart {
  head: { position: number; hash: string };
  receipts: ReceiptPlace[];
}

export interface LoopHooks<State> {
  /** A new state, from which the log is folded again after the store has lost events. */
  startOver(): Promise<{ state: State; start?: LoopStart }>;
  /** The state has been replaced, because the log no longer holds that event. */
  reloaded?(lost: Head): void;
  /** Awaited between catching up and deciding. */
  beforeBatch?(): Promise<unknown>;
  /** Records what an outage that ended at that time calls for. It runs before any other decision, and runs again
   * if one append cannot hold all of its events. */
  afterOutage?(resumedAt: Instant): void;
  /** The state is committed and current, and stays so until this returns. */
  afterBatch?(): void;
  appended?(durationMs: number, events: Recorded[], stored: StoredEvent[]): void;
  conflicted?(): void;
}

/**
 * The only writer of one log in this process. It takes the waiting work, decides each piece against the state in
 * memory, appends once, and answers when that is durable. The store's optimistic check is the only lock.
 */
export class CommitLoop<State extends LogState> {
  /** The last committed event. The state is ahead of it while an append is under way. */
  head = { position: 0, hash: '' };
  /** Set when only a restart or an upgrade will help. */
  stuckOn: Error | undefined;
  receipts = new Receipts();
  /** Between the steps of a decision, the state may hold half of it, or what it only supposes. */
  isDeciding = false;
  private readonly awaitingCommit: (() => void)[] = [];
  private readonly waiting: PendingCall[] = [];
  private running: Promise<void> | undefined;
  private isBehind = false;
  private isFailing = false;
  private recoveredAt: Instant = 0;
  private outageHandled: Instant = 0;
  /** The store's head at some moment after the batch's calls arrived. */
  private headSeen: Head | undefined;
  private time: LogClock;

  constructor(
    readonly log: string,
    /** It is replaced if the store loses events, so read it anew for each decision. */
    public state: State,
    private readonly store: EventStore,
    private readonly clock: StoreClock,
    private readonly hooks: LoopHooks<State>,
  ) {
    this.time = new LogClock(state, clock);
  }

  submit<Answer>(work: Work<Answer>): Promise<Answer> {
    if (this.waiting.length >= maxPendingCalls) {
      return Promise.reject(
        new Refusal('OVERLOADED', `${maxPendingCalls} calls are already waiting. Try again in a second.`),
      );
    }
    return new Promise((resolve, reject) => {
      this.waiting.push({ work, resolve, reject });
      this.running ??= this.run();
    });
  }

  get isIdle(): boolean {
    return this.running === undefined;
  }

  /** Whether the log may need a correction for the clock, which the next batch would record. */
  get isTimeInDoubt(): boolean {
    return this.time.isInDoubt;
  }

  /** Whether a new loop on this log would know all that this one does, given when its time was last right. */
  get isReplaceable(): boolean {
    return this.isIdle && !this.isTimeInDoubt && !this.isFailing && !this.stuckOn;
  }

  /** Call it after `load`, so that a jump of the clock since that look is corrected for. */
  resumeTime(look: Look): void {
    this.time.resume(look);
  }

  /** Nobody could renew a lease here during a load, so the last outage counts as that much longer. */
  prolongOutage(ms: number): void {
    this.recoveredAt = Math.min(this.clock.resumedAt + Math.round(ms), this.clock.now);
  }

  /** Another gateway has appended, so the next batch catches up before it decides. */
  markBehind(): void {
    this.isBehind = true;
  }

  /** Resolves once the state holds everything that was committed before this call. */
  refresh(): Promise<void> {
    return this.submit({ decide: () => undefined, readOnly: true });
  }

  /** Folds the log. Call it before submitting anything. */
  async load(start?: LoopStart): Promise<void> {
    this.head = start?.head ?? this.head;
    for (const { key, position, at } of start?.receipts ?? []) this.receipts.add(key, position, at);
    const pace = new Pace();
    while ((await this.fold(await this.nextPage())) > 0) await pace.rest();
  }

  /** Runs a task at a moment when the state is exactly the log up to `head`, and no decision holds a part of it. */
  whenCommitted<Answer>(task: () => Answer): Promise<Answer> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      const run = (): void => {
        try {
          resolve(task());
        } catch (error) {
          reject(error as Error);
        }
      };
      if (this.state.uncommitted.length === 0 && !this.isDeciding) run();
      else this.awaitingCommit.push(run);
    });
  }

  async drain(): Promise<void> {
    while (this.running) await this.running;
  }

  private async run(): Promise<void> {
    do {
      // Calls that arrive in the same turn of the event loop share one commit.
      await nextTurn();
      await this.commit(this.waiting.splice(0, maxBatchSize));
      for (const run of this.awaitingCommit.splice(0)) run();
    } while (this.waiting.length > 0);
    this.running = undefined;
  }

  private async commit(calls: PendingCall[]): Promise<void> {
    this.headSeen = undefined;
    try {
      for (let conflicts = 0; !(await this.attempt(calls)); conflicts++) {
        if (conflicts === maxConflicts)
          throw new Refusal('OVERLOADED', 'Other gateways keep writing first. Try again in a second.');
        this.isBehind = true;
        if (this.state.position === this.head.position) continue;
        this.state.rollBackTo(this.head.position);
        this.hooks.conflicted?.();
        // A turn at the log is hard won, so it should serve those who came meanwhile too.
        calls.push(...this.waiting.splice(0, maxBatchSize - calls.length));
        this.headSeen = undefined;
        if (conflicts % 8 === 7) await delay(Math.random() * 10);
      }
    } catch (error) {
      this.state.rollBackTo(this.head.position);
      this.fail(calls, error);
    }
  }

  /** False if the log has moved on. */
  private async attempt(calls: PendingCall[]): Promise<boolean> {
    if (this.stuckOn) throw this.stuckOn;
    if (this.isBehind) await this.catchUp();
    await this.hooks.beforeBatch?.();
    if (await this.time.synchronize()) this.headSeen = undefined;

    const batch = new Batch(this.state, this.head.hash, this.receipts, this.store.maxAppendBytes);
    batch.addWhatFits(() => this.time.advance());
    const resumedAt = this.endOfOutage();
    if (this.outageHandled > this.state.now) this.outageHandled = 0;
    const isForgiven = resumedAt <= this.outageHandled || batch.addWhatFits(() => this.hooks.afterOutage?.(resumedAt));
    const outcomes = isForgiven ? await this.decide(calls, batch) : [];
    if (!(await this.confirm(batch))) return false;

    this.time.confirm();
    if (this.isFailing && batch.events.length > 0) {
      this.isFailing = false;
      this.recoveredAt = resumedAt;
    }
    if (isForgiven) this.outageHandled = Math.max(this.outageHandled, resumedAt);
    this.waiting.unshift(...calls.splice(outcomes.length));
    outcomes.forEach((outcome, index) => this.answer(calls[index]!, outcome));
    this.hooks.afterBatch?.();
    return true;
  }

  /** As many of the calls as fit in the batch. */
  private async decide(calls: PendingCall[], batch: Batch): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    const pace = new Pace();
    this.isDeciding = true;
    try {
      for (const call of calls) {
        const outcome = await pace.take(batch.add(call.work));
        if (!outcome) break;
        outcomes.push(outcome);
      }
    } finally {
      this.isDeciding = false;
    }
    return outcomes;
  }

  private endOfOutage(): Instant {
    const { now, corrections } = this.state;
    // While the only gateway cannot write, on a full disk for one, the outage goes on although the pulse is fine.
    if (this.isFailing) return now;
    // A jump of the clock may hide an outage.
    const ends = [this.clock.resumedAt, this.recoveredAt, corrections.at(-1)?.to ?? 0];
    return Math.max(0, ...ends.filter((end) => end <= now));
  }

  /**
   * Refusals and empty answers must not rest on stale state either, so a batch without events checks the head. It does
   * so once: chasing a gateway that keeps writing would never end.
   */
  private async confirm({ events, newReceipts }: Batch): Promise<boolean> {
    const last = events.at(-1);
    if (!last) return this.store.exclusive || this.isAtHead();
    const startedAt = performance.now();
    if (!(await append(this.store, this.log, events, this.head.hash))) return false;
    const committed = [...this.state.uncommitted];
    this.state.markCommitted();
    this.head = { position: last.position, hash: last.hash };
    for (const [key, position] of newReceipts) this.receipts.add(key, position, this.state.steadyNow);
    this.hooks.appended?.(performance.now() - startedAt, committed, events);
    return true;
  }

  private async isAtHead(): Promise<boolean> {
    if (this.headSeen) return this.head.position >= this.headSeen.position;
    this.headSeen = await this.store.headWithHash(this.log);
    return this.headSeen.hash === this.head.hash;
  }

  /**
   * As after a failover that lost commits, or a restore from a backup. The log is the truth, so it is folded again.
   * That is done aside, so that nobody sees half a state.
   */
  private async reload(): Promise<void> {
    const lost = this.head;
    const { state, start } = await this.hooks.startOver();
    const fresh = new CommitLoop(this.log, state, this.store, this.clock, this.hooks);
    await fresh.load(start);
    this.state = state;
    this.time = fresh.time;
    this.head = fresh.head;
    this.receipts = fresh.receipts;
    this.headSeen = undefined;
    this.outageHandled = 0;
    this.hooks.reloaded?.(lost);
  }

  private answer(call: PendingCall, outcome: Outcome): void {
    if ('answer' in outcome) return call.resolve(outcome.answer);
    if ('error' in outcome) return call.reject(outcome.error);
    call.work.onRepeat?.(outcome.repeatOf);
    call.resolve(this.firstAnswer(call.work, outcome.repeatOf));
  }

  private async firstAnswer({ abridgement }: Work<unknown>, position: number): Promise<unknown> {
    const [event] = await this.store.readAt(this.log, [position]);
    const { answer, kept } = deserialize(event!.json).receipt!;
    // Release 0.1.0 stored every answer whole, and without the fields that came later.
    return abridgement ? abridgement.restore(kept ?? abridgement.keep(answer)) : answer;
  }

  private fail(calls: PendingCall[], error: unknown): void {
    const storeFailed = error instanceof StoreUnavailable || error instanceof OutcomeUnknown;
    this.isFailing ||= storeFailed && this.store.exclusive;
    if (error instanceof NewerEventVersion || error instanceof DamagedLog) this.stuckOn = error;
    for (const call of calls) {
      if (!(call.work.readOnly && this.isFailing)) call.reject(error);
      else this.answer(call, atOnce(new Batch(this.state, this.head.hash, this.receipts, 0).add(call.work))!);
    }
    if (!storeFailed || this.store.exclusive) return;
    // Work that waited behind a dead store would only wait as long again. None of it was sent.
    const unsent = error instanceof StoreUnavailable ? error : new StoreUnavailable(error.message, { cause: error });
    for (const call of this.waiting.splice(0)) call.reject(unsent);
  }

  /** It stops at a page that is not full, without asking again: `confirm` finds out if there is more. */
  private async catchUp(): Promise<void> {
    this.isBehind = false;
    for (let folded = eventsPerPage; folded === eventsPerPage;) {
      const page = await this.nextPage();
      if (await this.hasLostHead(page[0])) return this.reload();
      folded = await this.fold(page);
    }
  }

  private async hasLostHead(next: StoredEvent | undefined): Promise<boolean> {
    if (next) return next.hash !== chainHash(this.head.hash, next.json);
    this.headSeen = await this.store.headWithHash(this.log);
    return this.headSeen.position <= this.head.position && this.headSeen.hash !== this.head.hash;
  }

  private nextPage(): Promise<StoredEvent[]> {
    return this.store.read(this.log, this.head.position, eventsPerPage);
  }

  private async fold(page: StoredEvent[]): Promise<number> {
    for (const { json, position, hash } of page) {
      const event = this.replay(json, position);
      this.head = { position, hash };
      // It was decided before the outage and landed after, so its lease has had no grace yet.
      if (event.at < this.outageHandled) this.outageHandled = 0;
      if (event.receipt) this.receipts.add(event.receipt.key, position, this.state.steady(event.at));
    }
    if (page.length > 100) await nextTurn();
    return page.length;
  }

  private replay(json: string, position: number): Recorded & Origin {
    try {
      const event = deserialize<DomainEvent>(json);
      this.state.replay(event);
      return event;
    } catch (cause) {
      throw cause instanceof NewerEventVersion ? cause : new DamagedLog(this.log, position, cause);
    }
  }
}
