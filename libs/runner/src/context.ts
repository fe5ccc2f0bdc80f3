import type { OrgSettings } from '#agent/home/org-settings';
import type { DibsClient } from '#contract/client';
import type { WaitReason } from '#contract/operations/delivery';
import type { HoldReason } from '#contract/operations/jobs';
import type { PullRequestInfo } from '#contract/pull-requests';
import { type Base, fetchRemote, findBase } from '#workspace/repository/base';
import type { FetchOptions } from '#workspace/repository/fetch';
import type { Repository } from '#workspace/repository/repository';
import { withIssueBase } from '#workspace/worktrees/issue-record';
import { noteJobBase } from '#workspace/worktrees/job-base';
import type { Agent } from './commands/presets.js';

/** Every command here comes from the user's flags or local settings. */
export interface GateOptions {
  setup?: string;
  verify?: string;
  reviewer?: Agent;
  delivery: 'park' | 'pull-request' | 'land';
  /** It lands because the project delivers, and so stops if that is turned off. */
  endsWithDelivery?: boolean;
  /** Whether finished work is pushed to its own branch, without a pull request. */
  pushesBranches?: boolean;
  /** How often each gate may send the work back. */
  fixRounds?: number;
  /** `--sandbox` or `--no-sandbox`. Without either, the settings and each issue's earlier jobs decide. */
  sandbox?: boolean;
  /** For each run of a command. */
  timeoutSeconds: number;
  maxOutputBytes: number;
}

/** One repository and its project, as a runner on this machine sees them. */
export interface RunnerContext {
  /** With a runner key. */
  client: DibsClient;
  repository: Repository;
  /** Private to the user. It holds this repository's logs and scratch folders. */
  folder: string;
  options: GateOptions;
  /** This machine's workers and roles, where jobs go by the org chart. */
  org?: OrgSettings;
  /** Tells the user something. */
  say: (text: string) => void;
}

/** What became of an issue. */
export interface Outcome {
  identifier: string;
  outcome:
    'landed' | 'merged' | 'closed' | 'awaiting-landing' | 'in-review' | 'returned' | 'held' | 'released' | 'lost';
  reason?: HoldReason | WaitReason;
  message: string;
  pullRequest?: PullRequestInfo;
}

/** Nobody waits at a terminal for a runner, so it gives a slow remote more time. */
export function patience(signal?: AbortSignal): FetchOptions {
  return { timeoutMs: 60_000, signal };
}

/** The base as the remote has it now. With `offline`, which says why, it is the base as last fetched. */
export async function currentBase(
  { repository }: RunnerContext,
  signal: AbortSignal,
): Promise<Base & { offline?: string }> {
  const offline = await fetchRemote(repository, patience(signal));
  signal.throwIfAborted();
  return { ...(await findBase(repository)), offline };
}

/** With the base that the issue's work began on, in any clone, unless this command moves the issue to another. */
export async function contextFor(
  context: RunnerContext,
  job: { identifier: string; base?: string | null },
  signal: AbortSignal,
): Promise<RunnerContext> {
  await noteJobBase(context.repository, job, patience(signal));
  return { ...context, repository: withIssueBase(context.repository, job.identifier) };
}
