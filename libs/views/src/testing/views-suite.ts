import { join } from 'node:path';
import { afterEach, describe } from '@jest/globals';
import { describeWithPostgres } from '../../../../test/support/postgres.js';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { chained } from '../../../domain/src/audit/testing/logs.js';
import { openViewDatabase } from '../open-views.js';
import { SqlViews } from '../sql-views.js';

const opened: SqlViews[] = [];
afterEach(() => Promise.all(opened.splice(0).map((views) => views.close())));

/** Views of a TestQueue's log. `catchUp` follows it to its end. */
export async function viewsOf(queue, url: string) {
  let stored = [];
  let otherLog;
  const links = () => otherLog ?? (stored.length === queue.log.length ? stored : (stored = chained(queue.log)));
  const store = {
    read: async (_, after, limit) => links().slice(after, after + Math.min(limit, queue.pageSize ?? limit)),
    readAt: async (_, positions) => positions.flatMap((position) => links()[position - 1] ?? []),
  };
  const views = new SqlViews(await openViewDatabase(url), store, () => {});
  opened.push(views);
  return Object.assign(views, {
    replaceLog: (log) => (otherLog = chained(log)),
    catchUp: () => views.reach('ACME', queue.log.length),
  });
}

/** `newUrl` resolves to the URL of an empty database. */
export function describeOnEachDatabase(name: string, suite: (newUrl) => void) {
  describe(`${name}, on SQLite`, () => suite(async () => `sqlite:${join(scratchFolder(), 'views.db')}`));
  describeWithPostgres(`${name}, on PostgreSQL`, (cluster) => suite(() => cluster.createDatabase()));
}
