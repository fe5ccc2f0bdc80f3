import { setTimeout as pause } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { ForgeConnection } from '#contract/operations/forge';
import { prefixOfLog } from '#domain/audit/verifier';
import { connections } from '#domain/forge/events';
import { isFromForge } from '#domain/model/forge-actor';
import type { Recorded } from '#domain/model/log-state';
import type { Instant } from '#domain/model/time';
import type { ProjectEvent } from '#domain/project/catalogue';
import { Engine } from '#engine/engine';
import { endOfWait } from '#engine/reactors/failure';
import { changeRecord, FencedRecord } from '#engine/records';
import { GatewayOptions } from '../options.js';
import { ForgeAccess } from './forge-access.js';
import { RoundLoop, type Surroundings } from './round-loop.js';
import { nameOf, type RoundRecord } from './round-record.js';
import { steps } from './steps.js';

const waitPollMs = 50;

/** The rounds of every connection. Each has a loop of its own, so that a forge in trouble delays no other. */
@Injectable()
export class Rounds implements OnModuleDestroy {
  private readonly surroundings: Surroundings;
  /** By project, with what they were last told of it. */
  private readonly projects = new Map<string, { seen: unknown[]; loops: Map<string, RoundLoop> }>();
  private readonly stops = new Set<Promise<void>>();
  private gatewayUrl = '';
  private isStopped = false;

  constructor(
    private readonly engine: Engine,
    access: ForgeAccess,
    options: GatewayOptions,
  ) {
    this.surroundings = {
      engine,
      access,
      steps: options.forgeSteps ?? steps,
      dashUrlOf: ({ settings }) => settings.dashUrl ?? this.gatewayUrl,
    };
  }

  start(gatewayUrl: string): void {
    this.gatewayUrl = gatewayUrl;
    this.engine.on('advanced', (log) => this.follow(prefixOfLog(log) ?? ''));
    this.engine.on('loaded', (prefix) => this.follow(prefix));
    // The gateway that commits an event sees to its round. If it dies first, the next regular round does.
    this.engine.on('appended', (prefix, _durationMs, events) => this.wakeFor(prefix, events));
    // Every round reads the project, so one with a connection stays loaded.
    this.engine.projects.addDuty((project) => (connections.of(project).length > 0 ? 0 : Infinity));
    this.engine.on('dropped', (prefix) => this.projects.delete(prefix));
    for (const prefix of this.engine.queues.keys()) this.follow(prefix);
  }

  async onModuleDestroy(): Promise<void> {
    this.isStopped = true;
    for (const { loops } of this.projects.values()) loops.forEach((loop) => this.stop(loop));
    await Promise.all(this.stops);
  }

  /** Starts a connection's rounds, or ends its wait after a failure. A round that is under way is cut short. */
  async enroll(prefix: string, connection: ForgeConnection): Promise<void> {
    await changeRecord(this.engine.store.records, nameOf(prefix, connection), (record: RoundRecord | undefined) => ({
      cursors: {},
      faults: [],
      ...record,
      failure: undefined,
      isRenewed: true,
    }));
    this.loopOf(prefix, connection)?.wake();
  }

  /** Erases its record, which ends its rounds on every gateway. */
  async withdraw(prefix: string, connection: ForgeConnection): Promise<void> {
    await changeRecord(this.engine.store.records, nameOf(prefix, connection), () => undefined);
  }

  async recordOf(prefix: string, connection: ForgeConnection): Promise<RoundRecord | undefined> {
    return (await FencedRecord.read<RoundRecord>(this.engine.store.records, nameOf(prefix, connection))).value;
  }

  /**
   * Waits for the end of a round that starts after `askedAt`, on any gateway. None is run against a rate limit.
   * Resolves to false if the signal aborts first, and the round then goes on.
   */
  async runNow(
    prefix: string,
    connection: ForgeConnection,
    signal: AbortSignal,
    askedAt: Instant = this.engine.clock.now,
  ): Promise<boolean> {
    this.loopOf(prefix, connection)?.ask(askedAt);
    for (;;) {
      const record = await this.recordOf(prefix, connection);
      const startedAt = record?.lastRound?.startedAt ?? 0;
      if (!record || (startedAt > askedAt && !this.engine.clock.isBehind(startedAt))) return true;
      if (record.failure?.kind === 'rate-limit' && endOfWait(record.failure, this.engine.clock) > this.engine.clock.now)
        return true;
      if (signal.aborted || this.engine.isStopping) return false;
      await pause(waitPollMs);
    }
  }

  private loopOf(prefix: string, { id }: ForgeConnection): RoundLoop | undefined {
    return this.projects.get(prefix)?.loops.get(id);
  }

  /** It runs after every commit, so it does nothing unless the connections or the settings have changed. */
  private follow(prefix: string): void {
    const queue = this.engine.queues.get(prefix);
    if (!queue || this.isStopped) return;
    const { state } = queue.loop;
    const earlier = this.projects.get(prefix);
    const all = connections.of(state);
    if (earlier?.seen[0] === all && earlier.seen[1] === state.settings) return;

    const loops = new Map<string, RoundLoop>();
    for (const { id } of all) loops.set(id, earlier?.loops.get(id) ?? new RoundLoop(this.surroundings, queue.loop, id));
    this.projects.set(prefix, { seen: [all, state.settings], loops });
    for (const [id, loop] of earlier?.loops ?? []) if (!loops.has(id)) this.stop(loop);
    loops.forEach((loop) => loop.wake());
  }

  private wakeFor(prefix: string, events: Recorded<ProjectEvent>[]): void {
    const project = this.engine.queues.get(prefix)?.loop.state;
    if (!project) return;
    for (const connection of connections.of(project)) {
      const applying = this.surroundings.steps.filter((step) => step.appliesTo(connection, project));
      if (events.some((event) => !isFromForge(event) && applying.some((step) => step.wakesOn(event))))
        this.loopOf(prefix, connection)?.noteEvent();
    }
  }

  private stop(loop: RoundLoop): void {
    const stopped = loop.stop().then(() => void this.stops.delete(stopped));
    this.stops.add(stopped);
  }
}
