import { setImmediate as nextTurn } from 'node:timers/promises';
import { directoryLog } from '#domain/directory/directory';
import { projectLog } from '#domain/model/events';
import type { ProjectEvent } from '#domain/project/catalogue';
import { deserialize } from '#domain/project/envelope';
import { type EventStore, StoreUnavailable } from '#store/port';
import { type Place, projectTables, type ViewDatabase } from './database.js';
import { type LoggedEvent, LogTail } from './log-tail.js';
import { changedIssues, type IssueRow, Projection } from './projection.js';
import { writesOf } from './writes.js';

/** Small enough that a page holds up the commit loop, or another gateway's follower, only briefly. */
const eventsPerPage = 500;
const charactersPerPage = 500_000;
const start: Place = { position: 0, hash: '' };

/** The log behind a `project` column. */
export const logOf = (project: string): string => (project === directoryLog ? project : projectLog(project));

/** Keeps one project's SQL views behind its log. Any number of gateways may follow into one database. */
export class Follower {
  /** How far the views had got when they were last seen. */
  position = 0;
  readonly tail = new LogTail();
  private step: Promise<void> | undefined;
  private checkedHash: string | undefined;

  constructor(
    private readonly views: ViewDatabase,
    private readonly store: EventStore,
    private readonly prefix: string,
  ) {}

  /** Resolves once the views hold the event at that position, or `shouldStop` says so. */
  async reach(position: number, shouldStop: () => boolean = () => false): Promise<void> {
    // Shared views can go back: another gateway rebuilds them, or a crash of the database loses their last page.
    const mayHaveMoved = this.views.kind === 'postgres' || this.checkedHash === undefined;
    if (mayHaveMoved && this.position >= position) await this.checkedPlace();
    while (this.position < position && !shouldStop()) {
      await (this.step ??= this.followOnePage(position).finally(() => (this.step = undefined)));
      if (this.position < position) await nextTurn();
    }
  }

  /** Empties the views, so that they are made again from the log. */
  async reset(): Promise<void> {
    const { db } = this.views;
    await this.views.write([
      // This comes first, because the lock on its row keeps other followers out.
      {
        into: 'view_positions',
        rows: [{ project: this.prefix, ...start }],
        onConflict: '(project) DO UPDATE SET position = excluded.position, hash = excluded.hash',
      },
      ...projectTables.map((table) => db.deleteFrom(table).where('project', '=', this.prefix)),
    ]);
    this.position = 0;
  }

  private async checkedPlace(): Promise<Place> {
    let place = await this.storedPlace();
    if (place.hash !== this.checkedHash && place.position > 0) {
      const [event] = await this.store.readAt(logOf(this.prefix), [place.position]);
      // Views of another log, as after a restore from a backup, are worthless.
      if (event?.hash !== place.hash) place = await this.reset().then(() => start);
    }
    [this.position, this.checkedHash] = [place.position, place.hash];
    return place;
  }

  private async followOnePage(target: number): Promise<void> {
    const from = await this.checkedPlace();
    if (from.position >= target) return;
    const page = await this.pageAfter(from.position);
    const last = { position: from.position + page.length, hash: page.at(-1)!.hash };
    const events = page.map(({ event }) => event);
    const before = await this.rowsAt(from, changedIssues(events));
    if (!before) return;
    const projection = new Projection(this.prefix, before);
    for (const event of events) projection.add(event);
    this.position = await this.views.advance(this.prefix, from, last, writesOf(this.views.db, projection));
    this.checkedHash = last.hash;
    this.tail.forgetUpTo(this.position);
  }

  private async pageAfter(position: number): Promise<LoggedEvent[]> {
    const appended = this.tail.after(position, eventsPerPage);
    if (appended) return startOf(appended, ({ characters }) => characters);
    const stored = startOf(
      await this.store.read(logOf(this.prefix), position, eventsPerPage),
      ({ json }) => json.length,
    );
    if (stored.at(-1)?.position !== position + stored.length)
      throw new StoreUnavailable(`${logOf(this.prefix)} has lost events. Run \`dibs audit verify\``);
    return stored.map(({ json, hash }) => ({ event: deserialize<ProjectEvent>(json), hash, characters: json.length }));
  }

  /** Undefined if the views are no longer at that place. */
  private async rowsAt(place: Place, numbers: number[]): Promise<Map<number, IssueRow> | undefined> {
    if (numbers.length === 0) return new Map();
    const { db } = this.views;
    const hash = db.selectFrom('view_positions').select('hash').where('project', '=', this.prefix);
    const rows = await db
      .selectFrom(this.views.issuesNumbered(this.prefix, numbers).as('found'))
      .selectAll()
      .where(hash, '=', place.hash)
      .execute();
    if (rows.length === numbers.length) return new Map(rows.map((row) => [row.number, row]));
    // If they have not moved, they have lost rows.
    if ((await this.storedPlace()).hash === place.hash) await this.reset();
    return undefined;
  }

  private async storedPlace(): Promise<Place> {
    const stored = await this.views.db
      .selectFrom('view_positions')
      .select(['position', 'hash'])
      .where('project', '=', this.prefix)
      .executeTakeFirst();
    if (stored) return stored;
    await this.views.db
      .insertInto('view_positions')
      .values({ project: this.prefix, ...start })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return start;
  }
}

function startOf<Item>(page: Item[], lengthOf: (item: Item) => number): Item[] {
  let characters = 0;
  const last = page.findIndex((item) => (characters += lengthOf(item)) > charactersPerPage);
  return last < 0 ? page : page.slice(0, last + 1);
}
