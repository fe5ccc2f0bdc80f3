/** An open pull request as the forge shows it now. */
export interface Sighting {
  draft: boolean;
  headCommit: string;
  baseBranch: string;
  mergeability: 'clean' | 'conflicts' | 'unknown';
  /** Those of the last commit that was shipped. */
  checks: Check[];
  /** Oldest first. */
  reviews: Review[];
  /** What the base's protection asks for, as far as the forge tells. */
  rules: { approvals: number; checks: string[] };
  /** Whether checks report on the base or on other pull requests, which is a sign that they will on this one. */
  othersHaveChecks: boolean;
}

export interface Check {
  name: string;
  state: 'pending' | 'passed' | 'failed' | 'skipped';
  summary: string;
  url: string | null;
  /** Its end. */
  log?: string | null;
}

export interface Review {
  id: number;
  url: string;
  author: string;
  authorCanWrite: boolean;
  state: 'approved' | 'changes_requested' | 'commented' | 'dismissed';
  commit: string | null;
  body: string;
  comments: { path: string; line: number | null; body: string }[];
}

/** Each member's last approval or request for changes, unless it was dismissed. Outsiders count for nothing. */
export function standingReviews(reviews: Review[]): Review[] {
  const decisive = reviews.filter(({ authorCanWrite, state }) => authorCanWrite && state !== 'commented');
  const latest = new Map(decisive.map((review) => [review.author, review]));
  return [...latest.values()].filter(({ state }) => state !== 'dismissed');
}
