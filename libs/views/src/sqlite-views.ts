import { rmSync } from 'node:fs';
import { Kysely, sql, type SqlBool, type SqliteDatabase, SqliteDialect } from 'kysely';
import { StoreRefused } from '#store/port';
import { sqliteCodeOf, sqliteCodes, SqliteConnection } from '#store/sqlite/connection';
import {
  type Advance,
  insertStatement,
  type ProjectionPlace,
  type Tables,
  type ViewDatabase,
  type Write,
} from './database.js';

const viewsVersion = 6;

const schema = `
  CREATE TABLE view_positions (
    project TEXT, projection TEXT, position INTEGER NOT NULL, event_hash TEXT NOT NULL,
    PRIMARY KEY (project, projection)
  ) WITHOUT ROWID;
  CREATE TABLE issues (
    project TEXT, number INTEGER, status TEXT NOT NULL, assignee TEXT, repository TEXT,
    position INTEGER NOT NULL, PRIMARY KEY (project, number)
  ) WITHOUT ROWID;
  CREATE INDEX issues_by_status ON issues (project, status, number);
  CREATE TABLE issue_labels (project TEXT, label TEXT, number INTEGER, PRIMARY KEY (project, label, number)) WITHOUT ROWID;
  CREATE INDEX labels_by_issue ON issue_labels (project, number);
  CREATE TABLE issue_sources (
    project TEXT, position INTEGER, number INTEGER NOT NULL, source_id TEXT NOT NULL, PRIMARY KEY (project, position)
  ) WITHOUT ROWID;
  CREATE INDEX sources_by_id ON issue_sources (project, source_id, number);
  CREATE TABLE claim_outcomes (
    project TEXT, position INTEGER, at INTEGER NOT NULL, outcome TEXT NOT NULL, member TEXT NOT NULL, runtime TEXT,
    PRIMARY KEY (project, position)
  ) WITHOUT ROWID;
  CREATE TABLE agent_runs (
    project TEXT, position INTEGER, at INTEGER NOT NULL, number INTEGER NOT NULL, member TEXT NOT NULL,
    runtime TEXT NOT NULL, step TEXT NOT NULL, tokens INTEGER, micro_usd INTEGER, PRIMARY KEY (project, position)
  ) WITHOUT ROWID;
  CREATE INDEX runs_by_issue ON agent_runs (project, number);
  CREATE TABLE log_entries (
    project TEXT, position INTEGER, at INTEGER NOT NULL, type TEXT NOT NULL, member TEXT NOT NULL, key_id TEXT,
    session TEXT, number INTEGER, PRIMARY KEY (project, position)
  ) WITHOUT ROWID;
  CREATE INDEX entries_by_type ON log_entries (project, type, position);
  CREATE INDEX entries_by_member ON log_entries (project, member, position);
  CREATE INDEX entries_by_issue ON log_entries (project, number, position);
  CREATE TABLE issue_stays (
    project TEXT, number INTEGER, status TEXT NOT NULL, since INTEGER NOT NULL, imported INTEGER NOT NULL,
    PRIMARY KEY (project, number)
  ) WITHOUT ROWID;
  CREATE TABLE activity (
    project TEXT, start INTEGER, measure TEXT, count INTEGER NOT NULL, ms REAL NOT NULL,
    PRIMARY KEY (project, start, measure)
  ) WITHOUT ROWID;

  CREATE TABLE issue_texts (
    id INTEGER PRIMARY KEY, project TEXT NOT NULL, number INTEGER NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL,
    UNIQUE (project, number)
  );
  CREATE VIRTUAL TABLE issue_search USING fts5(title, body, content='', contentless_delete=1, detail=none, tokenize='ascii');
  CREATE TRIGGER text_added AFTER INSERT ON issue_texts BEGIN
    INSERT INTO issue_search (rowid, title, body) VALUES (new.id, new.title, new.body);
  END;
  CREATE TRIGGER text_changed AFTER UPDATE ON issue_texts BEGIN
    UPDATE issue_search SET title = new.title, body = new.body WHERE rowid = new.id;
  END;
  CREATE TRIGGER text_removed AFTER DELETE ON issue_texts BEGIN
    DELETE FROM issue_search WHERE rowid = old.id;
  END;
  PRAGMA user_version = ${viewsVersion};`;

export function openSqliteViews(file: string): ViewDatabase {
  let connection: SqliteConnection | undefined;
  const open = (): SqliteConnection => (connection ??= openOrReplace(file));
  try {
    open();
  } catch (error) {
    // Anything else, such as a full disk, must not stop the queue, and is met again at the first use.
    if (error instanceof StoreRefused) throw error;
  }
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: async () => forKysely(open()) }) });
  return {
    kind: 'sqlite',
    db,
    close: async () => void connection?.close(),
    hasWords: (project, words) => sql<SqlBool>`number IN (
      SELECT text.number FROM issue_search CROSS JOIN issue_texts AS text ON text.id = issue_search.rowid
      WHERE issue_search MATCH ${words.map((word) => `"${word}"*`).join(' ')} AND text.project = ${project})`,
    rowsNumbered: (table, project, numbers) => sql`(
      SELECT issue.* FROM json_each(${JSON.stringify(numbers)}) wanted
      CROSS JOIN ${sql.table(table)} issue ON project = ${project} AND number = wanted.value)`,
    write: async (writes) => open().transaction(() => applyAll(open(), writes)),
    advance: async (move, writes) => open().transaction(() => advance(open(), move, writes)),
  };
}

function advance(connection: SqliteConnection, move: Advance, writes: Write[]): ProjectionPlace[] {
  const { project, projections, from, to } = move;
  const places = (): ProjectionPlace[] =>
    connection.all('SELECT projection, position, event_hash AS hash FROM view_positions WHERE project = ?', [project]);
  const unmoved = places().filter(
    ({ projection, position, hash }) =>
      projections.includes(projection) && position === from.position && hash === from.hash,
  );
  if (unmoved.length < projections.length) return places();
  const update = 'UPDATE view_positions SET position = ?, event_hash = ? WHERE project = ? AND projection = ?';
  for (const projection of projections) connection.run(update, [to.position, to.hash, project, projection]);
  applyAll(connection, writes);
  return places();
}

function forKysely(connection: SqliteConnection): SqliteDatabase {
  return {
    close: () => connection.close(),
    prepare: (text) => ({
      reader: connection.returnsRows(text),
      all: (parameters) => connection.all(text, parameters),
      run: (parameters) => connection.run(text, parameters),
      iterate: (parameters) => connection.iterate(text, parameters),
    }),
  };
}

function applyAll(connection: SqliteConnection, writes: Write[]): void {
  for (const write of writes) {
    if ('compile' in write) {
      const { sql: text, parameters } = write.compile();
      connection.run(text, parameters);
    } else if (write.rows[0]) {
      const insert = insertStatement(write, (columns) => `VALUES (${columns.map(() => '?').join()})`);
      for (const row of write.rows) connection.run(insert, Object.values(row));
    }
  }
}

/** Views hold nothing that the log does not, so a damaged file, or one of an older version, is made again. */
function openOrReplace(file: string): SqliteConnection {
  let db = new SqliteConnection(file);
  if (isOutdated(db, file)) {
    db.abandon();
    for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
    db = new SqliteConnection(file);
  }
  db.useWriteAheadLog('NORMAL');
  if (db.number('PRAGMA user_version') === 0) db.transaction(() => db.exec(schema));
  return db;
}

function isOutdated(db: SqliteConnection, file: string): boolean {
  try {
    const version = db.number('PRAGMA user_version');
    const tables = db.all<{ name: string }>('SELECT name FROM sqlite_schema').map(({ name }) => name);
    if (tables.length > 0 && !tables.includes('view_positions'))
      throw new StoreRefused(`${file} holds something other than views. Name another file with --read-store.`);
    if (version <= viewsVersion) return version > 0 && version < viewsVersion;
    throw new StoreRefused(
      `${file} has views format ${version}; this Dibs reads up to ${viewsVersion}. ` +
        'Upgrade Dibs, or delete that file, which is made again from the log.',
    );
  } catch (error) {
    const code = sqliteCodeOf(error);
    if (code === sqliteCodes.notADatabase || code === sqliteCodes.corrupt) return true;
    db.abandon();
    throw error;
  }
}
