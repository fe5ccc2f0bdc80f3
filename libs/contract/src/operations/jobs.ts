import { z } from 'zod';
import { claimToken, commit, identifier, name, note, seenRevision, textOfCharacters, time } from '../fields.js';
import { command, query } from '../operation.js';
import type { SpendingReport } from '../spending.js';

/** The steps of a job that leave a record. */
const gateNames = ['setup', 'work', 'verify', 'review', 'deliver', 'land'] as const;
export type GateName = (typeof gateNames)[number];

const gateOutcomes = ['passed', 'failed', 'skipped'] as const;
export type GateOutcome = (typeof gateOutcomes)[number];

export const holdReasons = [
  'no-worktree',
  'setup-failed',
  'command-missing',
  'timed-out',
  'output-flood',
  'worker-failed',
  'off-branch',
  'no-change',
  'verify-failed',
  'review-findings',
  'review-unreadable',
  'no-reviewer',
  'merge-conflict',
  'landing-failed',
  'delivery-refused',
  'git-failed',
  'stopped',
  'work-left-behind',
  'foreign-work',
  'base-failing',
  'question',
  'no-status',
] as const;
export type HoldReason = (typeof holdReasons)[number];

const jobStates = ['running', 'queued', 'in-review', 'awaiting-landing', 'held', 'closed'] as const;
export type JobState = (typeof jobStates)[number];

export const jobLimits = {
  /** How often a gate sends the work back before it holds the issue, unless the run says otherwise. */
  fixRounds: 3,
  gateOutputCharacters: 2000,
  liveOutputCharacters: 8000,
  noteCharacters: 4000,
  waitingNotes: 20,
  pageSize: 50,
  tokensOfOneRun: 100_000_000_000,
  usdOfOneRun: 1_000_000,
} as const;

export interface GateSummary {
  gate: GateName;
  outcome: GateOutcome;
  round: number;
  commit: string | null;
  exitCode: number | null;
  at: string;
}

export interface JobSummary {
  identifier: string;
  title: string;
  branch: string;
  /** The branch that it is to land on, without a remote's name. Null where no runner has said. */
  base: string | null;
  state: JobState;
  /** The worker's preset or program, without its arguments. */
  worker: string;
  machine: string | null;
  startedAt: string;
  holdReason: HoldReason | null;
  /** The commit that awaits landing. */
  commit: string | null;
  stopRequested: boolean;
  /** Its issue's. */
  revision: number;
  /** The newest result of each gate, oldest first. */
  gates: GateSummary[];
}

export interface LiveOutput {
  step: GateName;
  round: number;
  output: string;
  at: string;
}

export interface SteeringNote {
  position: number;
  by: string;
  note: string;
}

export interface JobDetail extends JobSummary {
  /** The latest results, oldest first. */
  results: (GateSummary & { output: string })[];
  /** Notes that no round has had yet. */
  notes: SteeringNote[];
  /** Whether another member must accept the work before it lands. */
  needsReview: boolean;
}

const holder = { identifier, claimToken: claimToken.optional() };
const round = z.int().min(0).max(1_000_000).default(0);

export const jobOperations = {
  start_job: command<{ job: JobSummary }>()({
    description: 'Runner keys only. Says that a claimed issue is now worked on by `dibs run`.',
    input: {
      ...holder,
      worker: name,
      base: z
        .string()
        .min(1)
        .max(1000)
        .optional()
        .describe("The branch to land on, without a remote's name. Default: that of the job so far."),
    },
    access: 'worker',
  }),
  record_gate: command<{ job: JobSummary }>()({
    description:
      "Runner keys only. Records a gate's result for an issue that the caller holds, or that awaits landing.",
    input: {
      ...holder,
      gate: z.enum(gateNames),
      outcome: z.enum(gateOutcomes),
      round,
      commit: commit.optional(),
      exitCode: z.int().optional(),
      output: textOfCharacters(jobLimits.liveOutputCharacters).default('').describe('Only its end is kept'),
      notesUpTo: z.int().min(0).optional().describe('The position of the last steering note that the round was given'),
    },
    access: 'worker',
  }),
  record_usage: command<{ identifier: string }>()({
    description: 'Runner keys only. Records one run of a worker or a reviewer. Leave out what it did not report.',
    input: {
      identifier,
      step: z.enum(['work', 'review']),
      round,
      runtime: name.describe('The preset or program'),
      tokens: z.int().min(0).max(jobLimits.tokensOfOneRun).optional().describe('Input, cached or not, and output'),
      costUsd: z.number().min(0).max(jobLimits.usdOfOneRun).optional(),
    },
    access: 'worker',
  }),
  park_job: command<{ job: JobSummary }>()({
    description: 'Runner keys only. Ends the claim, and parks the issue as awaiting landing or with a named hold.',
    input: { ...holder, reason: z.enum(['awaiting-landing', ...holdReasons]), note, commit: commit.optional() },
    access: 'worker',
  }),
  return_job: command<{ job: JobSummary }>()({
    description:
      'Runner keys only. Sends an issue that could not land back for a fix round, or holds it once those are used up.',
    input: { identifier, commit, reason: z.enum(['merge-conflict', 'landing-failed']), note },
    access: 'worker',
  }),
  report_job: command<{
    stopRequested: boolean;
    /** The position of the last waiting note that is to interrupt the worker. */
    interruptingNote: number | null;
  }>()({
    description: "Runner keys only. Shows the end of a job's output, which is not stored, and asks whether to stop.",
    input: {
      ...holder,
      step: z.enum(gateNames),
      round,
      output: textOfCharacters(jobLimits.liveOutputCharacters).default(''),
    },
    access: 'worker',
  }),
  list_jobs: query<{ jobs: JobSummary[]; nextCursor: string | null }>()({
    description: 'The open issues that a runner has worked on, by number.',
    input: { state: z.enum(jobStates).exclude(['closed']).optional(), cursor: z.string().max(20).optional() },
    access: 'reader',
  }),
  get_job: query<{ job: JobDetail | null }>()({
    description: "An issue's latest gate results, and its waiting steering notes.",
    input: { identifier },
    access: 'reader',
  }),
  get_job_output: query<{ live: LiveOutput | null }>()({
    description: "The end of a running job's output, if its runner has reported to this gateway.",
    input: { identifier },
    access: 'reader',
  }),
  spending: query<SpendingReport>()({
    description: "The rounds, tokens and cost of runners' workers and reviewers, by issue, member and runtime.",
    input: { since: time.optional(), identifier: identifier.optional() },
    access: 'reader',
  }),
  stop_job: command<{ job: JobSummary }>()({
    description: 'Asks the runner to end a running job, and to hold its issue.',
    input: { identifier, seenRevision },
    access: 'person',
  }),
  steer_job: command<{ job: JobSummary }>()({
    description: "Leaves a note for a job's next round. With resume, also puts a held issue back in the queue.",
    input: {
      identifier,
      note: textOfCharacters(jobLimits.noteCharacters).optional(),
      resume: z.boolean().default(false),
      interrupt: z.boolean().default(false).describe('Stop the worker now, keep its work, and go on with the note'),
      seenRevision,
    },
    access: 'person',
  }),
};
