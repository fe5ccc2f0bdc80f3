import { prefixOfLog } from '#domain/audit/verifier';
import { projectLog } from '#domain/model/events';
import type { Instant } from '#domain/model/time';
import type { Project } from '#domain/project/project';
import type { Engine } from '../engine.js';
import { Turns } from '../pauses.js';
import { changeRecord } from '../records.js';
import { type Cursor, cursorKey, readCursor } from './cursor.js';
import { nextFailure } from './failure.js';
import { ReactorLoop } from './reactor-loop.js';
import type { Reactor } from './reactor.js';

/** However busy a project is, its reactors look at it this often at most. */
const lookDelayMs = 500;

/** The reactors that a project has now. It is asked after the log has grown, so it sees what other gateways added. */
export type ReactorSource = (prefix: string) => Promise<Reactor[]>;

/** One feature's reactors on this gateway. They read the store, and take no turn in a commit loop. */
export class Reactors {
  /** By project, and then by name. */
  private readonly loops = new Map<string, Map<string, ReactorLoop>>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly looks = new Set<Promise<void>>();
  /** One event wakes all of a project's reactors. */
  private readonly turns = new Turns();
  /** Where each project's log stood when its reactors were last woken. */
  private readonly wokenAt = new Map<string, number>();
  private isStopped = false;

  constructor(
    private readonly engine: Engine,
    private readonly source: ReactorSource,
  ) {}

  start(): void {
    this.engine.on('advanced', (log) => {
      const prefix = prefixOfLog(log);
      if (prefix) this.lookSoon(prefix);
    });
    // It may have been loaded for a reactor's next try, and then no batch need follow.
    this.engine.on('loaded', (prefix) => this.lookSoon(prefix));
    this.engine.projects.addDuty((project) => this.dueAt(project));
    this.engine.on('dropped', (prefix) => {
      // None of them is in a round. The next load brings them back.
      for (const loop of this.loops.get(prefix)?.values() ?? []) void loop.stop();
      this.loops.delete(prefix);
      this.wokenAt.delete(prefix);
    });
    for (const prefix of this.engine.queues.keys()) this.lookSoon(prefix);
  }

  /** Starts a new reactor with the event after that position. Until then it does nothing, though the source gives it. */
  async enroll(prefix: string, name: string, position: number): Promise<void> {
    await this.change(name, (cursor) => cursor ?? { position });
    this.lookSoon(prefix);
  }

  /** Erases its position, which ends it on every gateway. */
  withdraw(name: string): Promise<void> {
    return this.change(name, () => undefined);
  }

  /** Notes how a try outside any batch ended. A success ends the wait after a failure. */
  async noteTry(prefix: string, name: string, error?: Error): Promise<void> {
    await this.change(name, (cursor) => {
      // A batch that is under way will tell by itself, and a write would take its lease away.
      if (!cursor || cursor.lease) return cursor;
      return { ...cursor, failure: error && nextFailure(cursor.failure, error, this.engine.clock.now) };
    });
    this.lookSoon(prefix);
  }

  /** Undefined for a reactor that is not enrolled. */
  async cursorOf(name: string): Promise<Cursor | undefined> {
    return (await readCursor(this.engine.store.records, name)).value;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.timers.forEach((timer) => clearTimeout(timer));
    await Promise.all(this.looks);
    await Promise.all([...this.loops.values()].flatMap((loops) => [...loops.values()].map((loop) => loop.stop())));
  }

  private async change(name: string, changed: (cursor: Cursor | undefined) => Cursor | undefined): Promise<void> {
    await changeRecord(this.engine.store.records, cursorKey(name), changed);
  }

  private dueAt({ prefix, position }: Project): Instant {
    if (this.timers.has(prefix) || position !== (this.wokenAt.get(prefix) ?? 0)) return 0;
    return Math.min(...[...(this.loops.get(prefix)?.values() ?? [])].map(({ dueAt }) => dueAt));
  }

  private lookSoon(prefix: string): void {
    if (this.isStopped || this.timers.has(prefix)) return;
    const startLook = (): void => {
      this.timers.delete(prefix);
      const look = this.look(prefix).catch((error: unknown) => {
        this.engine.emit('trouble', error);
        this.lookSoon(prefix);
      });
      this.looks.add(look);
      void look.then(() => this.looks.delete(look));
    };
    this.timers.set(prefix, setTimeout(startLook, lookDelayMs));
  }

  private async look(prefix: string): Promise<void> {
    const { position } = (await this.engine.queue(prefix)).loop.head;
    const reactors = await this.source(prefix);
    const earlier = this.loops.get(prefix) ?? new Map<string, ReactorLoop>();
    const loops = new Map<string, ReactorLoop>();
    for (const reactor of reactors) {
      const loop = earlier.get(reactor.name) ?? new ReactorLoop(this.engine, projectLog(prefix), reactor, this.turns);
      loop.reactor = reactor;
      loops.set(reactor.name, loop);
      loop.wake();
    }
    this.loops.set(prefix, loops);
    this.wokenAt.set(prefix, position);
    await Promise.all([...earlier].filter(([name]) => !loops.has(name)).map(([, loop]) => loop.stop()));
  }
}
