import { isClaimLost } from '#agent/claims/lease-keeper';
import { jobLimits } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { shellWords } from '#workspace/shell-words';
import type { CommandRunner } from '../commands/command-runner.js';
import type { Agent } from '../commands/presets.js';
import { NoAccess } from '../org/role-token.js';
import { Hold, Interruption, type JobClaim, Question } from './claim.js';
import type { Delivered } from './deliver.js';
import type { Rounds } from './rounds.js';

/** A job that ends before its delivery. */
export interface Unfinished {
  commands: CommandRunner;
  claim: JobClaim;
  /** Absent until it has its worktree. */
  rounds: Rounds | undefined;
  /** Absent where the org chart names the worker, so that resuming needs no flag. */
  worker: Agent | undefined;
  /** The command that reopens the worker's conversation. */
  reopen: string | undefined;
  /** Whether the runner is stopping for a cause that this job need not be held for as well. */
  isStopping: (hold: Hold) => boolean;
}

const releaseRetryMs = 5000;
const linesShownOfHold = 12;

/** Saves the job's work, then holds its issue or gives it back. */
export async function settle(job: Unfinished, cause: unknown): Promise<Delivered> {
  const { commands, rounds } = job;
  try {
    if (isClaimLost(cause)) throw cause;
    const hold = cause instanceof Interruption ? undefined : holdFor(cause);
    // Only a worker's own edits are worth a commit. What a test left behind is not.
    const commit = commands.step === 'work' ? await rounds?.save().catch(() => undefined) : undefined;
    return hold && !job.isStopping(hold)
      ? await park(job, hold)
      : await release(job, commit ?? rounds?.saved, cause instanceof Interruption ? cause.message : '');
  } catch (last) {
    if (!isClaimLost(last)) throw last;
    return { outcome: 'lost', message: 'Its claim was lost, so its command was ended. The worktree stays.' };
  }
}

async function park({ commands, claim, rounds, worker, reopen }: Unfinished, hold: Hold): Promise<Delivered> {
  const { reason, message, evidence } = hold;
  const { client, held } = claim;
  const { identifier } = commands;
  const path = rounds?.place.path;
  const workerFlag = worker ? ` --worker ${worker.isPreset ? worker.name : 'CMD'}` : '';
  const facts = [
    path && `Worktree: ${path} (${rounds.place.branch})`,
    `Log: ${commands.transcript.path}`,
    reopen && `The worker's conversation: ${shellWords(['cd', path!])} && ${reopen}`,
    `Answer and resume: dibs run --issue ${identifier} --answer "..."${workerFlag}`,
  ].filter(Boolean);
  const outputEnd = evidence.trim().slice(-jobLimits.gateOutputCharacters);
  const details = `${facts.join('\n')}\n\n${outputEnd}`.trim();
  // Indented, so that Markdown leaves paths and output as they are.
  const indented = details.replace(/^/gm, '    ');
  if (hold instanceof Question) {
    await client.call('save_comment', { identifier, body: `The worker has a question.\n\n${indented}` });
    await client.call('ask_person', { ...held, question: hold.text });
  } else await client.call('park_job', { ...held, reason, note: `${message}\n\n${indented}` });
  const lastLines = outputEnd.match(/.+/g) ?? [];
  const shown = lastLines.slice(-linesShownOfHold).map((line) => `| ${line}`);
  return { outcome: 'held', reason, message: [message, ...shown, ...facts].join('\n  ') };
}

async function release(
  { commands, claim, rounds }: Unfinished,
  commit: string | undefined,
  why: string,
): Promise<Delivered> {
  const { step, round } = commands;
  const client = claim.client.with({ retryMs: releaseRetryMs });
  if (rounds && round > 0) {
    const earlier = (await client.call('get_issue', { identifier: commands.identifier })).checkpoint?.note ?? '';
    const kept = earlier.replace(/^The runner was stopped at .*\n*/, '');
    const note = `The runner was stopped at ${step}, in round ${round}. ${why && `${why} `}The work so far is on ${rounds.place.branch}.\n\n${kept}`;
    await client.call('checkpoint', { ...claim.held, note: note.trim(), commit });
  }
  await client.call('release_issue', claim.held);
  return { outcome: 'released', message: 'Its work so far is saved, and it is back in the queue.' };
}

/** Trouble that is this issue's alone becomes its hold. Anything else is thrown on, and stops the runner. */
function holdFor(cause: unknown): Hold {
  if (cause instanceof Hold) return cause;
  if (cause instanceof NoAccess) return new Hold('setup-failed', cause.message);
  if (!(cause instanceof Refusal)) throw cause;
  if (cause.code === 'NO_REVIEWER') return new Hold('no-reviewer', cause.message);
  if (cause.code === 'CONFLICT') return new Hold('git-failed', cause.message);
  if (cause.code === 'REVIEW_REQUIRED' || cause.code === 'VERIFY_REQUIRED')
    return new Hold('delivery-refused', cause.message);
  throw cause;
}
