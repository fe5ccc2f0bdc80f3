/** What a pull request waits for in the usual course of things. */
type Progress = 'author' | 'lander' | 'forge' | 'conflict' | 'checks' | 'review' | 'approval' | 'merge';

/** Trouble that is unlikely to end until a person acts. */
const troubles = ['no-forge', 'head-moved', 'no-checks', 'unmended', 'refused'] as const;
export type PullRequestTrouble = (typeof troubles)[number];

export type PullRequestWait = Progress | PullRequestTrouble;

export function isTrouble(wait: PullRequestWait | null): wait is PullRequestTrouble {
  return troubles.includes(wait as PullRequestTrouble);
}

/** An issue's latest pull request, or the one that a lander has asked for. */
export interface PullRequestInfo {
  /** Null until the forge has opened it. */
  number: number | null;
  url: string | null;
  /** `left` was still open when its issue was closed in another way. */
  state: 'open' | 'merged' | 'closed' | 'left';
  /** Null once it is no longer open. */
  waitsFor: PullRequestWait | null;
  /** One or two sentences on how it stands, with the next step. */
  message: string;
}
