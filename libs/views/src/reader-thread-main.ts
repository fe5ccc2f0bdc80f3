import { parentPort, workerData } from 'node:worker_threads';
import { SqliteConnection } from '#store/sqlite/connection';
import type { Query, Reply } from './reader-thread.js';

const port = parentPort!;
const db = new SqliteConnection(workerData as string);
db.exec('PRAGMA query_only = ON');

function replyTo({ sql, parameters }: Query): Reply {
  try {
    return { rows: db.all(sql, parameters) };
  } catch (error) {
    const { message, errcode } = error as Error & { errcode?: number };
    return { message, errcode };
  }
}

port.on('message', (query: Query | null) => {
  if (query) return port.postMessage(replyTo(query));
  db.abandon();
  port.close();
});
