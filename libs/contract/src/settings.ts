export const deliveries = ['manual', 'land', 'pr'] as const;
export const schedules = ['oldest', 'throughput'] as const;

export interface Settings {
  /** How long a claim lasts without renewal. */
  leaseSeconds: number;
  /** How long a lapsed or sent-back issue is kept for the member who had it. */
  laneSeconds: number;
  /** How long work in the worktree of an unclaimed issue keeps that issue from every pull. */
  holdSeconds: number;
  /** A review that has waited this long is overdue. It is urgent from 90% of that time. */
  reviewDueSeconds: number;
  /** The proxy stops renewing a claim after this long with no call about it and no change in its worktree. */
  idleSeconds: number;
  /** How many claims one agent session may hold. */
  sessionClaimCap: number;
  /** This many lapses in a row park an issue. */
  maxReclaims: number;
  /** Who cannot review work: its `member`, or only its agent `session`. `auto` is `member` once two members can review. */
  reviewBy: 'auto' | 'member' | 'session';
  /** Fresh work pauses at this many ready reviews. */
  reviewLimit: number | null;
  /** An agent that files a look-alike of an open issue must confirm that it is different work. */
  duplicateCheck: boolean;
  /** Every issue needs a review before it is done. */
  requireReview: boolean;
  /** Work needs a passing check: its landing's or, with the delivery `manual`, a runner's. */
  requireVerify: boolean;
  /** A done issue keeps its files, its dependents and its parent waiting until its branch is reported merged. */
  waitForMerge: boolean;
  /** With `land` or `pr`, done means that the work is in the base. */
  delivery: (typeof deliveries)[number];
  /** With `person`, each merge waits for approval. That is the default with the delivery `pr`. */
  mergeApproval: 'auto' | 'person';
  /** Whether work enters the base as a merge commit or as one squashed commit. */
  mergeMethod: 'merge' | 'squash';
  /** Where people reach the Dash, for the links in notifications. Off is the gateway's own address. */
  dashUrl: string | null;
  /** The pause between two rounds with a forge. */
  forgePollSeconds: number;
  /** With `throughput`, what holds up the most work goes first, and files are shared rather than agents left idle. */
  schedule: (typeof schedules)[number];
  /** Paths that never overlap. A new list replaces the default. */
  overlapIgnore: string[];
  /** Text handed over with each claim. */
  rules: string;
}

const lockFiles = [
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'bun.lockb',
  'deno.lock',
  'Cargo.lock',
  'go.sum',
  'poetry.lock',
  'uv.lock',
  'Pipfile.lock',
  'Gemfile.lock',
  'composer.lock',
  'flake.lock',
];

export const defaultSettings: Settings = {
  leaseSeconds: 1800,
  laneSeconds: 604_800,
  holdSeconds: 3600,
  reviewDueSeconds: 86_400,
  idleSeconds: 14_400,
  sessionClaimCap: 7,
  maxReclaims: 5,
  reviewBy: 'auto',
  reviewLimit: null,
  duplicateCheck: true,
  requireReview: false,
  requireVerify: false,
  waitForMerge: false,
  delivery: 'manual',
  mergeApproval: 'auto',
  mergeMethod: 'merge',
  dashUrl: null,
  forgePollSeconds: 60,
  schedule: 'oldest',
  overlapIgnore: lockFiles.map((name) => `**/${name}`),
  rules: '',
};
