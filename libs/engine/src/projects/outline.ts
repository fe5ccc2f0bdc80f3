import { Readable } from 'node:stream';
import { membersWithLanes } from '#domain/claims/leases';
import type { BaseCounts } from '#domain/indexes/standing-counts';
import { isDoubted, type Jump, jumpsInDoubt, sizeOf } from '#domain/model/clock';
import type { Instant } from '#domain/model/time';
import type { Project } from '#domain/project/project';
import type { SnapshotStore } from '#domain/project/snapshot';
import type { Head } from '#store/port';
import { decode, encode, snapshotFormat } from '../snapshot-format.js';

/** All that a gateway must know of a project that it has not loaded. It holds for as long as the log has that head. */
export interface Outline {
  head: Head;
  /** The time of the last event. */
  committedAt: Instant;
  /** When the project must be loaded, though nobody calls. */
  dueAt: Instant;
  membersWithLanes: string[];
  counts: BaseCounts;
  lastJump: Jump | undefined;
  /** The clock jumped back lately. Whether it has returned while no gateway ran, only the loaded project can tell. */
  mayClockReturn: boolean;
}

/** Call it only when the project is committed. */
export function outlineOf(project: Project, head: Head, dueAt: Instant): Outline {
  const { corrections, committedAt, now } = project;
  return {
    head,
    committedAt,
    dueAt,
    membersWithLanes: membersWithLanes(project),
    counts: { ...project.indexes.counts },
    lastJump: corrections.at(-1),
    mayClockReturn: jumpsInDoubt(corrections, committedAt).some(
      (jump) => sizeOf(jump) < 0 && isDoubted(jump, now + sizeOf(jump)),
    ),
  };
}

/** They are kept as one snapshot under this name, which no log has. */
const name = 'outlines';

/** By prefix. They may be any gateway's, and of any age. */
export async function readOutlines(store: SnapshotStore | undefined): Promise<Map<string, Outline>> {
  const found = await store?.newest(name, snapshotFormat());
  for await (const part of found?.parts() ?? []) return decode(part) as Map<string, Outline>;
  return new Map();
}

export async function saveOutlines(store: SnapshotStore | undefined, outlines: Map<string, Outline>): Promise<void> {
  // A crash between these two steps costs the next start only time.
  await store?.drop(name);
  await store?.save({ log: name, format: snapshotFormat(), position: 1, hash: '' }, Readable.from([encode(outlines)]));
}
