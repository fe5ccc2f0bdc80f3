import { z } from 'zod';
import { cursor } from '../fields.js';
import { query } from '../operation.js';
import type { Actor, IssueMention } from '../results.js';
import type { KeyKind, Status } from '../vocabulary.js';
import { logFilter } from './audit.js';

/** Who did something, with what the logs know about them. */
export interface Doer extends Actor {
  keyKind: KeyKind | null;
  /** As its session stated it in a claim. */
  runtime: string | null;
}

/** One field of an edit, in words. Of a long text, only the part that differs. */
export interface Change {
  field: string;
  /** Null where it is not known. */
  before: string | null;
  after: string;
}

export interface LogEntry {
  position: number;
  revision: number;
  at: string;
  type: string;
  identifier: string | null;
  by: Doer;
  sentence: string;
  /** Where it moved its issue. */
  status: Status | null;
  changes: Change[];
  /** Set where it is the last of several heartbeats in a row, and stands for them all. */
  heartbeats: { count: number; since: string } | null;
}

export interface Claimant {
  member: string;
  session: string;
  runtime: string | null;
}

export interface Lapse {
  position: number;
  at: string;
  issue: IssueMention;
  agent: Claimant;
  /** The issue's next claim. */
  takeover: (Claimant & { at: string }) | null;
}

export const dashLogOperations = {
  dash_log: query<{ entries: LogEntry[]; nextCursor: string | null }>()({
    description: 'The events of audit_log as sentences, newest first, with what edits changed and heartbeats folded.',
    input: { ...logFilter, limit: z.int().min(1).max(100).default(50), cursor: cursor.optional() },
    access: 'personReader',
    project: 'optional',
  }),
  dash_lapses: query<{ lapses: Lapse[]; hasMore: boolean }>()({
    description: 'The latest lapses of the last 24 hours, and who took each issue over.',
    input: {},
    access: 'reader',
  }),
};
