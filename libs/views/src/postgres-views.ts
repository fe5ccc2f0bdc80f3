import { randomUUID } from 'node:crypto';
import { type DatabaseConnection, type Dialect, type Driver, Kysely, sql, type SqlBool } from 'kysely';
import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from 'kysely';
import { defaultPatienceMs, PostgresDatabase } from '#store/postgres/database';
import { literal, rowsLiteral } from '#store/postgres/literals';
import { migrate } from '#store/postgres/migrate';
import { insertStatement, type ProjectionPlace, type Tables, type ViewDatabase, type Write } from './database.js';
import { viewSchemaSteps } from './postgres-schema.js';

/** The slowest rate at which a large write, which may index every word in it, still counts as under way. */
const minWriteBytesPerMs = 200;
/** Emptying the views of a large project takes a while. */
const bulkPatienceMs = 120_000;

/**
 * Every transaction is sent as one message, so the server never waits for a gateway while it holds a lock, and a
 * gateway that freezes holds nobody up.
 */
export async function openPostgresViews(url: string): Promise<ViewDatabase> {
  const database = await PostgresDatabase.open(url, (opened) => migrate(opened, 'views', viewSchemaSteps), 5);
  const db = new Kysely<Tables>({ dialect: dialectOf(database) });
  return {
    kind: 'postgres',
    close: () => database.close(),
    db,
    scans: db,
    hasWords: (project, words) => sql<SqlBool>`number IN (
      SELECT number FROM issue_texts
      WHERE project = ${project} AND words @@ ${words.map((word) => `'${word}':*`).join(' & ')}::tsquery)`,
    rowsNumbered: (table, project, numbers) => sql`(
      SELECT issue.* FROM unnest(${`{${numbers.join()}}`}::bigint[]) wanted,
      LATERAL (SELECT * FROM ${sql.table(table)} WHERE project = ${project} AND number = wanted LIMIT 1) issue)`,
    write: async (writes) => void (await database.query(statementsOf(writes), undefined, bulkPatienceMs)),
    advance: async ({ project, projections, from, to }, writes) => {
      const name = literal(project);
      const quote = `$q${randomUUID().replaceAll('-', '')}$`;
      const moving = `project = ${name} AND projection IN (${projections.map(literal).join()})`;
      // A page that a crash loses is followed again, so it need not wait for the disk. Old statistics, as during an
      // import, must not turn each write into a scan.
      const text = `SET LOCAL synchronous_commit = off; SET LOCAL enable_seqscan = off;
        DO ${quote} BEGIN
          IF ${projections.length} = (SELECT count(*) FROM (
            SELECT FROM view_positions
            WHERE ${moving} AND position = ${literal(from.position)} AND event_hash = ${literal(from.hash)}
            ORDER BY projection FOR UPDATE
          ) unmoved) THEN
            UPDATE view_positions SET position = ${literal(to.position)}, event_hash = ${literal(to.hash)}
            WHERE ${moving};
            ${statementsOf(writes)}
          END IF;
        END ${quote};
        SELECT projection, position, event_hash AS hash FROM view_positions WHERE project = ${name}`;
      const patienceMs = defaultPatienceMs + Math.floor(text.length / minWriteBytesPerMs);
      return database.query<ProjectionPlace>(text, undefined, patienceMs);
    },
  };
}

function statementsOf(writes: Write[]): string {
  const statementOf = (write: Write): string => {
    if ('compile' in write) return `${write.compile().sql};`;
    if (write.rows.length === 0) return '';
    return `${insertStatement(write, (columns) => `SELECT ${columns.join()} FROM ${rowsLiteral(write.into, write.rows)}`)};`;
  };
  return writes.map(statementOf).join('\n');
}

class LiteralCompiler extends PostgresQueryCompiler {
  protected override appendValue(value: unknown): void {
    this.append(literal(value));
  }
}

/** Kysely on top of PostgresDatabase, whose calls fail quickly in an outage. */
function dialectOf(database: PostgresDatabase): Dialect {
  const unsupported = (): never => {
    throw new Error('The views take single statements. Send a transaction with `write`.');
  };
  const connection: DatabaseConnection = {
    executeQuery: async (query) => ({ rows: await database.query(query.sql) }),
    streamQuery: unsupported,
  };
  const driver: Driver = {
    init: async () => {},
    acquireConnection: async () => connection,
    releaseConnection: async () => {},
    beginTransaction: unsupported,
    commitTransaction: unsupported,
    rollbackTransaction: unsupported,
    destroy: () => database.close(),
  };
  return {
    createDriver: () => driver,
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new LiteralCompiler(),
    createIntrospector: (db) => new PostgresIntrospector(db),
  };
}
