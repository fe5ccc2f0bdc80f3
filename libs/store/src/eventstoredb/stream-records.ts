import type { RecordStore, VersionedRecord } from '../port.js';
import { fieldsOf, noteOf } from './records.js';
import type { Streams } from './streams.js';

const streamOf = (key: string): string => `dibs-record-${key}`;

/**
 * A record is a stream that keeps only its last event, and its version is that stream's length. The PostgreSQL database
 * beside this store would be simpler, but it holds only what may be deleted, so nobody backs it up.
 */
export class StreamRecords implements RecordStore {
  constructor(private readonly streams: Streams) {}

  async read(key: string): Promise<VersionedRecord> {
    const last = await this.streams.last(streamOf(key));
    return { version: last?.number ?? 0, value: (fieldsOf(last?.data).value as string | null | undefined) ?? null };
  }

  async write(key: string, expectedVersion: number, value: string | null): Promise<boolean> {
    const stream = streamOf(key);
    if (expectedVersion === 0) await this.streams.append(`$$${stream}`, 'any', [noteOf('$metadata', { $maxCount: 1 })]);
    return this.streams.append(stream, expectedVersion, [noteOf('RecordWritten', { value })]);
  }
}
