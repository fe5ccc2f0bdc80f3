import type { Instant } from '#domain/model/time';
import type { RecordStore } from '#store/port';
import { FencedRecord } from '../records.js';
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

export type StoredCursor = FencedRecord<Cursor>;

export const readCursor = (records: RecordStore, reactorName: string): Promise<StoredCursor> =>
  FencedRecord.read(records, cursorKey(reactorName));
