import type { Instant } from '#domain/model/time';
import type { RecordStore } from '#store/port';
import type { Failure } from './failure.js';

/** All that is stored about a reactor. */
export interface Cursor {
  /** Every event up to here is dealt with. */
  position: number;
  /** The end of a batch that was begun, so that a repeat is the same batch. */
  batchEnd?: number;
  lease?: { holder: string; until: Instant };
  failure?: Failure;
}

export const cursorKey = (reactorName: string): string => `reactor-${reactorName}`;

/** A cursor as it was read. The record's version is the fence: once anyone else has written, no change is stored. */
export class StoredCursor {
  private writing = Promise.resolve(true);

  private constructor(
    private readonly records: RecordStore,
    private readonly key: string,
    private version: number,
    public value: Cursor | undefined,
  ) {}

  static async read(records: RecordStore, reactorName: string): Promise<StoredCursor> {
    const key = cursorKey(reactorName);
    const { version, value } = await records.read(key);
    return new StoredCursor(records, key, version, value === null ? undefined : (JSON.parse(value) as Cursor));
  }

  /** Writes take turns, and after one that failed, all fail. */
  write(value: Cursor): Promise<boolean> {
    this.value = value;
    return (this.writing = this.writing.then(
      (isOurs) => isOurs && this.records.write(this.key, this.version++, JSON.stringify(value)),
    ));
  }
}
