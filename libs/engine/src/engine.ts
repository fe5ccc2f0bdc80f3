import { EventEmitter } from 'node:events';
import { deadLanes, emptyDeadLanes, forgiveOutage } from '#domain/claims/leases';
import { Directory, directoryLog } from '#domain/directory/directory';
import { indexSomeMemories } from '#domain/memories/relevant';
import { correctionOf, isClockCorrected, type Jump } from '#domain/model/clock';
import { projectLog } from '#domain/model/events';
import type { Recorded } from '#domain/model/log-state';
import type { ProjectEvent } from '#domain/project/catalogue';
import type { Project } from '#domain/project/project';
import type { SnapshotStore } from '#domain/project/snapshot';
import type { EventStore, Head, StoredEvent } from '#store/port';
import { CommitLoop } from './commit-loop.js';
import { nextTurn } from './pauses.js';
import { Snapshots } from './snapshots.js';
import { pulseIntervalMs, StoreClock } from './store-clock.js';
import { WaitingPulls } from './waiting-pulls.js';

const tickMs = 100;
const pollMs = 500;
const upkeepMs = 30_000;
/** A revoked key must stop working on every gateway within a second. */
const maxDirectoryAgeMs = 750;

export interface Queue {
  loop: CommitLoop<Project>;
  waitingPulls: WaitingPulls;
}

interface EngineEvents {
  /** A log's committed head has moved, by this gateway or another. */
  advanced: [log: string, position: number];
  /** This gateway committed those events, which are given as they are in memory and in the store. */
  appended: [prefix: string, durationMs: number, events: Recorded<ProjectEvent>[], stored: StoredEvent[]];
  /** A project was folded up to that position, from a snapshot at the other, or from 0. */
  loaded: [prefix: string, position: number, snapshotAt: number];
  /** The store has lost that event, and perhaps some before it, so the log was folded again. */
  reloaded: [log: string, lost: Head];
  /** This gateway recorded in that log that the clock has jumped. */
  corrected: [log: string, jump: Jump];
  /** Another gateway wrote first, so a batch is decided again. */
  conflict: [];
  /** Background work failed, and will be tried again. */
  trouble: [error: unknown];
}

/** The commit loops of an installation, and the timers that drive them. */
export class Engine extends EventEmitter<EngineEvents> {
  readonly clock: StoreClock;
  readonly directory: CommitLoop<Directory>;
  /** The projects that are loaded. */
  readonly queues = new Map<string, Queue>();
  isStopping = false;
  readonly snapshots: Snapshots;
  private readonly loading = new Map<string, Promise<Queue>>();
  private readonly chores = new Map<string, Promise<unknown>>();
  private readonly timers: NodeJS.Timeout[] = [];
  private directoryCheckedAt = 0;
  private knownWorkers = '';
  private laneSweeps = 0;

  constructor(
    readonly store: EventStore,
    localNow?: () => number,
    snapshotStore?: SnapshotStore,
    steadyNow?: () => number,
  ) {
    super();
    this.setMaxListeners(0);
    this.clock = new StoreClock(store, localNow, steadyNow);
    this.snapshots = new Snapshots(store, snapshotStore, (error) => this.emit('trouble', error));
    const announce = this.announcer(() => this.directory);
    this.directory = new CommitLoop(directoryLog, new Directory(), store, this.clock, {
      startOver: () => Promise.resolve({ state: new Directory() }),
      reloaded: (lost) => this.emit('reloaded', directoryLog, lost),
      appended: (_durationMs, events) => this.tellOfCorrection(directoryLog, events),
      afterBatch: announce,
    });
  }

  /** Folds every log. It sends no pulse, because a gateway that is still loading cannot commit. */
  async load(): Promise<void> {
    await this.directory.load();
    for (const prefix of this.directory.state.projects.keys()) await this.queue(prefix);
  }

  /** `meetDeadlines` is called for a project in which a lease or a lane has run out. */
  start(meetDeadlines: (prefix: string) => Promise<unknown>): void {
    this.every(pulseIntervalMs, () => this.chore('pulse', () => this.clock.pulse()));
    this.every(tickMs, () => this.tick(meetDeadlines));
    this.every(upkeepMs, () => this.chore('upkeep', () => this.upkeep()));
    // At once too, or a start that had to replay would leave the next one to do the same.
    this.chore('upkeep', () => this.upkeep());
    if (this.store.exclusive) return;
    this.every(pollMs, () => this.poll());
    this.store.watch((log) => this.takeHint(log));
  }

  queue(prefix: string): Promise<Queue> {
    let queue = this.loading.get(prefix);
    if (!queue) {
      this.loading.set(prefix, (queue = this.loadQueue(prefix)));
      queue.catch(() => this.loading.delete(prefix));
    }
    return queue;
  }

  /** The directory for deciding access. With `exact`, it holds everything that any gateway has acknowledged. */
  async currentDirectory(exact = false): Promise<Directory> {
    const startedAt = performance.now();
    if (!this.store.exclusive && (exact || startedAt - this.directoryCheckedAt > maxDirectoryAgeMs)) {
      await this.directory.refresh();
      this.directoryCheckedAt = Math.max(this.directoryCheckedAt, startedAt);
    }
    return this.directory.state;
  }

  /** Returns the issues of removed members and of new auditors to the shared pool. */
  async emptyDeadLanes(): Promise<void> {
    const workers = this.directory.state.workers().join('\n');
    this.laneSweeps++;
    try {
      for (const { loop } of [...this.queues.values()]) {
        // A batch that is under way may not have asked for the exact directory.
        await loop.refresh();
        for (const part of await loop.submit({ decide: () => deadLanes(loop.state, this.directory.state) }))
          await loop.submit({ decide: () => emptyDeadLanes(loop.state, this.directory.state, part) });
      }
    } finally {
      this.laneSweeps--;
    }
    this.knownWorkers = workers;
  }

  /** Whether it is worth sending calls here: the store answers, and this gateway can follow all of its logs. */
  async isReady(): Promise<boolean> {
    if (this.isStopping || this.loops().some((loop) => loop.stuckOn)) return false;
    return (
      this.clock.isCurrent ||
      this.clock.pulse().then(
        () => true,
        () => false,
      )
    );
  }

  /** Lets waiting pulls answer now, so that the server can finish its requests. */
  beginStop(): void {
    this.isStopping = true;
    for (const { waitingPulls } of this.queues.values()) waitingPulls.wakeAll();
  }

  async stop(): Promise<void> {
    this.beginStop();
    this.timers.forEach(clearInterval);
    await Promise.all(this.chores.values());
    await Promise.all(this.loops().map((loop) => loop.drain()));
    for (const { loop } of this.queues.values()) {
      await this.snapshots.saveBeforeStop(loop).catch((error: unknown) => this.emit('trouble', error));
    }
  }

  private async upkeep(): Promise<void> {
    for (const { loop } of this.queues.values()) await this.snapshots.upkeep(loop, () => this.isStopping);
  }

  private loops(): (CommitLoop<Directory> | CommitLoop<Project>)[] {
    return [this.directory, ...[...this.queues.values()].map(({ loop }) => loop)];
  }

  private async loadQueue(prefix: string): Promise<Queue> {
    const { project, start } = await this.snapshots.restore(prefix);
    const waitingPulls = new WaitingPulls(() => this.directory.state);
    const announce = this.announcer(() => loop);
    const loop: CommitLoop<Project> = new CommitLoop(projectLog(prefix), project, this.store, this.clock, {
      startOver: () => this.snapshots.restore(prefix).then(({ project: state, start }) => ({ state, start })),
      reloaded: (lost) => {
        waitingPulls.wakeAll();
        this.emit('reloaded', loop.log, lost);
      },
      afterOutage: (resumedAt) => forgiveOutage(loop.state, resumedAt),
      // Keys are checked again in each decision, which may come long after the call did. A sweep of lanes must know
      // every member who has an issue in the state that it sweeps.
      beforeBatch: async () => {
        // A change that concerns a whole backlog is followed in slices, between which other projects are served.
        while (!loop.state.settleSome() || !indexSomeMemories(loop.state)) await nextTurn();
        await this.currentDirectory(this.laneSweeps > 0);
      },
      appended: (durationMs, events, stored) => {
        this.tellOfCorrection(loop.log, events);
        this.emit('appended', prefix, durationMs, events as Recorded<ProjectEvent>[], stored);
      },
      conflicted: () => this.emit('conflict'),
      afterBatch: () => {
        if (loop.state.settleSome()) waitingPulls.offer();
        // If this batch is refused or fails, the next one or the tick goes on.
        else loop.refresh().catch(() => {});
        announce();
      },
    });
    await loop.load(start);
    project.settle();
    this.queues.set(prefix, { loop, waitingPulls });
    this.emit('loaded', prefix, loop.head.position, start?.head.position ?? 0);
    return { loop, waitingPulls };
  }

  private tellOfCorrection(log: string, [first]: Recorded[]): void {
    if (isClockCorrected(first!)) this.emit('corrected', log, correctionOf(first));
  }

  private announcer(loopOf: () => { log: string; head: Head }): () => void {
    let announced = '';
    return () => {
      const { log, head } = loopOf();
      if (head.hash === announced) return;
      announced = head.hash;
      this.emit('advanced', log, head.position);
    };
  }

  private tick(meetDeadlines: (prefix: string) => Promise<unknown>): void {
    const { now } = this.clock;
    for (const [prefix, { loop, waitingPulls }] of this.queues) {
      if (!loop.state.settleSome()) continue;
      const { deadlines, shifts } = loop.state.indexes;
      if (deadlines.nextAt <= now) this.chore(`deadlines ${prefix}`, () => meetDeadlines(prefix));
      else if (shifts.nextAt <= now || loop.isTimeInDoubt) this.chore(`refresh ${prefix}`, () => loop.refresh());
      if (!loop.isDeciding) waitingPulls.offer();
    }
    if (this.directory.isTimeInDoubt) this.chore('directory', () => this.directory.refresh());
    // This also finishes a removal that a crash cut short.
    if (this.directory.state.workers().join('\n') !== this.knownWorkers)
      this.chore('lanes', () => this.emptyDeadLanes());
  }

  /** A project for which nobody here is waiting catches up at its next call or poll, which costs far less. */
  private takeHint(log: string): void {
    const queue = [...this.queues.values()].find(({ loop }) => loop.log === log);
    const loop = log === directoryLog ? this.directory : queue?.loop;
    if (!loop || this.isStopping) return;
    loop.markBehind();
    if (queue?.waitingPulls.size === 0 && loop.isIdle) return;
    loop.refresh().catch((error: unknown) => this.emit('trouble', error));
  }

  private poll(): void {
    this.chore('directory', () => this.currentDirectory(true));
    for (const prefix of this.directory.state.projects.keys()) {
      this.chore(`refresh ${prefix}`, async () => (await this.queue(prefix)).loop.refresh());
    }
  }

  private every(intervalMs: number, run: () => void): void {
    this.timers.push(setInterval(run, intervalMs));
  }

  /** Runs background work, one of each name at a time. */
  private chore(name: string, run: () => Promise<unknown>): void {
    if (this.chores.has(name)) return;
    const done = run().catch((error: unknown) => this.emit('trouble', error));
    this.chores.set(
      name,
      done.finally(() => this.chores.delete(name)),
    );
  }
}
