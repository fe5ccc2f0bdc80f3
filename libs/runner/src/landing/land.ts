import type { WaitReason } from '#contract/operations/delivery';
import type { HoldReason } from '#contract/operations/jobs';
import type { Settings } from '#contract/settings';
import { discardWarmWorktrees } from '#workspace/worktrees/warm';
import type { CommandRunner } from '../commands/command-runner.js';
import type { RunnerContext } from '../context.js';
import { MergeQueue, type Witness } from './merge-queue.js';
import type { Candidate, Evidence, Verdict } from './verdicts.js';

/** A verdict in a job's words. `waiting` is trouble that passes: the work goes on awaiting landing. */
export interface Landing extends Evidence {
  result: 'landed' | 'waiting' | HoldReason;
}

const holdReasons: Partial<Record<WaitReason, HoldReason>> = {
  'base-protected': 'delivery-refused',
  'command-missing': 'command-missing',
  'git-failed': 'git-failed',
};

export function inJobsWords(verdict: Verdict): Landing {
  if (verdict.result === 'waiting') return { ...verdict, result: holdReasons[verdict.reason] ?? 'waiting' };
  return { ...verdict, result: verdict.result === 'merged' ? 'landed' : verdict.result };
}

/**
 * Lands the work of a job that keeps its claim meanwhile, as it does where delivery is manual. It is a merge queue of
 * one. `confirm` rejects if the commit is no longer meant to land.
 */
export async function land(
  context: RunnerContext,
  commands: CommandRunner,
  work: Candidate,
  confirm: () => Promise<void>,
  mergeMethod: Settings['mergeMethod'] = 'merge',
): Promise<Landing> {
  const queue = new MergeQueue<Candidate>(context);
  const witness: Witness<Candidate> = {
    settings: { delivery: 'manual', mergeMethod },
    signal: commands.signal,
    commandsFor: () => commands,
    // The job records its own gate.
    testing: () => Promise.resolve(),
    failed: () => Promise.resolve(),
    passed: () => confirm().then(() => true),
  };
  try {
    for (;;) {
      await confirm();
      const ruling = await queue.step([work], witness);
      if (ruling) return inJobsWords(ruling.verdict);
    }
  } finally {
    await discardWarmWorktrees(context.repository);
  }
}
