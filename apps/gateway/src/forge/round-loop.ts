import { randomUUID } from 'node:crypto';
import type { ForgeConnection } from '#contract/operations/forge';
import { connections } from '#domain/forge/events';
import type { Instant } from '#domain/model/time';
import type { Project } from '#domain/project/project';
import type { CommitLoop } from '#engine/commit-loop';
import type { Engine } from '#engine/engine';
import { LeaseWatch } from '#engine/lease-watch';
import { leaseMs } from '#engine/reactors/reactor-loop';
import { FencedRecord } from '#engine/records';
import { type Forge, ForgeFault, isFault } from '#forge/port';
import { failedInGateway, failureAfter } from './faults.js';
import type { ForgeAccess } from './forge-access.js';
import { RoundLease } from './round-lease.js';
import { nameOf, nextRoundAt, type RoundRecord } from './round-record.js';
import { runSteps } from './round.js';
import type { Step } from './step.js';

const troublePauseMs = 1000;
/** How often it looks whether another gateway has ended its round. */
const leasePollMs = 500;
/** Events call for a round no sooner than this after the last, so that a busy queue does not use up the rate limit. */
const gatherMs = 2000;

export interface Surroundings {
  engine: Engine;
  access: ForgeAccess;
  steps: Step[];
  dashUrlOf(project: Project): string;
}

/** Runs one connection's rounds on this gateway. Every gateway has such a loop, and the one with the lease works. */
export class RoundLoop {
  private readonly holder = randomUUID();
  private readonly stopping = new AbortController();
  private readonly leases: LeaseWatch;
  private opened: { forge: Forge; key: string; closing: AbortController } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> | undefined;
  private isWoken = false;
  /** A person, or an event, wants a round that starts after this time. */
  private askedAt = -Infinity;
  private eventAt = -Infinity;
  /** The timer is already set for the round that events call for. */
  private isGathering = false;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly loop: CommitLoop<Project>,
    private readonly id: string,
  ) {
    this.leases = new LeaseWatch(surroundings.engine.clock, leaseMs);
  }

  ask(at: Instant): void {
    this.askedAt = Math.max(this.askedAt, at);
    this.wake();
  }

  noteEvent(): void {
    this.eventAt = this.surroundings.engine.clock.now;
    if (!this.isGathering) this.wake();
  }

  wake(): void {
    clearTimeout(this.timer);
    this.isWoken = true;
    if (!this.stopping.signal.aborted) this.running ??= this.run();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    clearTimeout(this.timer);
    await this.running;
  }

  private async run(): Promise<void> {
    const { engine } = this.surroundings;
    const { signal } = this.stopping;
    let nextAt: Instant;
    do {
      this.isWoken = false;
      nextAt = await this.look().catch((error: unknown) => {
        if (!signal.aborted) engine.emit('trouble', error);
        return engine.clock.now + troublePauseMs;
      });
    } while (this.isWoken && !signal.aborted);
    this.running = undefined;
    // The clock may have jumped back since the look.
    const pauseMs = Math.min(
      nextAt - engine.clock.now,
      Math.max(troublePauseMs, this.loop.state.settings.forgePollSeconds * 1000),
    );
    if (!signal.aborted) this.timer = setTimeout(() => this.wake(), Math.max(0, pauseMs));
  }

  /** Runs a round if one is due. Resolves to the time of the next look. */
  private async look(): Promise<Instant> {
    const { store, clock } = this.surroundings.engine;
    const { prefix, settings } = this.loop.state;
    this.isGathering = false;
    if (!clock.isCurrent) await clock.synchronize();
    const stored = await FencedRecord.read<RoundRecord>(store.records, nameOf(prefix, { id: this.id }));
    // Another gateway may connect it anew at any time, and then die.
    const latestLookAt = clock.now + settings.forgePollSeconds * 1000;
    if (!stored.value) return latestLookAt;
    const { lease, lastRound } = stored.value;
    // On a store that one process holds, another holder is a gateway that died.
    if (lease && lease.holder !== this.holder && !store.exclusive && this.leases.endOf(lease) > clock.now)
      return clock.now + leasePollMs;
    const dueAt = this.dueAt(stored.value);
    this.isGathering = this.eventAt >= (lastRound?.startedAt ?? Infinity);
    if (dueAt > clock.now) return Math.min(dueAt, latestLookAt);

    const held = new RoundLease(stored, this.holder, clock, !store.exclusive, this.stopping.signal);
    try {
      await held.renew();
      if (!held.signal.aborted) await this.round(held);
    } finally {
      await held.release();
    }
    return clock.now;
  }

  private dueAt(record: RoundRecord): Instant {
    const { lastRound, failure } = record;
    const { clock } = this.surroundings.engine;
    // After a jump back, these would lie ahead and hide every later one.
    if (clock.isBehind(this.askedAt)) this.askedAt = clock.now;
    if (clock.isBehind(this.eventAt)) this.eventAt = clock.now;
    if (lastRound && clock.isBehind(lastRound.endedAt)) return 0;
    const regular = nextRoundAt(record, this.loop.state.settings.forgePollSeconds);
    if (!lastRound || failure?.kind === 'rate-limit') return regular;
    if (this.askedAt >= lastRound.startedAt) return Math.min(regular, this.askedAt + 1);
    if (failure || this.eventAt < lastRound.startedAt) return regular;
    return Math.min(regular, lastRound.endedAt + gatherMs);
  }

  private async round(lease: RoundLease): Promise<void> {
    const { engine, steps } = this.surroundings;
    const { loop } = this;
    const { record, signal } = lease;
    const startedAt = engine.clock.now;
    await loop.refresh();
    const connection = connections.of(loop.state).find(({ id }) => id === this.id);
    if (!connection) throw new Error(`${this.id} was disconnected before its round`);

    const did = {};
    const close = (): void => this.opened?.closing.abort();
    signal.addEventListener('abort', close);
    try {
      const forge = await this.forgeOf(connection);
      lease.requireHeld();
      const dashUrl = this.surroundings.dashUrlOf(loop.state);
      if (await runSteps(steps, { engine, loop, connection, forge, lease, dashUrl, did }))
        record.syncedAt = engine.clock.now;
      record.failure = undefined;
    } catch (error) {
      if (signal.aborted) return;
      if (!isFault(error)) engine.emit('trouble', error);
      const fault = isFault(error) ? error : new ForgeFault('outage', failedInGateway);
      record.failure = failureAfter(record, fault, connection, engine.clock.now);
    } finally {
      signal.removeEventListener('abort', close);
    }
    const endedAt = engine.clock.now;
    record.lastRound = { startedAt: Math.min(startedAt, endedAt), endedAt, did };
    if (Object.keys(did).length > 0) record.lastChange = { at: engine.clock.now, did };
    record.isRenewed = undefined;
  }

  private async forgeOf(connection: ForgeConnection): Promise<Forge> {
    const { access } = this.surroundings;
    const credential = await access.credentialOf(nameOf(this.loop.state.prefix, connection), connection);
    await access.checkAddress(connection);
    const key = JSON.stringify([connection.kind, connection.url, connection.slug, credential]);
    if (this.opened?.key !== key || this.opened.closing.signal.aborted) {
      const closing = new AbortController();
      this.opened = { forge: await access.open(connection, credential, closing.signal), key, closing };
    }
    return this.opened.forge;
  }
}
