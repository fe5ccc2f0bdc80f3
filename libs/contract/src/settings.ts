export const deliveries = ['manual', 'land', 'pr'] as const;
export const schedules = ['oldest', 'throughput'] as const;

export interface Settings {
  leaseSeconds: number;
  laneSeconds: number;
  holdSeconds: number;
  reviewDueSeconds: number;
  /** The proxy stops renewing a claim after this long with no call about it and no change in its worktree. */
  idleSeconds: number;
  sessionClaimCap: number;
  maxReclaims: number;
  reviewBy: 'auto' | 'member' | 'session';
  /** Fresh work pauses at this many ready reviews. Null is off. */
  reviewLimit: number | null;
  duplicateCheck: boolean;
  requireReview: boolean;
  /** `review` and `done` need a runner's passing check of the commit that is handed over. */
  requireVerify: boolean;
  waitForMerge: boolean;
  /** With `land` or `pr`, done means that the work is in the base. */
  delivery: (typeof deliveries)[number];
  mergeApproval: 'auto' | 'person';
  mergeMethod: 'merge' | 'squash';
  /** Where people reach the Dash, for the links in notifications. Null is the gateway's own address. */
  dashUrl: string | null;
  /** The pause between two rounds with a forge. */
  forgePollSeconds: number;
  /** With `throughput`, what holds up the most work goes first, and files are shared rather than agents left idle. */
  schedule: (typeof schedules)[number];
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
