import { z } from 'zod';
import { claimToken, commit, identifier, labels, listOf, note, seenRevision, time } from '../fields.js';
import { limits } from '../limits.js';
import { command, query } from '../operation.js';
import type {
  ClaimSummary,
  Counts,
  Cuttable,
  EmptyPull,
  Grant,
  Holder,
  LandingStatus,
  IssueSummary,
  Plan,
  Pulled,
  UsageRow,
  Wave,
  WhoAmI,
  WorktreesNoted,
} from '../results.js';
import { type WaitingFor, workKinds } from '../vocabulary.js';

const token = claimToken.optional().describe('From the grant');

const pullFilter = {
  labels: labels.optional().describe('Only issues with all of these labels'),
  kind: z.enum(workKinds).default('any').describe('Fresh work, reviews, or both'),
  allLanes: z.boolean().default(false).describe('Also issues assigned to other members'),
};

const worktreeReport = z.strictObject({
  identifier,
  dirty: z.boolean(),
  lastCommitAt: time.optional().describe("Of the branch's own newest commit"),
  lastChangeAt: time.optional(),
  changedFiles: listOf(z.string().max(4096), limits.changedFiles).optional(),
  merged: z.boolean().optional(),
  commit: commit.optional().describe('What merged is about'),
});

export const claimOperations = {
  whoami: query<WhoAmI>()({
    description: 'Your member, project and agent session, and the issues this session holds.',
    input: {},
    access: 'reader',
    project: 'optional',
    tool: true,
  }),
  next_issue: command<Pulled | EmptyPull>()({
    description:
      'Start here. Claims the most urgent unblocked issue for you alone. Read its rules, feedback and checkpoint before ' +
      'editing; checkpoint as you go; finish with save_issue or release_issue. With issue null, reason says why.',
    input: {
      ...pullFilter,
      waitSeconds: z.number().min(0).max(limits.waitSeconds).default(0).describe('Wait this long for work'),
    },
    access: 'worker',
    tool: true,
  }),
  next_batch: command<Wave>()({
    description:
      'For orchestrators: the next n issues that can be worked on side by side. A peek, unless claim is true: ' +
      'then each has its own claimToken, which every call about it needs.',
    input: {
      n: z.int().min(1).max(limits.waveSize).default(5),
      claim: z.boolean().default(false),
      ...pullFilter,
    },
    access: 'worker',
    tool: true,
  }),
  wait_for_work: query<{ isOffered: boolean }>()({
    description: 'Waits until next_issue would give you something, and claims nothing.',
    input: { ...pullFilter, waitSeconds: z.number().min(0).max(limits.waitSeconds).default(0) },
    access: 'worker',
  }),
  claim_issue: command<Grant & { rules: string; rebound: boolean }>()({
    description:
      'Claims one named issue; prefer next_issue. With its claimToken, moves your claim to this session, with a new token.',
    input: {
      identifier,
      claimToken: claimToken.optional(),
      allowOverlap: z.boolean().default(false).describe('Claim even if work in flight touches the same files'),
      seenRevision,
    },
    access: 'worker',
    tool: true,
  }),
  heartbeat: command<Cuttable & { claims: ClaimSummary[] }>()({
    description: "Renews a lease; without an identifier, all of this session's. Call it before claimExpiresAt.",
    input: { identifier: identifier.optional(), claimToken: token },
    access: 'worker',
    tool: true,
  }),
  checkpoint: command<{ claimExpiresAt: string }>()({
    description:
      'Saves your progress and renews the lease. If you stop, the next agent gets this note: say what is done, ' +
      'what is left and what you learned.',
    input: { identifier, note, commit: commit.optional(), claimToken: token },
    access: 'worker',
    tool: true,
  }),
  release_issue: command<Cuttable & { issue: IssueSummary }>()({
    description: 'Gives an unfinished issue back to the queue. The note becomes its checkpoint.',
    input: {
      identifier,
      note: note.optional(),
      claimToken: token,
      force: z.boolean().default(false).describe("Person keys only: end someone else's claim"),
      seenRevision,
    },
    access: 'worker',
    tool: true,
  }),
  check_claim: query<{ identifier: string; state: 'held' | 'unclaimed'; youHold: boolean; holder: Holder | null }>()({
    description: 'Whether an issue is held, by whom, and whether by you. Renews nothing.',
    input: { identifier },
    access: 'reader',
    tool: true,
  }),
  queue_status: query<
    Cuttable & {
      counts: Counts;
      waitingFor: Record<WaitingFor, number>;
      landing: LandingStatus;
      claims: ClaimSummary[];
      nextCursor: string | null;
    }
  >()({
    description: 'How many open issues are ready, claimed or waiting, and who holds what.',
    input: { cursor: z.string().max(20).optional() },
    access: 'reader',
    tool: true,
  }),
  report_worktrees: command<WorktreesNoted>()({
    description: 'Reports local worktrees, so that colliding edits are noticed. `dibs mcp` does this for you.',
    input: { worktrees: listOf(worktreeReport, 500).default([]), checkout: z.string().max(100).optional() },
    access: 'worker',
    tool: true,
  }),
  plan: query<Cuttable & Plan>()({
    description: 'The coming waves, the critical path, and how many agents the backlog can keep busy.',
    input: { agents: z.int().min(1).max(10_000).optional() },
    access: 'reader',
  }),
  usage: query<{ usage: UsageRow[] }>()({
    description: 'Claims, completions and lapses per member and runtime.',
    input: { since: time.optional() },
    access: 'reader',
  }),
};
