import { setImmediate as nextTurn } from 'node:timers/promises';
import { directoryLog } from '#domain/directory/directory';
import { projectLog } from '#domain/model/events';
import type { ProjectEvent } from '#domain/project/catalogue';
import { deserialize } from '#domain/project/envelope';
import { countToFill, type EventStore, hasLost, type StoredEvent, StoreUnavailable } from '#store/port';
import { insert, type IssueTable, type Place, storedPlaces } from './database.js';
import type { ProjectionPlace, Tables, ViewDatabase, Write } from './database.js';
import { byNumber } from './projections/comparing.js';
import type { EarlierRows } from './projections/projection.js';
import { type ProjectionName, projectionNames, projections } from './projections/projections.js';

/** Small enough that a page holds up the commit loop, or another gateway's follower, only briefly. */
const eventsPerPage = 500;
const charactersInOneTurn = 40_000;
/** SQLite indexes a page's words on the gateway's own thread. */
const charactersPerPage = { sqlite: 125_000, postgres: 500_000 };
const start: Place = { position: 0, hash: '' };

type Places = Record<ProjectionName, Place>;

/** Rows that a page needs are not there: the projection has moved meanwhile, or has lost them. */
class MissingRows extends Error {}

/** The log behind a `project` column. */
export const logOf = (project: string): string => (project === directoryLog ? project : projectLog(project));

/**
 * Keeps one project's projections behind its log. Those that stand at the same position share one read and one
 * transaction. Any number of gateways may follow into one database.
 */
export class Follower {
  /** As they were last seen, and known to be in this log. */
  private places: Places | undefined;
  /** The page that each projection is taking. */
  private readonly steps = new Map<ProjectionName, Promise<void>>();

  constructor(
    private readonly views: ViewDatabase,
    private readonly store: EventStore,
    private readonly prefix: string,
  ) {}

  /** How far the last of the projections had got when they were last seen. */
  get position(): number {
    return Math.min(...projectionNames.map((name) => this.positionOf(name)));
  }

  /** Resolves once those projections hold the event at that position, or `shouldStop` says so. */
  async reach(position: number, names = projectionNames, shouldStop: () => boolean = () => false): Promise<void> {
    // The nearest first, so that a projection that is still filling delays no other.
    const nextBehind = (): ProjectionName | undefined =>
      names
        .filter((name) => this.positionOf(name) < position)
        .sort((a, b) => this.positionOf(b) - this.positionOf(a))[0];
    // Shared views can go back: another gateway rebuilds them, or a crash of the database loses their last page. A
    // shared log can lose the very events that they hold.
    const canGoBack = this.views.kind === 'postgres' || !this.store.exclusive;
    if (!this.places || (canGoBack && !nextBehind()))
      await this.check(await storedPlaces(this.views.db, this.prefix), this.store.exclusive ? this.seenHashes() : []);
    for (let name = nextBehind(); name && !shouldStop(); name = nextBehind()) {
      await (this.steps.get(name) ?? this.startStep(name, position));
      if (nextBehind()) await nextTurn();
    }
  }

  /** Empties those projections, so that they are made again from the log. */
  async reset(names = projectionNames): Promise<void> {
    const { db } = this.views;
    const project = this.prefix;
    const tables = names.flatMap((name) => projections[name].tables);
    await this.views.write([
      // This comes first, because the locks on its rows keep other followers out.
      this.startRows(names, 'DO UPDATE SET position = excluded.position, event_hash = excluded.event_hash'),
      ...tables.map((table) => db.deleteFrom(table).where('project', '=', project)),
    ]);
    for (const name of names) if (this.places) this.places[name] = start;
  }

  /** The views were replaced, so what was seen of them no longer holds. */
  forget(): void {
    this.places = undefined;
  }

  private positionOf(name: ProjectionName): number {
    return this.places?.[name].position ?? 0;
  }

  private startStep(name: ProjectionName, target: number): Promise<void> {
    const together = projectionNames.filter(
      (other) => !this.steps.has(other) && this.positionOf(other) === this.positionOf(name),
    );
    const step = this.followOnePage(name, target).finally(() => together.forEach((one) => this.steps.delete(one)));
    for (const one of together) this.steps.set(one, step);
    return step;
  }

  private async followOnePage(leader: ProjectionName, target: number): Promise<void> {
    const { views, prefix: project } = this;
    const places = await this.checkedPlaces();
    const from = places[leader];
    if (from.position >= target) return;
    const names = projectionNames.filter((name) => places[name].position === from.position);
    // A page ends where the next projection stands, and from there they go on together.
    const gaps = Object.values(places).map(({ position }) => position - from.position);
    const page = await this.pageAfter(from.position, Math.min(eventsPerPage, ...gaps.filter((gap) => gap > 0)));
    if (await hasLost(this.store, logOf(this.prefix), from)) return this.reset(names);
    const events = page.map(({ json }) => deserialize<ProjectEvent>(json));

    const writes: Write[] = [];
    for (const name of names) {
      try {
        const earlierRows: EarlierRows = (table, numbers) => this.rowsAt(name, from, table, numbers);
        writes.push(...(await projections[name].writesFor({ db: views.db, project, events, earlierRows })));
      } catch (error) {
        if (!(error instanceof MissingRows)) throw error;
        if ((await this.checkedPlaces())[name].hash === from.hash) await this.reset([name]);
        return;
      }
    }
    // Reading a page and writing it take about as long as each other.
    if (page.reduce((sum, { json }) => sum + json.length, 0) > charactersInOneTurn) await nextTurn();
    const { position, hash } = page.at(-1)!;
    const stored = await views.advance({ project, projections: names, from, to: { position, hash } }, writes);
    await this.check(stored, [hash, ...this.seenHashes()]);
  }

  private async pageAfter(position: number, limit: number): Promise<StoredEvent[]> {
    const page = await this.store.read(logOf(this.prefix), position, limit);
    if (page.at(-1)?.position !== position + page.length)
      throw new StoreUnavailable(`${logOf(this.prefix)} has lost events. Run \`dibs audit verify\``);
    return page.slice(0, countToFill(page, charactersPerPage[this.views.kind]));
  }

  private async rowsAt<Table extends IssueTable>(
    name: ProjectionName,
    place: Place,
    table: Table,
    numbers: number[],
  ): Promise<Map<number, Tables[Table]>> {
    if (numbers.length === 0) return new Map();
    const { db } = this.views;
    const hash = db
      .selectFrom('view_positions')
      .select('event_hash')
      .where('project', '=', this.prefix)
      .where('projection', '=', name);
    const rows = await db
      .selectFrom(this.views.rowsNumbered(table, this.prefix, numbers).as('found'))
      .selectAll()
      .where(hash, '=', place.hash)
      .execute();
    if (rows.length < numbers.length) throw new MissingRows();
    return byNumber(rows as Tables[Table][]);
  }

  private async checkedPlaces(): Promise<Places> {
    return this.check(await storedPlaces(this.views.db, this.prefix), this.seenHashes());
  }

  private seenHashes(): string[] {
    return Object.values(this.places ?? {}).map(({ hash }) => hash);
  }

  /** Starts the projections that are new, and those of another log, as after a restore from a backup. */
  private async check(stored: ProjectionPlace[], soundHashes: string[]): Promise<Places> {
    const places = Object.fromEntries(stored.map((place) => [place.projection, place])) as Record<string, Place>;
    const missing = projectionNames.filter((name) => !places[name]);
    if (missing.length > 0) {
      await this.views.write([this.startRows(missing, 'DO NOTHING')]);
      return this.checkedPlaces();
    }
    const sound = new Set([start.hash, ...soundHashes]);
    const unknown = projectionNames.filter((name) => !sound.has(places[name]!.hash));
    if (unknown.length > 0) {
      const positions = new Set(unknown.map((name) => places[name]!.position));
      for (const { hash } of await this.store.readAt(logOf(this.prefix), [...positions])) sound.add(hash);
    }
    const foreign = unknown.filter((name) => !sound.has(places[name]!.hash));
    if (foreign.length === 0) return (this.places = places as Places);
    await this.reset(foreign);
    return this.checkedPlaces();
  }

  private startRows(names: ProjectionName[], onConflict: string): Write {
    const rows = names.map((projection) => ({ project: this.prefix, projection, position: 0, event_hash: '' }));
    return insert('view_positions', rows, `(project, projection) ${onConflict}`);
  }
}
