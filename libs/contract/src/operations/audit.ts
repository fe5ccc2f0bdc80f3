import { z } from 'zod';
import { cursor, identifier, listOf, name, time } from '../fields.js';
import { limits } from '../limits.js';
import { command, query } from '../operation.js';
import type { Actor } from '../results.js';

export interface AuditEvent {
  position: number;
  at: string;
  type: string;
  actor: Actor;
  /** The issue that it is about, if any. */
  identifier: string | null;
  stream: string;
  revision: number;
  data: Record<string, unknown>;
}

/** The last event of a log: `directory`, or one such as `project-ACME`. An empty log has position 0 and no hash. */
export interface LogHead {
  log: string;
  position: number;
  hash: string;
}

export interface AuditProblem {
  check: 'chain' | 'invariant' | 'views' | 'expected' | 'file';
  /** Null where no one log, or no one event, is to blame. */
  log: string | null;
  position: number | null;
  message: string;
}

export interface Verification {
  ok: boolean;
  /** How far each log's chain holds. */
  heads: LogHead[];
  /** A log's first bad position, for each check that it fails. */
  problems: AuditProblem[];
}

export interface Progress {
  done: number;
  total: number;
}

/** The stays in one status that ended in a period. */
export interface Stays {
  count: number;
  meanSeconds: number | null;
}

export interface Activity {
  /** Issues that were filed here, and not imported. */
  created: number;
  imported: number;
  /** Changes to `done`. An issue that was imported as done is not one. */
  completed: number;
  lapses: number;
  /** From `todo` to a claim, the wait for blockers included. */
  inQueue: Stays;
  /** In `doing`, however that ended. */
  inWork: Stays;
  /** In `review`, the wait for a reviewer included. */
  inReview: Stays;
}

export const logName = z.string().regex(/^(directory|project-[A-Z][A-Z0-9]{1,9})$/, 'is not a log; see export_heads');
export const notedHeadPattern = /^(?:([\w-]{1,30}):(\d{1,15}):)?([0-9a-f]{64})$/;

export const logFilter = {
  log: z.enum(['project', 'directory']).default('project'),
  actor: z.string().max(300).optional().describe('A member, a key id or an agent session; "dibs" for lapses'),
  type: name.optional().describe('An event type, such as IssueClaimed'),
  identifier: identifier.optional(),
  since: time.optional(),
  until: time.optional(),
};

export const auditOperations = {
  audit_log: query<{ log: string; events: AuditEvent[]; nextCursor: string | null }>()({
    description: "A project's events or, for owners and auditors, those about members, keys and projects.",
    input: {
      ...logFilter,
      order: z.enum(['newest', 'oldest']).default('newest'),
      limit: z.int().min(1).max(limits.pageSize).default(50),
      cursor: cursor.optional(),
    },
    access: 'personReader',
    project: 'optional',
  }),
  audit_verify: query<({ finished: true } & Verification) | { finished: false; run: string; progress: Progress }>()({
    description:
      "Replays the named project's log, or else every log, and checks the hash chain, the queue's invariants and the " +
      'views. While `finished` is false, call it again with the same arguments and `run`.',
    input: {
      expect: listOf(z.string().regex(notedHeadPattern, 'is not a head; write LOG:POSITION:HASH, or the hash'), 1000)
        .default([])
        .describe('Heads noted earlier, which the logs must still hold'),
      run: name.optional(),
      waitSeconds: z.number().min(0).max(limits.waitSeconds).default(20),
    },
    access: 'personReader',
    project: 'optional',
  }),
  activity_stats: query<{ interval: 'day' | 'hour'; periods: ({ start: string } & Activity)[]; totals: Activity }>()({
    description: 'What happened in each day or hour of a range, oldest first, the quiet ones included.',
    input: {
      interval: z.enum(['day', 'hour']).default('day'),
      since: time.optional().describe('By default, the range is 30 days or 24 hours'),
      until: time.optional(),
      utcOffsetMinutes: z.int().min(-840).max(840).multipleOf(15).default(0).describe('Where days start; 60 is UTC+1'),
      starts: listOf(time, 1000)
        .optional()
        .describe('In place of since, until and the offset: where each period starts, for days that differ in length'),
    },
    access: 'reader',
  }),
  clock_status: query<{ now: string; lastJump: { from: string; to: string } | null }>()({
    description: "The server's time, and the last jump of its clock that it has corrected for.",
    input: {},
    access: 'reader',
    project: 'optional',
  }),
  export_heads: query<{ heads: LogHead[] }>()({
    description: 'For owners and auditors: a consistent end for every log, up to which to export it.',
    input: {},
    access: 'personReader',
    project: 'none',
  }),
  export_events: query<{ events: { json: string; hash: string }[] }>()({
    description: 'For owners and auditors: the next events of a log as they are stored, with the hashes of keys.',
    input: { log: logName, after: z.int().min(0) },
    access: 'personReader',
    project: 'none',
  }),
  rebuild_views: command<{ finished: boolean; progress: Progress }>()({
    description:
      'Empties the SQL views and the snapshots, and makes the views again from the logs. While `finished` is ' +
      'false, call it again with `resume`.',
    input: { resume: z.boolean().default(false), waitSeconds: z.number().min(0).max(limits.waitSeconds).default(20) },
    access: 'owner',
    project: 'none',
  }),
};
