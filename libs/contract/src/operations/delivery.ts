import { z } from 'zod';
import { claimToken, commit, identifier, listOf, note, textOfCharacters } from '../fields.js';
import { limits } from '../limits.js';
import { command, query } from '../operation.js';
import type { PullRequestInfo } from '../pull-requests.js';
import type { ErrorBody } from '../refusal.js';
import type { IssueSummary, LanderInfo, LandingStatus } from '../results.js';
import type { Settings } from '../settings.js';
import type { Status, WaitingFor } from '../vocabulary.js';
import { type HoldReason, jobLimits } from './jobs.js';

export const landingLimits = {
  batchSize: 64,
  /** The next failure parks the issue. */
  returns: 3,
  /** A project's shorter lease holds for landers too. */
  leaseSeconds: 90,
  messageCharacters: 500,
  pageSize: 200,
} as const;

/** `flaky` passed at its second try. `waiting` is trouble that is not the work's, so it goes on awaiting landing. */
const landingOutcomes = ['passed', 'flaky', 'failed', 'waiting'] as const;
export type LandingOutcome = (typeof landingOutcomes)[number];

const waitReasons = [
  'remote-away',
  'commit-unreachable',
  'base-failing',
  'base-busy',
  'base-protected',
  'no-tests',
  'command-missing',
  'git-failed',
] as const;
export type WaitReason = (typeof waitReasons)[number];

/** What only the author can mend. */
const returnReasons = [
  'merge-conflict',
  'landing-failed',
  'foreign-work',
  'work-left-behind',
] as const satisfies HoldReason[];
export type ReturnReason = (typeof returnReasons)[number];

export interface LandingAttempt {
  outcome: LandingOutcome;
  reason?: WaitReason;
  message: string;
  batchSize: number;
  at: string;
}

/** An issue in the merge queue. */
export interface QueuedLanding {
  identifier: string;
  title: string;
  branch: string;
  repository: string | null;
  /** To be shown before it lands: it seems to be meant for another repository than the caller's. */
  warning?: string;
  /** What its author handed over. Nothing else lands. */
  commit: string;
  /** The members whose work it is. */
  authors: string[];
  machine: string | null;
  /** The branch that its job is to land on. Null where it has no job, or no runner has said. */
  base: string | null;
  hasJob: boolean;
  since: string;
  returns: number;
  needsApproval: boolean;
  lastAttempt: LandingAttempt | null;
  /** The last merge of it that passed. A lander may have died after it pushed that. */
  passedMerge: string | null;
  /** Where delivery is `pr`: whether a lander has pushed the commit, so that the rest is up to the gateway. */
  isShipped?: boolean;
  /** The commit that a lander last pushed for it. */
  lastShipped?: string;
  pullRequest?: PullRequestInfo;
}

export type Finished = { identifier: string } & ({ status: Status; waitingFor: WaitingFor | null } | ErrorBody);

const landingToken = claimToken.describe('From start_landing');
const batch = listOf(z.strictObject({ identifier, commit }), landingLimits.batchSize).min(1);

export const deliveryOperations = {
  finish_batch: command<{ issues: Finished[]; next?: string }>()({
    description: 'Finishes several claimed issues as save_issue would. Each gets its status, or its own error.',
    input: {
      issues: listOf(
        z.strictObject({
          identifier,
          claimToken,
          status: z.enum(['done', 'review']).default('done'),
          note: note.optional(),
          handoff: note.optional(),
          commit: commit.optional(),
          noChange: z.boolean().optional(),
        }),
        limits.waveSize,
      ).min(1),
    },
    access: 'worker',
    tool: true,
  }),
  approve: command<{ issue: IssueSummary }>()({
    description: "Approves an outsider's text, or the landing of a commit where mergeApproval leaves that to a person.",
    input: {
      identifier,
      commit: commit.optional().describe('The commit that you were shown'),
      textHash: textOfCharacters(64).optional().describe('That of the text that you were shown, from get_waiting_text'),
      decline: z.boolean().optional().describe("Drop the outsider's edit, and keep the text that the issue has"),
    },
    access: 'person',
  }),
  list_landings: query<
    LandingStatus & {
      landings: QueuedLanding[];
      settings: Pick<Settings, 'delivery' | 'mergeMethod' | 'requireVerify'>;
      nextCursor: string | null;
    }
  >()({
    description: 'The issues that await landing, in dispatch order, and the lander that is at work.',
    input: { cursor: z.string().max(20).optional() },
    access: 'reader',
  }),
  wait_for_landings: query<{ mark: string }>()({
    description: 'Waits until what awaits landing, or the lander at work, has changed.',
    input: {
      mark: z.string().max(200).optional().describe('From the last answer. Without one, the call does not wait'),
      waitSeconds: z.number().min(0).max(limits.waitSeconds).default(0),
    },
    access: 'worker',
  }),
  start_landing: command<{ landingToken: string | null; leaseSeconds: number; lander: LanderInfo }>()({
    description:
      "Runner and person keys only. Takes the repository's landing lease. The token is null if another lander has it.",
    input: { landingToken: claimToken.optional().describe('That of a lander that has died, to take over at once') },
    access: 'worker',
  }),
  renew_landing: command<{ expiresAt: string }>()({
    description:
      'Renews the landing lease. Like each call with its token, it gets CLAIM_LOST once another lander has it.',
    input: {
      landingToken,
      testing: listOf(identifier, landingLimits.batchSize).optional().describe('The batch now under test'),
    },
    access: 'worker',
  }),
  end_landing: command<Record<never, never>>()({
    description: 'Gives up the landing lease.',
    input: { landingToken },
    access: 'worker',
  }),
  record_landing: command<{ movedOn: string[] }>()({
    description:
      'Records an attempt to land a batch, and renews the lease. `movedOn` names the issues that no longer await the ' +
      'landing of that commit. A pass is recorded only if there is none, and only then may the base advance.',
    input: {
      landingToken,
      issues: batch,
      outcome: z.enum(landingOutcomes),
      reason: z.enum(waitReasons).optional().describe('Needed with the outcome waiting'),
      message: textOfCharacters(landingLimits.messageCharacters)
        .default('')
        .describe('For people: cause and next step'),
      mergeCommit: commit.optional().describe('What was tested. Needed for a pass'),
      exitCode: z.int().optional().describe('Of the test command, if one ran'),
      output: textOfCharacters(jobLimits.liveOutputCharacters).optional().describe('Only its end is kept'),
    },
    access: 'worker',
  }),
  return_landing: command<{ outcome: 'returned' | 'parked' | 'moved-on' }>()({
    description: 'Returns work that cannot land to its author, with the evidence. After three returns it is parked.',
    input: { landingToken, identifier, commit, reason: z.enum(returnReasons), note },
    access: 'worker',
  }),
  confirm_landing: command<{ landed: string[]; movedOn: string[] }>()({
    description: 'Runner and person keys only. Closes issues whose commits are in the base, whoever merged them.',
    input: {
      issues: batch,
      mergeCommit: commit.optional().describe('The merge that a lander advanced the base to'),
    },
    access: 'worker',
  }),
};
