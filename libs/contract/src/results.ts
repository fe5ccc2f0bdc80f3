import type { AgentInfo } from './headers.js';
import type { Preview } from './operations/previews.js';
import type { RoleBrief } from './org.js';
import type { PullRequestInfo } from './pull-requests.js';
import type { Settings } from './settings.js';
import type { EffectivePriority, KeyKind, Priority, Role, Status, WaitingFor } from './vocabulary.js';

/** Something that may have been cut to fit a result. `rest` holds the calls that get what is missing. */
export interface Cuttable {
  truncated?: true;
  rest?: { tool: string; arguments: Record<string, unknown> }[];
}

export interface IssueSummary extends Cuttable {
  identifier: string;
  title: string;
  status: Status;
  /** Null unless the status is `blocked`. */
  waitingFor: WaitingFor | null;
  /** Only while an outsider's text waits for approval. The title and the body are not that text. */
  hasWaitingText?: true;
  priority: Priority;
  effectivePriority: EffectivePriority;
  work: boolean;
  labels: string[];
  assignee: string | null;
  parent: string | null;
  blockedBy: string[];
  touches: string[];
  repository: string | null;
  dueAt: string | null;
  branch: string;
  source: { format: string; id: string } | null;
  /** Set while it mirrors an issue on a forge. */
  forgeIssue?: ForgeIssueLink;
  revision: number;
  createdAt: string;
  updatedAt: string;
}

export interface ForgeIssueLink {
  /** `OWNER/REPO`. */
  repo: string;
  number: number;
  url: string;
}

export interface Issue extends IssueSummary {
  body: string;
}

export interface IssueMention {
  identifier: string;
  title: string;
  status: Status;
}

/** Where the work stood when a note was left. */
export interface Provenance {
  commit?: string;
  machine?: string;
  pushed?: boolean;
}

/** The commit that an author gave for review, for landing or as done, and the machine that it was on. */
export interface Handover {
  commit: string;
  machine?: string;
}

export interface Checkpoint extends Cuttable, Provenance {
  note: string;
  by: string;
  at: string;
}

export interface Comment extends Cuttable {
  body: string;
  by: string;
  at: string;
}

export interface Message extends Cuttable {
  to: string;
  /** The sending member, or `dibs` for a notice from the queue itself. */
  from: string;
  session: string | null;
  body: string;
  at: string;
}

export interface ClosedBlocker extends Cuttable {
  identifier: string;
  title: string;
  outcome: Status;
  branch: string;
  handoff: string | null;
  /** Its last note: the one that closed it, or else its last checkpoint. */
  note: string | null;
  /** Its last checkpoint, where `note` is a later one. */
  checkpoint: string | null;
  /** The branch was reported as not yet merged, so the base may lack this work. */
  unmerged: boolean;
  /** The commit that was handed over, if one was. */
  commit?: string;
  /** Set where its work is in another repository, so that nothing of it can be merged here. */
  repository?: string;
}

export type FeedbackKind = 'question' | 'answer' | 'review' | 'landing' | 'check' | 'comment';

/** What others, and the gates, have said about an issue's work. No checkpoint replaces it. */
export interface Feedback extends Cuttable {
  kind: FeedbackKind;
  by: string;
  at: string;
  text: string;
  /** The answers that a question offered. */
  options?: string[];
}

export interface WithFeedback {
  /** The latest entries, oldest first. */
  feedback: Feedback[];
  /** How many came before those. `get_issue` with the part `feedback` has them. */
  earlierFeedback?: number;
}

/** A lasting fact about the project. */
export interface Memory {
  id: string;
  text: string;
  by: string;
  /** False where an agent or a runner of that member wrote it. */
  byPerson: boolean;
}

export interface Ancestor extends Cuttable {
  identifier: string;
  title: string;
  body: string;
  /** Who last wrote the body. Null where there is none. */
  by: string | null;
}

export interface Child extends Cuttable, IssueMention {
  /** Its last note: a checkpoint, or the one that closed it. */
  note: string | null;
  by: string | null;
}

/** What the rest of the project knows that bears on an issue. */
export interface Background {
  /** Nearest first. */
  ancestors: Ancestor[];
  children: Child[];
  /** Those whose paths could match the issue's, then those with none. */
  memories: Memory[];
}

export interface WithRole {
  /** The org role that its holder works as. Null for work that is no role's, and absent without a chart. */
  role?: (RoleBrief & Cuttable) | null;
}

export interface Grant extends Cuttable, WithFeedback, Background, WithRole {
  issue: Issue;
  branch: string;
  claimToken: string;
  claimExpiresAt: string;
  checkpoint: Checkpoint | null;
  reclaimCount: number;
  handoff: string | null;
  /** Absent once a later checkpoint names a commit. */
  handedOver?: Handover;
  closedBlockers: ClosedBlocker[];
  warnings?: string[];
}

export interface Holder extends Omit<AgentInfo, 'pushed'> {
  member: string;
  session: string;
  claimedAt: string;
  claimExpiresAt: string;
}

export interface ClaimSummary extends Holder {
  identifier: string;
  title: string;
  status: Status;
  branch: string;
}

/** Each open issue counts in the first of these that fits it. */
export const countNames = [
  'claimed',
  /** Has the status `blocked`, lies under a parked ancestor, or came with an unfinished import. */
  'parked',
  /** Waits on other issues. */
  'blocked',
  'needsPerson',
  /** Reserved for an active worktree. */
  'held',
  /** A review that this caller may not take. */
  'awaitingReview',
  'otherLanes',
  'overlapping',
  /** Fresh work, while `reviewLimit` is reached. */
  'paused',
  'ready',
] as const;
type CountName = (typeof countNames)[number];
/** For a caller that names its repository, `otherRepositories` comes before all of those. `otherRoles` follows `otherLanes`. */
export type Standing = CountName | 'otherRepositories' | 'otherRoles';
export type Counts = Record<CountName, number> & { otherRepositories?: number; otherRoles?: number };

export interface Why {
  /** Where the issue counts for this caller. */
  standing: Standing | 'closed';
  /** One sentence for each thing that keeps it back. */
  keptBack: string[];
  /** One sentence on where its effective priority comes from. */
  rank: string;
  /** The issue whose own priority or deadline gives this one its rank. */
  rankFrom: string;
  /** With an org chart, one sentence on the role that it is routed to. */
  role?: string;
}

export interface Relation extends IssueMention {
  type: 'blocks' | 'blocked_by' | 'related' | 'duplicate' | 'duplicated_by' | 'parent' | 'child';
}

export interface Actor {
  member: string;
  keyId: string | null;
  session: string | null;
}

export interface HistoryEvent extends Cuttable {
  type: string;
  revision: number;
  position: number;
  at: string;
  actor: Actor;
  data: Record<string, unknown>;
}

export interface WhoAmI extends Cuttable {
  member: string;
  role: Role;
  keyId: string;
  kind: KeyKind;
  project: string | null;
  session: string;
  claims: ClaimSummary[];
  settings: Pick<Settings, 'leaseSeconds' | 'idleSeconds' | 'sessionClaimCap'> | null;
}

export interface Pulled extends Grant {
  activeClaims: number;
  rules: string;
  wave: (IssueMention & { effectivePriority: EffectivePriority; reserved: false })[];
}

export interface LanderInfo {
  member: string;
  machine: string | null;
  repository: string | null;
  startedAt: string;
  expiresAt: string;
  /** The batch under test. */
  testing: string[];
}

/** How the merge queue stands. */
export interface LandingStatus {
  waiting: number;
  /** Of those, how many wait for a person's approval. */
  needApproval: number;
  /** And how many are held up by trouble that a person must mend, if any are. */
  stuck?: number;
  /** And how many others have a pull request that the gateway follows, if any do. They need no lander. */
  pullRequests?: number;
  /** Set where the lander's command is `dibs ship`. */
  ships?: boolean;
  lander: LanderInfo | null;
}

export interface EmptyPull {
  issue: null;
  counts: Counts;
  /** Only while work awaits landing. */
  landing?: LandingStatus;
  /** Only while some wait for an answer, in any repository. */
  openQuestions?: number;
  /** Only while some wait for the approval of an outsider's text, in any repository. */
  awaitingApproval?: number;
  reason: string;
}

export interface Peeked {
  issue: Issue;
  branch: string;
}

export interface Wave extends Cuttable {
  issues: (Grant | Peeked)[];
  claimed: boolean;
  sessionClaimCap: number;
  cappedBySession: boolean;
  /** The wave is smaller than asked because more grants would not fit in one result. */
  cappedBySize: boolean;
  rules: string;
  counts: Counts;
  landing?: LandingStatus;
  openQuestions?: number;
  awaitingApproval?: number;
  reason?: string;
  warnings?: string[];
}

export interface IssueDetail extends Cuttable, WithFeedback, Background, WithRole {
  issue: Issue;
  checkpoint: Checkpoint | null;
  handoff: string | null;
  holder: Holder | null;
  reclaimCount: number;
  comments: Comment[];
  relations: Relation[];
  ready: boolean;
  why: Why;
  /** Absent where none runs. */
  previews?: Preview[];
  pullRequest?: PullRequestInfo;
  /** The page of the `part` that was asked for, where that part is a text. */
  text?: string;
  /** Where the next page of the `part` starts, if there is one. */
  nextOffset?: number;
}

export interface Overlap {
  identifier: string;
  with: string;
  paths: string[];
}

export interface WorktreesNoted extends Cuttable {
  held: string[];
  overlaps: Overlap[];
  unknown: string[];
  /** Reported issues that are done, and count as merged only on a report about this commit. */
  unconfirmed?: { identifier: string; commit: string }[];
}

export interface Plan {
  /** The first waves, if every issue took equally long. */
  waves: { size: number; issues: IssueMention[] }[];
  waveCount: number;
  /** False where the backlog is too large to plan to its end. */
  complete: boolean;
  /** How many open issues those waves finish, and how many are left: those that wait for a person, if it is complete. */
  planned: number;
  unplanned: number;
  /** The start of the longest chain of open issues that wait on each other, first to last. */
  criticalPath: IssueMention[];
  criticalPathLength: number;
  /** The most agents that any wave keeps busy, and the mean over all waves. */
  peakAgents: number;
  meanAgents: number;
  /** Only with the schedule `throughput`: how many issues go out while they overlap, and those of them that `waves` shows. */
  sharing?: { count: number; identifiers: string[] };
}

export interface UsageRow {
  member: string;
  runtime: string | null;
  claims: number;
  completions: number;
  lapses: number;
}

export interface ProjectInfo {
  prefix: string;
  createdAt: string;
}

export interface MemberInfo {
  name: string;
  role: Role;
  createdAt: string;
}

export interface KeyInfo {
  id: string;
  member: string;
  kind: KeyKind;
  project: string | null;
  name: string | null;
  createdAt: string;
  revokedAt: string | null;
}
