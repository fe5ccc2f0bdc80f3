import { z } from 'zod';
import { commit, identifier, listOf, untilFault } from '../fields.js';
import { command, query } from '../operation.js';
import type { IssueMention, LanderInfo } from '../results.js';
import type { Settings } from '../settings.js';
import type { QueuedLanding } from './delivery.js';

const KiB = 1024;

export const diffLimits = {
  /** Of a diff's files as JSON, and of one file's lines. */
  bytes: 512 * KiB,
  fileBytes: 128 * KiB,
  files: 500,
  changedLinesInFile: 4000,
  /** A larger file is not compared. */
  sourceBytes: 2 * KiB * KiB,
  /** How many issues of a project have their latest diff kept. */
  kept: 500,
} as const;

const count = z.int().min(0);
const path = z.string().max(20_000);
const mode = z.string().regex(/^[0-7]{6}$/);
const encoding = z.enum(['UTF-8', 'UTF-16', 'Latin-1']);

const hunk = z.strictObject({
  oldStart: count,
  newStart: count,
  lines: untilFault(z.string().regex(/^[ +\-\\]/)).describe('As in a unified diff, each without its line feed'),
});

const side = z.strictObject({ path, mode, encoding: encoding.optional() });

const file = z
  .strictObject({
    before: side.optional().describe('Absent for a new file'),
    after: side.optional().describe('Absent for a deleted file'),
    hunks: untilFault(hunk).default([]),
    omitted: z.enum(['binary', 'too-large', 'no-room']).optional().describe('Why its lines are left out'),
  })
  .refine(({ before, after }) => before ?? after, 'has neither "before" nor "after"; send one or both');

export type DiffHunk = z.output<typeof hunk>;
export type DiffFile = z.output<typeof file>;
export type TextEncoding = z.output<typeof encoding>;

/** What a commit changes since it left the base. */
export interface Diff {
  commit: string;
  base: string;
  /** Where it left the base. */
  forkCommit: string;
  files: DiffFile[];
  /** How many further files are not even named. */
  moreFiles: number;
}

/** The gateway has no repository, so a diff is only as true as whoever supplied it. */
export interface SuppliedDiff extends Diff {
  by: string;
  machine: string | null;
  at: string;
  /** When the work that it shows was handed over. */
  handedOverAt: string;
  /** Something in it had the shape of a secret. */
  isMasked: boolean;
}

/** Work that waits for a review or a landing. */
export interface OpenHandover {
  /** Null where the author named none. */
  commit: string | null;
  authors: string[];
  at: string;
  /** `approval` is a landing that a person has yet to approve. */
  awaits: 'review' | 'approval' | 'landing';
  /** Whether the caller counts as its author. */
  isOwn: boolean;
  /** False for work in review that the caller must leave to someone else. */
  mayAccept: boolean;
  /** The issue's, for `seenRevision`. */
  revision: number;
}

export interface ExplainedLanding extends QueuedLanding {
  /** Why it has not landed yet, where there is more to say than that it waits its turn. */
  why: string | null;
  isStuck: boolean;
}

/** Work that has left the merge queue or a review. */
export interface Departure {
  /** As it is now. */
  issue: IssueMention;
  position: number;
  at: string;
  by: string;
  commit: string | null;
}

export interface LandingView {
  settings: Pick<Settings, 'delivery' | 'mergeApproval'>;
  landers: LanderInfo[];
  /** The first of those that wait, in dispatch order. */
  queue: ExplainedLanding[];
  waiting: number;
  /** The latest of each, newest first. */
  returned: (Departure & { reason: string; evidence: string })[];
  landed: (Departure & { verified: boolean })[];
}

export const reviewOperations = {
  get_handover: query<{ handover: OpenHandover | null }>()({
    description: "An issue's work that waits for a review or a landing, if any does.",
    input: { identifier },
    access: 'reader',
  }),
  upload_diff: command<{ isKept: boolean }>()({
    description:
      "Its author only. Keeps the diff of the commit that is handed over, outside the log. A handover's first diff " +
      'stands, and a later one is not kept.',
    input: {
      identifier,
      commit: commit.describe('As it was handed over'),
      base: z.string().max(300).describe('The branch that it is compared with'),
      forkCommit: z
        .string()
        .regex(/^[0-9a-f]{7,64}$/)
        .describe('Where it left that branch'),
      files: listOf(file, diffLimits.files).default([]),
      moreFiles: count.default(0).describe('How many further files are not listed'),
    },
    access: 'worker',
  }),
  get_diff: query<{ diff: SuppliedDiff | null }>()({
    description: 'The latest diff that was uploaded for an issue. With `commit`, only one of that commit.',
    input: { identifier, commit: commit.optional() },
    access: 'reader',
  }),
  dash_landing: query<LandingView>()({
    description: 'The merge queue with its landers, and what has lately come back or landed.',
    input: {},
    access: 'reader',
  }),
};
