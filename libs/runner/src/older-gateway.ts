import { randomUUID } from 'node:crypto';
import { type ClientOptions, DibsClient } from '#contract/client';
import type { Input, OperationName, Result } from '#contract/operations';
import { landingLimits, type QueuedLanding } from '#contract/operations/delivery';
import type { HoldReason, JobSummary } from '#contract/operations/jobs';
import { defaultSettings } from '#contract/settings';
import { withLock } from './machine/lock.js';

// A gateway of release 0.1.0 refuses the operations and arguments that came later. This file alone knows which they are.

type Send = DibsClient['call'];
type Translations = {
  [Name in OperationName]?: (input: Input<Name>, send: Send, signal?: AbortSignal) => Promise<object>;
};

/** The hold's note still says what happened. */
const nearestReasons: Partial<Record<string, HoldReason>> = {
  'work-left-behind': 'git-failed',
  'foreign-work': 'git-failed',
  'base-failing': 'verify-failed',
  'no-status': 'worker-failed',
};

export async function isOlderGateway(client: DibsClient): Promise<boolean> {
  return !('delivery' in (await client.call('get_settings', {})).settings);
}

/** A client through which today's runner works with such a gateway. `landingLock` stands in for the landing lease. */
export function forOlderGateway(client: DibsClient, landingLock: string): DibsClient {
  return new TranslatingClient(client.options, { ...jobCalls, ...landingCalls(landingLock) });
}

class TranslatingClient extends DibsClient {
  constructor(
    options: ClientOptions,
    private readonly translations: Translations,
  ) {
    super(options);
  }

  override with(changes: Partial<ClientOptions>): DibsClient {
    return new TranslatingClient({ ...this.options, ...changes }, this.translations);
  }

  override call<Name extends OperationName>(
    name: Name,
    input: Input<Name>,
    signal?: AbortSignal,
  ): Promise<Result<Name>> {
    const send: Send = (operation, sent) => super.call(operation, sent, signal);
    return this.translations[name]?.(input, send, signal) ?? send(name, input);
  }
}

const jobCalls: Translations = {
  start_job: ({ base, ...input }, send) => send('start_job', input),
  report_worktrees: ({ worktrees = [] }, send) =>
    send('report_worktrees', { worktrees: worktrees.map(({ commit, ...worktree }) => worktree) }),
  save_issue: ({ noChange, ...input }, send) => send('save_issue', input),
  park_job: (input, send) => send('park_job', { ...input, reason: nearestReasons[input.reason] ?? input.reason }),
  ask_person: ({ identifier, claimToken, question }, send) =>
    send('park_job', { identifier, claimToken, reason: 'stopped', note: `The worker asks: ${question}` }),
  wait_for_work: async () => ({ isOffered: false }),
  record_usage: async ({ identifier }) => ({ identifier }),
  get_settings: async (input, send) => ({
    settings: { ...defaultSettings, ...(await send('get_settings', input)).settings },
  }),
  get_issue: async (input, send) =>
    Object.assign({ feedback: [], ancestors: [], children: [], memories: [] }, await send('get_issue', input)),
};

/** Landers on this machine take turns. Those on others are kept apart by git, which refuses a stale push. */
function landingCalls(lock: string): Translations {
  const unlocks = new Map<string, () => void>();
  return {
    list_landings: async (_, send) => {
      const { settings } = await send('get_settings', {});
      const landings = (await jobsAwaitingLanding(send)).map(landingOf);
      return { landings, lander: null, settings: { ...defaultSettings, ...settings }, nextCursor: null };
    },
    wait_for_landings: async () => ({ mark: '' }),
    start_landing: (_, __, signal) =>
      new Promise((resolve, reject) => {
        const landingToken = randomUUID();
        const hold = (unlock: () => void): void => {
          unlocks.set(landingToken, unlock);
          resolve({ landingToken, leaseSeconds: landingLimits.leaseSeconds });
        };
        withLock(lock, () => new Promise<void>(hold), signal).catch(reject);
      }),
    // A lock does not run out.
    renew_landing: async () => ({}),
    end_landing: async ({ landingToken }) => {
      unlocks.get(landingToken)?.();
      unlocks.delete(landingToken);
      return {};
    },
    record_landing: async ({ issues }, send) => {
      const waiting = new Map((await jobsAwaitingLanding(send)).map(({ identifier, commit }) => [identifier, commit]));
      const gone = issues.filter(({ identifier, commit }) => waiting.get(identifier) !== commit);
      return { movedOn: gone.map(({ identifier }) => identifier) };
    },
  };
}

async function jobsAwaitingLanding(send: Send): Promise<JobSummary[]> {
  const jobs: JobSummary[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page: Result<'list_jobs'> = await send('list_jobs', { state: 'awaiting-landing', cursor });
    jobs.push(...page.jobs);
    cursor = page.nextCursor;
  }
  return jobs;
}

function landingOf({ identifier, title, branch, commit, machine, startedAt }: JobSummary): QueuedLanding {
  const job = { identifier, title, branch, commit: commit!, machine, since: startedAt, hasJob: true };
  const unknown = { repository: null, base: null, authors: [], returns: 0, lastAttempt: null, passedMerge: null };
  return { ...job, ...unknown, needsApproval: false };
}
