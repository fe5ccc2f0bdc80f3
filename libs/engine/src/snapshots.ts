import { deserialize } from '#domain/project/envelope';
import { projectLog } from '#domain/model/events';
import { Project } from '#domain/project/project';
import type { SnapshotStore } from '#domain/project/snapshot';
import type { EventStore } from '#store/port';
import type { CommitLoop, LoopStart } from './commit-loop.js';
import { nextTurn, Pace } from './pauses.js';
import { packer, partsOf, snapshotFormat, snapshotFrom } from './snapshot-format.js';

/** Fewer events replay in a few milliseconds, and fewer closed issues take under a megabyte. */
const worthwhile = 1000;
/** A larger snapshot would hold up a stop for more than a second or two. */
const maxWeightAtStop = 200_000;

type Loop = CommitLoop<Project>;

/** Keeps restarts short and memory small. The log is the truth: a snapshot in any doubt is thrown away. */
export class Snapshots {
  private readonly closedLeft = new WeakMap<Loop, number>();

  constructor(
    private readonly events: EventStore,
    private readonly stored: SnapshotStore | undefined,
    private readonly onTrouble: (error: unknown) => void,
  ) {}

  /** The project as of its newest sound snapshot, or else empty. */
  async restore(prefix: string): Promise<{ project: Project; start?: LoopStart }> {
    const log = projectLog(prefix);
    const found = await this.stored?.newest(log, snapshotFormat()).catch((cause) => this.discard(prefix, cause));
    if (found) {
      const { position, hash } = found;
      // An outage of the store casts no doubt on the snapshot, so it fails the load.
      const [last] = await this.events.readAt(log, [position]);
      try {
        if (last?.hash !== hash) throw new Error(`it is not of this log, which differs at position ${position}`);
        const project = new Project(prefix, packer);
        const snapshot = await snapshotFrom(found.parts());
        await new Pace().take(project.restore(snapshot, deserialize(last.json)));
        return { project, start: { head: { position, hash }, receipts: snapshot.lists.receipts } };
      } catch (cause) {
        await this.discard(prefix, cause);
      }
    }
    return { project: new Project(prefix, packer) };
  }

  /** Archives and saves when there is enough to gain. The cost of either is in proportion to the work since the last. */
  async upkeep(loop: Loop, shouldStop: () => boolean): Promise<void> {
    while (!loop.state.settleSome()) await nextTurn();
    const newlyClosed = closedInMemory(loop.state) - (this.closedLeft.get(loop) ?? 0);
    if (newlyClosed >= worthwhile + loop.state.nodes.size / 100) await this.archive(loop, shouldStop);
    if (!shouldStop() && (await this.isDue(loop, worthwhile + weightOf(loop) / 4))) await this.save(loop, shouldStop);
  }

  async saveBeforeUnload(loop: Loop): Promise<void> {
    if (weightOf(loop) > maxWeightAtStop || !(await this.isDue(loop, worthwhile))) return;
    await this.archive(loop);
    await this.save(loop);
  }

  async archive(loop: Loop, shouldStop = (): boolean => false): Promise<void> {
    const step = loop.state.archiving();
    while (!shouldStop() && (await loop.whenCommitted(step))) await nextTurn();
    this.closedLeft.set(loop, closedInMemory(loop.state));
  }

  async save(loop: Loop, shouldStop = (): boolean => false): Promise<void> {
    const { head, project, receipts } = await loop.whenCommitted(() => ({
      head: loop.head,
      project: loop.state.snapshot(),
      receipts: loop.receipts.all(),
    }));
    if (head.position === 0) return;
    const parts = partsOf({ ...project, lists: { ...project.lists, receipts } });
    try {
      await this.stored?.save({ format: snapshotFormat(), log: loop.log, ...head }, unless(shouldStop, parts));
    } catch (error) {
      if (!shouldStop()) throw error;
    }
  }

  private async discard(prefix: string, cause: unknown): Promise<undefined> {
    this.onTrouble(new Error(`The snapshot of ${prefix} is unusable, so its log is replayed`, { cause }));
    // Left there, it would keep a sound one from being saved.
    await this.stored?.drop(projectLog(prefix)).catch(this.onTrouble);
  }

  /** It asks the store, because another gateway may have saved one, and `dibs rebuild` may have dropped it. */
  private async isDue({ log, head }: Loop, newEvents: number): Promise<boolean> {
    if (!this.stored || head.position < newEvents) return false;
    return head.position - ((await this.stored.newest(log, snapshotFormat()))?.position ?? 0) >= newEvents;
  }
}

function closedInMemory({ nodes, indexes }: Project): number {
  return Object.values(indexes.counts).reduce((left, open) => left - open, nodes.size);
}

/** The work of a snapshot, in issues. */
function weightOf({ state, receipts }: Loop): number {
  return state.nodes.size + receipts.size / 4 + state.issueCount / 10;
}

async function* unless<Part>(shouldStop: () => boolean, parts: AsyncIterable<Part>): AsyncGenerator<Part> {
  for await (const part of parts) {
    if (shouldStop()) throw new Error('The gateway is stopping');
    yield part;
  }
}
