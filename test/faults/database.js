import { runSql, startPostgres } from '../support/postgres-cluster.js';

// A schema that comes before pg_catalog gives the database a clock that can be set.
const settableClock = `
  CREATE SCHEMA faults;
  CREATE TABLE faults.switches AS SELECT 0::bigint AS skew_ms, false AS skips_flush;
  CREATE SEQUENCE faults.clock_readings;
  CREATE FUNCTION faults.clock_timestamp() RETURNS timestamptz LANGUAGE plpgsql AS $$ BEGIN
    PERFORM nextval('faults.clock_readings');
    RETURN pg_catalog.clock_timestamp() + (SELECT skew_ms FROM faults.switches) * interval '1 millisecond';
  END $$;
  ALTER ROLE dibs SET search_path = public, faults, pg_catalog`;

// An append turns scans off. A plan that still needs one would look costly, and be compiled at every commit.
const skippableFlush = `
  CREATE FUNCTION faults.skip_flush() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = on AS $$ BEGIN
    PERFORM set_config('synchronous_commit', 'off', true) FROM faults.switches WHERE skips_flush;
    RETURN NULL;
  END $$;
  CREATE TRIGGER skip_flush AFTER INSERT ON dibs_events EXECUTE FUNCTION faults.skip_flush();
  CREATE TRIGGER skip_flush AFTER INSERT OR UPDATE ON dibs_records EXECUTE FUNCTION faults.skip_flush()`;

/** A throwaway PostgreSQL whose clock can jump, and which can lose its last commits. */
export class Database {
  skewMs = 0;

  constructor(log) {
    this.log = log;
  }

  async start() {
    // Dibs must ask for each flush that it needs. Writing a page out would flush the WAL too, so few are written.
    this.cluster = await startPostgres({
      synchronous_commit: 'off',
      shared_buffers: '256MB',
      bgwriter_lru_maxpages: 0,
    });
    this.url = await this.cluster.createDatabase();
    await this.change(settableClock);
  }

  /** Call it once a gateway has made its tables. */
  async prepareToForget() {
    await this.change(skippableFlush);
  }

  async setSkew(skewMs) {
    const [{ is_called: isRead }] = await runSql(this.url, 'SELECT is_called FROM faults.clock_readings');
    if (!isRead) throw new Error('Dibs does not read the clock that this run can set.');
    await this.change(`UPDATE faults.switches SET skew_ms = ${skewMs}`);
    this.skewMs = skewMs;
  }

  /** From now on, commits are acknowledged but stay in the server's memory. Resolves to the last durable position. */
  async stopFlushing() {
    const durableUpTo = await this.head();
    await this.change('UPDATE faults.switches SET skips_flush = true');
    const walWriter = async () =>
      (await runSql(this.url, "SELECT pid, wait_event FROM pg_stat_activity WHERE backend_type = 'walwriter'"))[0];
    this.walWriterPid = (await walWriter()).pid;
    for (;;) {
      process.kill(this.walWriterPid, 'SIGSTOP');
      // Anywhere else it may hold a lock that every connection needs.
      if ((await walWriter()).wait_event === 'WalWriterMain') return durableUpTo;
      process.kill(this.walWriterPid, 'SIGCONT');
      await walWriter();
    }
  }

  /** Ends `stopFlushing` with a crash. */
  async forget() {
    process.kill(this.walWriterPid, 'SIGKILL');
    await this.cluster.restart();
    await this.change('UPDATE faults.switches SET skips_flush = false');
  }

  async head() {
    const sql = 'SELECT max(position)::int AS head FROM dibs_events WHERE log = $1';
    return (await runSql(this.url, sql, [this.log]))[0].head;
  }

  rowsAfter(position, limit = null) {
    const sql =
      'SELECT position::int, hash, json FROM dibs_events WHERE log = $1 AND position > $2 ORDER BY 1 LIMIT $3';
    return runSql(this.url, sql, [this.log, position, limit]);
  }

  change(sql) {
    return runSql(this.url, `SET synchronous_commit = on; ${sql}`);
  }
}
