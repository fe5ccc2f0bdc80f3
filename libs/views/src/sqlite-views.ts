import {
  type DatabaseConnection,
  type Dialect,
  DummyDriver,
  Kysely,
  sql,
  type SqlBool,
  type SqliteDatabase,
  SqliteDialect,
} from 'kysely';
import type { SqliteConnection } from '#store/sqlite/connection';
import {
  type Advance,
  insertStatement,
  type ProjectionPlace,
  type Tables,
  type ViewDatabase,
  type Write,
} from './database.js';
import { ViewsFile } from './views-file.js';

export function openSqliteViews(path: string): ViewDatabase {
  const file = new ViewsFile(path);
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: async () => forKysely(file) }) });
  return {
    kind: 'sqlite',
    db,
    scans: new Kysely<Tables>({ dialect: scanning(file) }),
    close: () => file.close(),
    file,
    hasWords: (project, words) => sql<SqlBool>`number IN (
      SELECT text.number FROM issue_search CROSS JOIN issue_texts AS text ON text.id = issue_search.rowid
      WHERE issue_search MATCH ${words.map((word) => `"${word}"*`).join(' ')} AND text.project = ${project})`,
    rowsNumbered: (table, project, numbers) => sql`(
      SELECT issue.* FROM json_each(${JSON.stringify(numbers)}) wanted
      CROSS JOIN ${sql.table(table)} issue ON project = ${project} AND number = wanted.value)`,
    write: async (writes) => file.use((connection) => connection.transaction(() => applyAll(connection, writes))),
    advance: async (move, writes) =>
      file.use((connection) => connection.transaction(() => advance(connection, move, writes))),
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

function forKysely(file: ViewsFile): SqliteDatabase {
  return {
    close: () => void file.close(),
    prepare: (text) => ({
      reader: file.use((connection) => connection.returnsRows(text)),
      all: (parameters) => file.use((connection) => connection.all(text, parameters)),
      run: (parameters) => file.use((connection) => connection.run(text, parameters)),
      iterate: (parameters) => file.use((connection) => connection.all(text, parameters)).values(),
    }),
  };
}

function scanning(file: ViewsFile): Dialect {
  const connection: Pick<DatabaseConnection, 'executeQuery'> = {
    executeQuery: async ({ sql, parameters }) => ({ rows: (await file.scan({ sql, parameters })) as never[] }),
  };
  const driver = Object.assign(new DummyDriver(), { acquireConnection: async () => connection });
  return Object.assign(new SqliteDialect({ database: forKysely(file) }), { createDriver: () => driver });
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
