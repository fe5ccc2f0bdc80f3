import type { ReturnReason, WaitReason } from '#contract/operations/delivery';
import type { Base } from '#workspace/repository/base';
import { isPassingTrouble } from '#workspace/repository/push';

/** A commit that is to land for an issue. */
export interface Candidate {
  identifier: string;
  title: string;
  branch: string;
  commit: string;
  /** Where it was handed over. */
  machine?: string | null;
  /** False for the work of an agent or a person. */
  hasJob?: boolean;
}

export interface Evidence {
  message: string;
  output: string;
  /** The merge that was checked, and the exit code of the check. */
  commit?: string;
  exitCode?: number;
}

/** What the merge queue has found. `merged` was in the base already. A wait is not the work's fault. */
export type Verdict = Evidence &
  ({ result: 'landed' | 'merged' | ReturnReason } | { result: 'waiting'; reason: WaitReason });

/** One verdict, for all of these. */
export interface Ruling<Work> {
  works: Work[];
  verdict: Verdict;
  /** Absent where it could not be fetched. */
  base?: Base;
}

export function waiting(reason: WaitReason, message: string, output = ''): Verdict {
  return { result: 'waiting', reason, message, output };
}

export function gitFailure(message: string, output: string): Verdict {
  return waiting(isPassingTrouble(`${message} ${output}`) ? 'remote-away' : 'git-failed', message, output);
}

export const triedAgain = 'It is tried again by dibs land, or a runner with --land.';
