import { Worker } from 'node:worker_threads';
import { StoreUnavailable } from '#store/port';

export interface Query {
  sql: string;
  parameters: readonly unknown[];
}

export type Reply = { rows: unknown[] } | { message: string; errcode: number | undefined };

/** Runs queries on a SQLite file, one after another, on a thread of its own. */
export class ReaderThread {
  hasEnded = false;
  private readonly worker: Worker;
  private readonly waiting: ((reply: Reply | Error) => void)[] = [];

  constructor(path: string) {
    let failure: Error = new StoreUnavailable('The views were closed during the query');
    this.worker = new Worker(new URL('./reader-thread-main.js', import.meta.url), { workerData: path })
      .on('message', (reply: Reply) => this.waiting.shift()!(reply))
      .on('error', (error: Error) => (failure = error))
      .on('exit', () => {
        this.hasEnded = true;
        for (const settle of this.waiting.splice(0)) settle(failure);
      });
  }

  /** Rejects with an error that has SQLite's code. */
  async all(query: Query): Promise<unknown[]> {
    const reply = await new Promise<Reply | Error>((settle) => {
      this.waiting.push(settle);
      this.worker.postMessage(query);
    });
    if ('rows' in reply) return reply.rows;
    throw reply instanceof Error ? reply : Object.assign(new Error(), reply);
  }

  /** After the queries that it has been given. Ending it inside the driver's native code would not be safe. */
  async end(): Promise<void> {
    if (this.hasEnded) return;
    this.worker.postMessage(null);
    await new Promise((resolve) => this.worker.once('exit', resolve));
  }
}
