import type { Settings } from '#contract/settings';
import type { IssueNode } from '../indexes/issue-node.js';
import type { Letter } from '../messages/events.js';
import type { Correction } from '../model/clock.js';
import type { Featured, Issue } from '../model/issue.js';
import type { Instant } from '../model/time.js';

/** All that the log says about one issue. The Issue goes in whole, so a new field of it needs nothing here. */
export interface IssueRecord {
  issue: Issue;
  blockers: string[] | undefined;
  looseLinks: IssueNode['looseLinks'];
}

/** A project's fold as plain data, which later events do not change. Whatever is derived is left out. */
export interface ProjectSnapshot extends Featured {
  settings: Settings;
  corrections: readonly Correction[];
  /** Lists, so that they can be stored a slice at a time. */
  lists: {
    issues: IssueRecord[];
    archive: ArchiveBlock[];
    sources: [source: string, identifier: string][];
    revisions: [stream: string, revision: number][];
    letters: Letter[];
    readMarks: [reader: string, position: number][];
  };
}

/** Closed issues, packed. No parent or blocker link leads out of a block. */
export interface ArchiveBlock {
  numbers: number[];
  latestDate: Instant;
  bytes: Uint8Array;
}

/** Turns records into few bytes and back. */
export interface Packer {
  pack(records: IssueRecord[]): Uint8Array;
  unpack(bytes: Uint8Array): IssueRecord[];
}

/** Which fold a stored snapshot is of: by that code, of that log, up to the event with that position and hash. */
export interface SnapshotLabel {
  format: string;
  log: string;
  position: number;
  hash: string;
}

export interface StoredSnapshot extends SnapshotLabel {
  /** Rejects if a part is missing. */
  parts(): AsyncIterable<Uint8Array>;
}

/** Anything in it may be deleted at any time. */
export interface SnapshotStore {
  newest(log: string, format: string): Promise<StoredSnapshot | undefined>;
  /** It counts only once all parts are stored, and then replaces the log's older ones. */
  save(label: SnapshotLabel, parts: AsyncIterable<Uint8Array>): Promise<void>;
  drop(log: string): Promise<void>;
}

export function recordOf({ issue, blockers, looseLinks }: IssueNode): IssueRecord {
  return {
    issue,
    blockers: blockers?.size ? [...blockers].map((blocker) => blocker.issue.identifier) : undefined,
    looseLinks: looseLinks?.size ? new Set(looseLinks) : undefined,
  };
}
