/**
 * One repository on a forge. Every method ends within a bounded time, and fails with a `ForgeFault`.
 * A write is sent once: after an `outage` it may or may not have happened, so look before repeating it.
 */
export interface Forge extends ForgeIssues, ForgePulls {
  /** One request. Fails with `moved` if the repository was renamed or transferred. */
  repository(): Promise<ForgeRepository>;
  /** The login under which this credential's writes appear. */
  whoAmI(): Promise<string>;
  /** Whether a login may push to the repository. Remembered for a minute, so ask freely. */
  canWrite(login: string): Promise<boolean>;
}

export interface ForgeIssues {
  /**
   * Issues and their comments that are new or changed since `cursor`, or all of them for null. Two requests if nothing changed.
   * No change is missed, but one may be told twice, and the caller's own writes are told too. Deletions are not told.
   */
  changes(cursor: string | null): Promise<ForgeChanges>;
  /**
   * One request for one page, from 1, of the open issues' numbers, newest first. An issue that is missing from all pages
   * may only have slipped between two, so ask `issue` about it.
   */
  openIssues(page: number): Promise<{ numbers: number[]; last: boolean }>;
  /**
   * Fails with `gone` if the issue was deleted or the number is a pull request's, and with `moved` if it was transferred.
   * If the whole repository is gone or renamed, it fails with `forbidden`, so that nobody takes that for the issue's end.
   */
  issue(number: number): Promise<ForgeIssue>;
  /** Who is behind the issue's present state. Costs two requests or more. */
  actors(number: number): Promise<IssueActors>;
  /** Costs up to three requests, which are needless where `mayHaveLinks` is false. */
  links(number: number): Promise<IssueLinks>;
  /** Labels that the repository lacks are made. */
  createIssue(issue: { title: string; body: string; labels?: string[] }): Promise<ForgeIssue>;
  /** Changes only what is named. Closing and reopening are edits of `state`. */
  editIssue(number: number, edit: IssueEdit): Promise<ForgeIssue>;
  /** All comments of an issue or of a pull request, oldest first. */
  comments(number: number): Promise<ForgeComment[]>;
  /** Comments on an issue or on a pull request. */
  createComment(number: number, body: string): Promise<ForgeComment>;
  editComment(id: number, body: string): Promise<ForgeComment>;
}

export interface ForgePulls {
  /**
   * The open pull request from this repository's branch, or else its newest closed or merged one. Never a fork's.
   * On Gitea, a closed one is found only among the 50 that changed last.
   */
  findPull(headBranch: string): Promise<ForgePull | null>;
  pull(number: number): Promise<ForgePull>;
  /** Opens a draft. Fails with `invalid` if the branch has an open pull request already. */
  openPull(pull: { headBranch: string; baseBranch: string; title: string; body: string }): Promise<ForgePull>;
  /** A draft stays a draft. */
  editPull(number: number, edit: { title?: string; body?: string; state?: 'open' | 'closed' }): Promise<ForgePull>;
  /** Does nothing to a pull request that is no draft. */
  markReady(number: number): Promise<void>;
  /** The latest result of each check run and status. Empty if none has reported. */
  checks(commit: string): Promise<ForgeCheck[]>;
  /** The end of a check's log, or null where the forge has none. */
  logTail(check: ForgeCheck, maxCharacters: number): Promise<string | null>;
  /** Submitted reviews, oldest first. */
  reviews(number: number): Promise<ForgeReview[]>;
  /** What a protected branch asks of a merge, as far as the credential may read it. The forge enforces the rest. */
  branchRules(branch: string): Promise<BranchRules>;
  /** Merges only if the head is still `headCommit`. Fails with `head-moved` or `not-mergeable`. */
  merge(number: number, merge: Merge): Promise<{ mergeCommit: string }>;
}

export type ForgeKind = 'github' | 'gitea';

/** A GitHub App, whose installation tokens are made and renewed as needed. */
export interface GitHubApp {
  appId: string;
  privateKey: string;
  /** Looked up from the repository if absent. */
  installationId?: number;
}

export interface ForgeConnection {
  kind: ForgeKind;
  /** The forge's address as a browser shows it, or its API's. Gitea needs one; GitHub's default is github.com. */
  url?: string;
  /** `OWNER/REPO`. */
  repository: string;
  credential: { token: string } | { app: GitHubApp };
}

export interface ForgeOptions {
  /** Ends every request and wait, with an `outage`. */
  signal?: AbortSignal;
  /** For one request with its answer. Default 20 seconds. */
  timeoutMs?: number;
  /** Sends every request. It is never asked to follow a redirect. */
  fetch?: typeof fetch;
  /** Default true: writes to GitHub are one to three seconds apart, as it asks. */
  paceWrites?: boolean;
  /** The wait before a failed read is tried once more. Default one second. */
  retryDelayMs?: number;
}

export type MergeMethod = 'merge' | 'squash' | 'rebase';

export interface Merge {
  headCommit: string;
  method: MergeMethod;
  /** Of the commit that the forge makes. */
  title?: string;
  message?: string;
}

export interface BranchRules {
  /** Names of checks. On Gitea they are glob patterns. */
  requiredChecks: string[];
  /** Zero also where GitHub shows the number only to administrators. */
  requiredApprovals: number;
}

export interface ForgeRepository {
  /** `OWNER/REPO`, as the forge spells it. */
  fullName: string;
  url: string;
  cloneUrl: string;
  defaultBranch: string;
  private: boolean;
  archived: boolean;
  hasIssues: boolean;
  /** Whether the credential's account may push. Null where the forge does not say, as for an App. */
  canPush: boolean | null;
  /** Those that the repository allows, in the order merge, squash, rebase. */
  mergeMethods: MergeMethod[];
}

export interface ForgeChanges {
  issues: ForgeIssue[];
  /** Comments on issues, never on pull requests. A comment is never told ahead of its issue. */
  comments: ForgeComment[];
  /** Store it once the changes are applied. It is opaque, and holds no credential. */
  cursor: string;
  /** True if the call stopped at its bound of a few hundred items. Call again with the new cursor. */
  more: boolean;
}

export type CloseReason = 'completed' | 'not_planned' | 'duplicate';

/** Times are ISO 8601 in UTC, and exact to the second. The login is `ghost` for a deleted account, and for an unknown author. */
export interface ForgeIssue {
  /** Unique on the whole forge. */
  id: number;
  number: number;
  url: string;
  title: string;
  body: string;
  labels: string[];
  state: 'open' | 'closed';
  /** Null while open, and always on Gitea. */
  closeReason: CloseReason | null;
  author: string;
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
  commentCount: number;
  /** False if the issue surely has no blocker, parent or sub-issue. */
  mayHaveLinks: boolean;
}

/** Null also where the forge does not say. */
export interface IssueActors {
  /** Null while open. */
  closedBy: string | null;
  /** Null unless it is open and was closed before. */
  reopenedBy: string | null;
}

/** Numbers in this repository; links to other repositories are left out. Gitea has blockers only. */
export interface IssueLinks {
  blockedBy: number[];
  parent: number | null;
  subIssues: number[];
}

export interface IssueEdit {
  title?: string;
  body?: string;
  /** Labels are added and removed one by one, so that somebody else's change to them is kept. */
  addLabels?: string[];
  removeLabels?: string[];
  state?: 'open' | 'closed';
  closeReason?: 'completed' | 'not_planned';
}

export interface ForgeComment {
  id: number;
  /** The number of its issue or pull request. */
  issue: number;
  url: string;
  body: string;
  author: string;
  createdAt: string;
  updatedAt: string;
}

export interface ForgePull {
  number: number;
  url: string;
  /** Without the `WIP:` that marks a draft on Gitea. */
  title: string;
  body: string;
  author: string;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  headBranch: string;
  /** May lag a moment behind a push. Of a merged pull request, it is the commit that was merged. */
  headCommit: string;
  baseBranch: string;
  /**
   * Only about conflicts, not about checks or reviews. `unknown` while GitHub computes it, and for a draft on Gitea.
   * Gitea also says `conflicts` for the moment in which it recomputes, so confirm with git or in a later round.
   */
  mergeability: 'clean' | 'conflicts' | 'unknown';
  mergeCommit: string | null;
  mergedBy: string | null;
}

export interface ForgeCheck {
  name: string;
  /** A neutral or skipped check is `skipped`. A canceled or timed-out one has `failed`. */
  state: 'pending' | 'passed' | 'failed' | 'skipped';
  /** What the check itself reported, if anything. */
  summary: string;
  url: string | null;
  /** What `logTail` needs to find the log. */
  logId: string | null;
}

export interface ForgeReview {
  id: number;
  url: string;
  author: string;
  authorCanWrite: boolean;
  state: 'approved' | 'changes_requested' | 'commented' | 'dismissed';
  /** The commit that was reviewed. */
  commit: string | null;
  body: string;
  submittedAt: string;
  /** `line` is null for a comment on a whole file. */
  comments: { path: string; line: number | null; body: string }[];
}

export type FaultKind =
  /** Ask again at `retryAt`. */
  | 'rate-limit'
  /** The token is wrong, expired or revoked. */
  | 'bad-credential'
  /** The credential lacks a permission, or the repository is archived. */
  | 'forbidden'
  /** No answer, a server's error, or an answer that is not the API's. */
  | 'outage'
  /** Deleted, never there, or hidden from this credential. */
  | 'gone'
  /** The issue was transferred or the repository renamed; `movedTo` may say where. */
  | 'moved'
  | 'head-moved'
  /** Conflicts, a draft, or a rule of the protected branch. The message has the forge's reason. */
  | 'not-mergeable'
  /** The forge refused what was sent, or the connection's own settings are wrong. Repeating it will not help. */
  | 'invalid';

/** `behind`: the branch must first take in its base. `later`: the forge is computing, or has queued the merge;
 * Gitea says it for conflicts too. `refused`: any other rule. */
export type MergeObstacle = 'conflicts' | 'behind' | 'later' | 'refused';

/** Its message is fit to show, and never holds a credential. */
export class ForgeFault extends Error {
  override readonly name = 'ForgeFault';
  /** Milliseconds since the epoch. Set for every `rate-limit`. */
  readonly retryAt: number | null;
  readonly movedTo: string | null;
  /** Set for every `not-mergeable`. */
  readonly obstacle: MergeObstacle | null;

  constructor(
    readonly kind: FaultKind,
    message: string,
    details: { retryAt?: number; movedTo?: string; obstacle?: MergeObstacle } = {},
  ) {
    super(message);
    this.retryAt = details.retryAt ?? null;
    this.movedTo = details.movedTo ?? null;
    this.obstacle = details.obstacle ?? (kind === 'not-mergeable' ? 'refused' : null);
  }
}

export function isFault(error: unknown, ...kinds: FaultKind[]): error is ForgeFault {
  return error instanceof ForgeFault && (kinds.length === 0 || kinds.includes(error.kind));
}
