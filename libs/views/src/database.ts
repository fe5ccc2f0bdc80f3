import type { Compilable, Expression, Kysely, RawBuilder, SqlBool } from 'kysely';
import type { Status } from '#contract/vocabulary';
import type { ViewsFile } from './views-file.js';

/** `project` is a prefix or, for the directory's log, that log's name. Times are milliseconds since 1970. */
export interface Tables {
  /** How far each projection has followed each log. It is committed with the projection's rows. */
  view_positions: { project: string; projection: string; position: number; event_hash: string };
  issues: {
    project: string;
    number: number;
    status: Status;
    assignee: string | null;
    repository: string | null;
    /** The last event that changed this row, its labels or its text. */
    position: number;
  };
  /** Labels are stored as JSON strings, because SQL text cannot hold every character. */
  issue_labels: { project: string; label: string; number: number };
  /** Only the words, as `searchWords` gives them. */
  issue_texts: { project: string; number: number; title: string; body: string };
  /** The id that an imported issue had, as `plainId` gives it. */
  issue_sources: { project: string; position: number; number: number; source_id: string };
  claim_outcomes: {
    project: string;
    position: number;
    at: number;
    outcome: 'claim' | 'completion' | 'lapse';
    member: string;
    runtime: string | null;
  };
  /** One run of a worker or a reviewer. Null is what it did not report. */
  agent_runs: {
    project: string;
    position: number;
    at: number;
    number: number;
    member: string;
    runtime: string;
    step: 'work' | 'review';
    tokens: number | null;
    /** Millionths of a dollar, so that sums are exact. */
    micro_usd: number | null;
  };
  /** An index of the log. The events themselves stay in the store. */
  log_entries: {
    project: string;
    position: number;
    at: number;
    type: string;
    member: string;
    key_id: string | null;
    session: string | null;
    number: number | null;
  };
  issue_stays: {
    project: string;
    number: number;
    status: Status;
    /** When it took that status. */
    since: number;
    /** 1 until an imported issue first changes its status. */
    imported: 0 | 1;
  };
  /** Sums for each quarter of an hour, of which every time zone's days and hours are made. */
  activity: { project: string; start: number; measure: Measure; count: number; ms: number };
}

export type Measure = 'created' | 'imported' | 'completed' | 'lapses' | 'queue' | 'work' | 'review';

/** The tables whose rows come from events. */
export type EventTable = Exclude<keyof Tables, 'view_positions'>;
/** Those with one row for each issue. */
export type IssueTable = 'issues' | 'issue_stays';

/** Rows to insert, each with the same columns. Kysely takes longer to build such a statement than SQLite to run it. */
export interface Rows<Table extends keyof Tables = keyof Tables> {
  into: Table;
  rows: Tables[Table][];
  /** What follows ON CONFLICT. */
  onConflict?: string;
}

export type Write = Rows | Compilable;

/** An event of a log, or 0 and '' before the first. */
export interface Place {
  position: number;
  hash: string;
}

export type ProjectionPlace = Place & { projection: string };

export interface Advance {
  project: string;
  projections: string[];
  from: Place;
  to: Place;
}

/** A database for the views, and what differs from one kind to another. */
export interface ViewDatabase {
  readonly kind: 'sqlite' | 'postgres';
  /** For views in a file, which is deleted and made again when it is damaged. */
  readonly file?: Pick<ViewsFile, 'discard' | 'onDiscard'>;
  /** For single statements, which return only rows. Several that belong together go to `write`. */
  db: Kysely<Tables>;
  /** For a query that may read many rows. It does not hold up the gateway's thread. */
  scans: Kysely<Tables>;
  /** True for rows of `issues` in whose text each of the words starts a word. */
  hasWords(project: string, words: string[]): Expression<SqlBool>;
  /** The rows of those issues, each found by its key, however stale the database's statistics are. */
  rowsNumbered(table: IssueTable, project: string, numbers: number[]): RawBuilder<object>;
  /** Applies all of the writes or none. */
  write(writes: Write[]): Promise<void>;
  /** Applies the writes and moves those projections, if all are still at `from`. Resolves to every place after that. */
  advance(advance: Advance, writes: Write[]): Promise<ProjectionPlace[]>;
  close(): Promise<void>;
}

export function storedPlaces(db: Kysely<Tables>, project: string): Promise<ProjectionPlace[]> {
  return db
    .selectFrom('view_positions')
    .select(['projection', 'position', 'event_hash as hash'])
    .where('project', '=', project)
    .execute();
}

export function insert<Table extends keyof Tables>(
  into: Table,
  rows: Tables[Table][],
  onConflict?: string,
): Rows<Table> {
  return { into, rows, onConflict };
}

/** The statement that inserts such rows, given where the values of their columns come from. */
export function insertStatement({ into, rows, onConflict }: Rows, source: (columns: string[]) => string): string {
  const columns = Object.keys(rows[0]!).map((column) => `"${column}"`);
  return `INSERT INTO ${into} (${columns.join()}) ${source(columns)}${onConflict ? ` ON CONFLICT ${onConflict}` : ''}`;
}

const unspacedCharacter = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/gu;

/** The same words for every database, with nothing left in them that a query language could read as syntax. */
export function searchWords(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().replace(unspacedCharacter, ' $& ');
  return [...new Set(plain.match(/[\p{L}\p{N}]{1,100}/gu))];
}
