import { Refusal } from '#contract/refusal';
import type { Jump } from '#domain/model/clock';
import { projectLog } from '#domain/model/events';
import type { Instant } from '#domain/model/time';
import type { Project } from '#domain/project/project';
import type { SnapshotStore } from '#domain/project/snapshot';
import type { EventStore, Head } from '#store/port';
import type { CommitLoop } from '../commit-loop.js';
import type { StoreClock } from '../store-clock.js';
import type { WaitingPulls } from '../waiting-pulls.js';
import { type Dormant, DormantProjects } from './dormant-projects.js';
import { type Outline, outlineOf, readOutlines, saveOutlines } from './outline.js';

export interface Queue {
  loop: CommitLoop<Project>;
  waitingPulls: WaitingPulls;
  /** The position of the snapshot from which it was loaded, or 0. */
  snapshotAt: number;
}

/** When a feature next needs that project to be loaded: 0 for now, and Infinity for not until its log moves. */
export type Duty = (project: Project) => Instant;

/** Which projects are in memory. Each is either loaded or dormant, and it is dormant until its load is complete. */
export class Projects {
  readonly policy = {
    /** This many of those that were used last stay loaded, so a small installation never waits for a load. */
    alwaysLoaded: 4,
    idleMs: 30_000,
    /** A large project is slow to load, so it stays longer. */
    idleMsPerIssue: 20,
    /**
     * One that is due this soon is loaded, so that a slow load makes nothing late. It is longer than a reactor's
     * lease, which is watched from memory.
     */
    dueSoonMs: 10_000,
  };
  readonly loaded = new Map<string, Queue>();
  readonly dormant: DormantProjects;
  private readonly loading = new Map<string, Promise<Queue>>();
  private readonly pins = new Map<string, number>();
  /** By the steady clock. A project that was loaded only for background work has no entry. */
  private readonly usedAt = new Map<string, number>();
  private readonly duties: Duty[] = [];
  private hasUnsavedOutlines = false;

  constructor(
    private readonly store: EventStore,
    private readonly clock: StoreClock,
    private readonly snapshotStore: SnapshotStore | undefined,
    private readonly open: (dormant: Dormant) => Promise<Queue>,
    private readonly onLoaded: (queue: Queue, dormant: Dormant) => void,
  ) {
    this.dormant = new DormantProjects(store, clock);
  }

  /** Every project's head as it was last seen, by prefix. */
  heads(): Map<string, Head> {
    const heads = new Map(this.dormant.all().map(({ prefix, head }) => [prefix, head]));
    for (const [prefix, { loop }] of this.loaded) heads.set(prefix, loop.head);
    return heads;
  }

  /** The last jump of the clock for which some project was corrected. */
  lastJump(): Jump | undefined {
    const ofLoaded = [...this.loaded.values()].map(({ loop }) => loop.state.corrections.at(-1));
    return [...ofLoaded, ...this.dormant.all().map(({ outline }) => outline?.lastJump)].find(Boolean);
  }

  /** Learns of the projects at a start, and loads the first few of those that have no outline that still holds. */
  async restore(prefixes: string[], onTrouble: (error: unknown) => void): Promise<void> {
    const heads = await this.store.heads(prefixes.map(projectLog));
    const outlines = await readOutlines(this.snapshotStore).catch((cause: unknown) => {
      onTrouble(new Error("The projects' outlines are unusable, so each project is loaded once", { cause }));
    });
    for (const [index, prefix] of prefixes.entries()) {
      const outline = outlines?.get(prefix);
      const holds = outline?.head.hash === heads[index]!.hash && !outline.mayClockReturn;
      this.dormant.add(prefix, heads[index]!, holds ? outline : undefined);
    }
    const unknown = this.dormant.all().filter(({ outline }) => !outline);
    for (const { prefix } of unknown.slice(0, this.policy.alwaysLoaded)) await this.queue(prefix);
  }

  /** Learns of those that were created since. */
  learnOf(prefixes: Iterable<string>): void {
    for (const prefix of prefixes) if (!this.loaded.has(prefix)) this.dormantOf(prefix);
  }

  addDuty(duty: Duty): void {
    this.duties.push(duty);
  }

  queue(prefix: string): Promise<Queue> {
    let queue = this.loading.get(prefix);
    if (!queue) {
      this.loading.set(prefix, (queue = this.load(this.dormantOf(prefix))));
      queue.catch(() => this.loading.delete(prefix));
    }
    return queue;
  }

  /** Keeps the project from being dropped, until the result is called. */
  pin(prefix: string): () => void {
    this.pins.set(prefix, (this.pins.get(prefix) ?? 0) + 1);
    return () => {
      const left = this.pins.get(prefix)! - 1;
      if (left > 0) this.pins.set(prefix, left);
      else this.pins.delete(prefix);
    };
  }

  /** Like `pin`, for a caller, who is likely to come again. */
  use(prefix: string): () => void {
    const unpin = this.pin(prefix);
    this.markUsed(prefix);
    return () => {
      this.markUsed(prefix);
      unpin();
    };
  }

  markUsed(prefix: string): void {
    this.usedAt.set(prefix, this.clock.steadyNow());
  }

  /** The dormant project to load next, if any. */
  nextToLoad(): Dormant | undefined {
    return this.dormant.nextToLoad(this.clock.now + this.policy.dueSoonMs);
  }

  /** The loaded projects that can be dropped at this moment. */
  idle(): Queue[] {
    if (this.loaded.size <= this.policy.alwaysLoaded) return [];
    const usedAt = ({ loop }: Queue): number => this.usedAt.get(loop.state.prefix) ?? -Number.MAX_SAFE_INTEGER;
    const { alwaysLoaded, idleMs, idleMsPerIssue, dueSoonMs } = this.policy;
    const steadyNow = this.clock.steadyNow();
    return [...this.loaded.values()]
      .sort((a, b) => usedAt(b) - usedAt(a))
      .slice(alwaysLoaded)
      .filter((queue) => steadyNow - usedAt(queue) >= idleMs + idleMsPerIssue * queue.loop.state.nodes.size)
      .filter(({ loop }) => !this.pins.has(loop.state.prefix) && loop.isReplaceable && loop.state.settleSome())
      .filter(({ loop }) => this.dueAt(loop.state) > this.clock.now + dueSoonMs);
  }

  /** For one that `idle` has just given, with no `await` in between. */
  drop({ loop }: Queue): void {
    const { prefix } = loop.state;
    this.dormant.add(prefix, loop.head, this.outlineOf(loop));
    for (const map of [this.loaded, this.loading, this.usedAt]) map.delete(prefix);
    this.hasUnsavedOutlines = true;
    // The embedded store trusts a log to have one loop. So whoever has kept this one without a pin is refused.
    loop.stuckOn = new Refusal('UNAVAILABLE', `${prefix} was idle and is not loaded. Nothing changed; try again.`);
  }

  /** Spares the next start the loading of dormant projects. */
  async saveOutlines(): Promise<void> {
    if (this.hasUnsavedOutlines) await this.save([]);
  }

  /** A small installation saves none, and so loads all of its projects at a start. */
  async saveOutlinesBeforeStop(): Promise<void> {
    if (this.loaded.size + this.dormant.size <= this.policy.alwaysLoaded) return;
    await this.save([...this.loaded.values()].filter(({ loop }) => loop.isReplaceable));
  }

  private async save(queues: Queue[]): Promise<void> {
    const outlines = new Map(queues.map(({ loop }) => [loop.state.prefix, this.outlineOf(loop)]));
    for (const { prefix, outline } of this.dormant.all()) if (outline) outlines.set(prefix, outline);
    this.hasUnsavedOutlines = false;
    await saveOutlines(this.snapshotStore, outlines).catch((error: unknown) => {
      this.hasUnsavedOutlines = true;
      throw error;
    });
  }

  private dormantOf(prefix: string): Dormant {
    return this.dormant.get(prefix) ?? this.dormant.add(prefix, { position: 0, hash: '' });
  }

  private async load(dormant: Dormant): Promise<Queue> {
    const { prefix, head, outline, time } = dormant;
    const queue = await this.open(dormant).catch((error: unknown) => {
      this.dormant.markFailed(dormant, error);
      throw error;
    });
    // A project that this gateway knows nothing of is left to find out by itself what the clock did before the start.
    if (outline || time.jumpedMs !== this.clock.jumpedMs) queue.loop.resumeTime({ ...time, position: head.position });
    // Whoever wrote is likely to go on, and may die with a lease in its hands.
    if (dormant.hasMoved) this.markUsed(prefix);
    this.hasUnsavedOutlines ||= outline !== undefined;
    this.dormant.delete(prefix);
    this.loaded.set(prefix, queue);
    this.onLoaded(queue, dormant);
    return queue;
  }

  private outlineOf({ state, head }: CommitLoop<Project>): Outline {
    return outlineOf(state, head, this.dueAt(state));
  }

  /** A priority that rises, or a reservation that ends, records nothing. So that can wait for the next load. */
  private dueAt(project: Project): Instant {
    return Math.min(project.indexes.deadlines.nextAt, ...this.duties.map((duty) => duty(project)));
  }
}
