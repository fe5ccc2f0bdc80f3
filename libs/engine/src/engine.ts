import { EventEmitter } from 'node:events';
import { prefixOfLog } from '#domain/audit/verifier';
import { deadLanes, emptyDeadLanes, forgiveOutage } from '#domain/claims/leases';
import { Directory, directoryLog } from '#domain/directory/directory';
import { indexSomeMemories } from '#domain/memories/relevant';
import { correctionOf, isClockCorrected, type Jump } from '#domain/model/clock';
import { projectLog } from '#domain/model/events';
import type { Recorded } from '#domain/model/log-state';
import type { ProjectEvent } from '#domain/project/catalogue';
import type { Project } from '#domain/project/project';
import type { SnapshotStore } from '#domain/project/snapshot';
import { type EventStore, hasLost, type Head, outageGapMs, type StoredEvent } from '#store/port';
import { CommitLoop } from './commit-loop.js';
import { nextTurn, Pace } from './pauses.js';
import type { Dormant } from './projects/dormant-projects.js';
import { Projects, type Queue } from './projects/projects.js';
import { Snapshots } from './snapshots.js';
import { pulseIntervalMs, StoreClock } from './store-clock.js';
import { WaitingPulls } from './waiting-pulls.js';

const tickMs = 100;
const pollMs = 500;
const upkeepMs = 30_000;
/** A revoked key must stop working on every gateway within a second. */
const maxDirectoryAgeMs = 750;
/** The pause between two looks at the heads of dormant projects is this many times as long as a look, within bounds. */
const headsPause = { factor: 200, minMs: 2000, maxMs: 30_000 };

interface EngineEvents {
  /** A log's committed head has moved, by this gateway or another. */
  advanced: [log: string, position: number];
  /** This gateway committed those events, which are given as they are in memory and in the store. */
  appended: [prefix: string, durationMs: number, events: Recorded<ProjectEvent>[], stored: StoredEvent[]];
  /** A project was folded up to that position, from a snapshot at the other, or from 0. */
  loaded: [prefix: string, position: number, snapshotAt: number];
  /** A project has left memory. Whatever was kept for it should go too. */
  dropped: [prefix: string];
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
  readonly projects: Projects;
  isStopping = false;
  readonly snapshots: Snapshots;
  /** The head at which a loop had its chance of a snapshot, after which it may be dropped. */
  private readonly savedHeads = new WeakMap<object, string>();
  private readonly chores = new Map<string, Promise<unknown>>();
  private readonly timers: NodeJS.Timeout[] = [];
  private directoryCheckedAt = 0;
  private nextHeadsAt = 0;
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
    this.projects = new Projects(
      store,
      this.clock,
      snapshotStore,
      (dormant) => this.openQueue(dormant),
      (queue, dormant) => this.noteLoad(queue, dormant),
    );
    const announce = this.announcer(() => this.directory);
    this.directory = new CommitLoop(directoryLog, new Directory(), store, this.clock, {
      startOver: () => Promise.resolve({ state: new Directory() }),
      reloaded: (lost) => this.emit('reloaded', directoryLog, lost),
      appended: (_durationMs, events) => this.tellOfCorrection(directoryLog, events),
      afterBatch: announce,
    });
  }

  /** The projects that are loaded. */
  get queues(): ReadonlyMap<string, Queue> {
    return this.projects.loaded;
  }

  /** Folds the directory, and a few projects. It sends no pulse, because a gateway that is still loading cannot commit. */
  async load(): Promise<void> {
    await this.directory.load();
    await this.projects.restore([...this.directory.state.projects.keys()], (error) => this.emit('trouble', error));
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

  /** Loads the project if need be. To keep its queue across an `await`, pin it first: see `Projects`. */
  queue(prefix: string): Promise<Queue> {
    return this.projects.queue(prefix);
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
    const workers = this.directory.state.workers();
    const isClear = ({ outline, hasMoved }: Dormant): boolean =>
      !hasMoved && !!outline?.membersWithLanes.every((member) => workers.includes(member));
    this.laneSweeps++;
    try {
      await this.projects.dormant.findMoved();
      for (const prefix of [...this.directory.state.projects.keys()]) {
        const dormant = this.projects.dormant.get(prefix);
        if (dormant && this.isStopping) return;
        if (!dormant || !(isClear(dormant) || dormant.failure?.isBroken)) await this.emptyDeadLanesOf(prefix);
      }
    } finally {
      this.laneSweeps--;
    }
    this.knownWorkers = workers.join('\n');
  }

  /** Whether it is worth sending calls here: the store answers, and this gateway can follow all of its logs. */
  async isReady(): Promise<boolean> {
    if (this.isStopping || this.loops().some((loop) => loop.stuckOn) || this.projects.dormant.hasBroken) return false;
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
    await this.saveBeforeUnload([...this.queues.values()]);
    // Only a started engine has been told of every duty.
    if (this.timers.length > 0)
      await this.projects.saveOutlinesBeforeStop().catch((error: unknown) => this.emit('trouble', error));
  }

  private async upkeep(): Promise<void> {
    for (const { loop } of this.queues.values()) await this.snapshots.upkeep(loop, () => this.isStopping);
    await this.projects.saveOutlines();
  }

  private async saveBeforeUnload(queues: Queue[]): Promise<void> {
    for (const { loop } of queues) {
      await this.snapshots.saveBeforeUnload(loop).catch((error: unknown) => this.emit('trouble', error));
      this.savedHeads.set(loop, loop.head.hash);
    }
  }

  private async emptyDeadLanesOf(prefix: string): Promise<void> {
    const unpin = this.projects.pin(prefix);
    try {
      const { loop } = await this.queue(prefix);
      // A batch that is under way may not have asked for the exact directory.
      await loop.refresh();
      for (const part of await loop.submit({ decide: () => deadLanes(loop.state, this.directory.state) }))
        await loop.submit({ decide: () => emptyDeadLanes(loop.state, this.directory.state, part) });
    } finally {
      unpin();
    }
  }

  private loops(): (CommitLoop<Directory> | CommitLoop<Project>)[] {
    return [this.directory, ...[...this.queues.values()].map(({ loop }) => loop)];
  }

  private async openQueue({ prefix, head }: Dormant): Promise<Queue> {
    const startedAt = this.clock.steadyNow();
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
    await new Pace().take(project.settleInSteps());
    const loadMs = this.clock.steadyNow() - startedAt;
    if (loadMs > outageGapMs) loop.prolongOutage(loadMs);
    const hasLostHead = loop.head.hash !== head.hash && (await hasLost(this.store, loop.log, head));
    if (hasLostHead) this.emit('reloaded', loop.log, head);
    return { loop, waitingPulls, snapshotAt: start?.head.position ?? 0 };
  }

  private noteLoad({ loop, snapshotAt }: Queue, { prefix, failure }: Dormant): void {
    // Sweeps of lanes have passed it over.
    if (failure?.isBroken) this.knownWorkers = '';
    this.emit('loaded', prefix, loop.head.position, snapshotAt);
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
    this.dropIdle();
    if (!this.chores.has('loads') && this.projects.nextToLoad()) this.chore('loads', () => this.loadDue());
    if (this.directory.isTimeInDoubt) this.chore('directory', () => this.directory.refresh());
    // This also finishes a removal that a crash cut short.
    if (this.directory.state.workers().join('\n') !== this.knownWorkers)
      this.chore('lanes', () => this.emptyDeadLanes());
  }

  /** Only a timer drops, so nothing comes between `await this.queue(prefix)` and the next statement. */
  private dropIdle(): void {
    const unsaved: Queue[] = [];
    for (const queue of this.projects.idle()) {
      const { loop } = queue;
      if (this.savedHeads.get(loop) !== loop.head.hash) unsaved.push(queue);
      else {
        this.projects.drop(queue);
        this.emit('dropped', loop.state.prefix);
      }
    }
    if (unsaved.length > 0) this.chore('upkeep', () => this.saveBeforeUnload(unsaved));
  }

  /** One at a time, so that calls are served meanwhile. The tick then does whatever a loaded project is due for. */
  private async loadDue(): Promise<void> {
    for (let next; !this.isStopping && (next = this.projects.nextToLoad()); await nextTurn())
      await this.queue(next.prefix);
  }

  /** A project for which nobody here is waiting catches up at its next call or poll, which costs far less. */
  private takeHint(log: string): void {
    const prefix = prefixOfLog(log) ?? '';
    const dormant = this.projects.dormant.get(prefix);
    if (dormant) return this.projects.dormant.markMoved(dormant);
    const queue = this.queues.get(prefix);
    if (queue) this.projects.markUsed(prefix);
    const loop = log === directoryLog ? this.directory : queue?.loop;
    if (!loop || this.isStopping) return;
    loop.markBehind();
    if (queue?.waitingPulls.size === 0 && loop.isIdle) return;
    loop.refresh().catch((error: unknown) => this.emit('trouble', error));
  }

  private poll(): void {
    this.chore('directory', () => this.currentDirectory(true));
    for (const [prefix, { loop }] of this.queues) this.chore(`refresh ${prefix}`, () => loop.refresh());
    this.projects.learnOf(this.directory.state.projects.keys());
    if (performance.now() >= this.nextHeadsAt) this.chore('heads', () => this.findMoved());
  }

  private async findMoved(): Promise<void> {
    const startedAt = performance.now();
    await this.projects.dormant.findMoved();
    const { factor, minMs, maxMs } = headsPause;
    this.nextHeadsAt = startedAt + Math.min(maxMs, Math.max(minMs, factor * (performance.now() - startedAt)));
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
