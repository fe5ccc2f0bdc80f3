import { jsonBytes } from '#contract/bytes';
import type { AgentInfo } from '#contract/headers';
import type { HoldReason } from '#contract/operations/jobs';
import type { FeedbackKind, Handover } from '#contract/results';
import type { Priority, Status } from '#contract/vocabulary';
import { type Pile, piled } from './pile.js';
import type { Instant } from './time.js';

/** The fold of one issue's stream, without its links. Never changed in place. */
export interface Issue extends IssueFacts, IssueTexts, ClaimState, WorkState, Featured {
  status: Status;
  /** Set while its status is `blocked`. */
  parking: Parking | null;
  /** Once a review was asked for, it cannot be skipped. Only a landing that the review accepted sets it aside. */
  submission: Submission | null;
  revision: number;
  /** The revision and the time of the last event that was more than bookkeeping. */
  editedRevision: number;
  updatedAt: Instant;
  /** The revision of the last change to its status, holder, submission or parking. */
  movedRevision: number;
}

/** An issue or a project. */
export interface Featured {
  /** What only one feature needs to know. See `FeatureState`. */
  features: Readonly<Record<string, unknown>>;
}

interface IssueFacts {
  identifier: string;
  number: number;
  title: string;
  priority: Priority;
  work: boolean;
  labels: string[];
  parent: string | null;
  touches: string[];
  /** With none, it may be taken in any. */
  repository: string | null;
  /** The root commit of the repository in which it was filed, until someone says where it belongs. */
  filedFrom: string | null;
  dueAt: Instant | null;
  source: Source | null;
  /** Set while the import that brought it is unfinished. */
  importId: string | null;
  createdAt: Instant;
}

interface IssueTexts {
  body: TextRef | null;
  checkpoint: TextRef | null;
  handoff: TextRef | null;
  closingNote: TextRef | null;
  /** Positions of its comments, and of the notes that parked or closed it. */
  comments: Pile<number>;
  feedback: Pile<FeedbackRef>;
}

interface ClaimState {
  claim: Claim | null;
  /** The latest sessions whose claim ended against their will, so that they are told so. */
  oustedSessions: string[];
  reclaimCount: number;
  lapsesInARow: number;
  assignee: string | null;
  laneBorrowed: boolean;
  laneEndsAt: Instant | null;
}

/** Where its work stands in git. */
interface WorkState {
  /** Fixed at the first claim. */
  branch: string | null;
  /** While a member's worktree is active, the unclaimed issue is kept for them. */
  reservation: { member: string; until: Instant } | null;
  /** Those of all its checkouts together. */
  changedFiles: string[];
  merge: MergeState | null;
  handedOver: Handover | null;
}

/** How much of a question or a note a parking keeps as its reason. */
export const reasonCharacters = 200;

/** What a `blocked` issue waits for. `from` is the status in which it was parked. */
export type Parking = { from: Status } & (
  | Landing
  | OpenQuestion
  | { waitingFor: 'approval' }
  | { waitingFor: 'person'; reason: string; holdReason?: HoldReason }
);

export interface OpenQuestion {
  waitingFor: 'answer';
  /** The start of its text. */
  reason: string;
  askedIn: number;
  asker: string;
}

/** A commit that has passed its gates, and is not yet known to be in the base. */
export interface Landing {
  waitingFor: 'landing';
  commit: string;
  /** The review that it passed. It covers this commit only, so it is owed again if the work goes back. */
  accepted: Submission | null;
}

export interface Submission {
  authors: Author[];
  at: Instant;
  commit?: string;
  byRunner?: true;
  skipped?: SkippedLanding;
}

/** Why work is done without a landing, in a project that lands its work. */
export type SkippedLanding = 'no-change' | 'forced';

export interface Author {
  member: string;
  session: string;
}

export interface Claim extends Author {
  agent: AgentInfo;
  tokenHash: string;
  /** Subagents share their parent's session, so a claim from a wave always needs its token. */
  inWave: boolean;
  claimedAt: Instant;
  renewedAt: Instant;
  expiresAt: Instant;
  /** The end that its holder was last told. Outages and jumps of the clock do not move it. */
  promisedUntil: Instant;
}

export interface Source {
  format: string;
  id: string;
  key: string;
}

export type MergeState = 'unmerged' | 'merged' | 'overridden';

/** Long texts stay in the log. This is the event that holds one, and the room it would take in a result. */
export interface TextRef {
  position: number;
  bytes: number;
}

export interface FeedbackRef extends TextRef {
  kind: FeedbackKind;
}

/** A feature's own state for each issue, or for the project. It must be plain data, because snapshots store it. */
export class FeatureState<State> {
  constructor(
    private readonly name: string,
    private readonly blank: State,
  ) {}

  of(owner: Featured): State {
    return (owner.features[this.name] ?? this.blank) as State;
  }

  /** Only for the fold's own copy of an issue, and a project's fold. */
  set(owner: Featured, state: State): void {
    owner.features = { ...owner.features, [this.name]: state };
  }
}

/** Shared by all empty lists, to save memory. */
export const none: never[] = [];
const noFeatures = {};

export function isOpen(issue: Issue): boolean {
  return issue.status !== 'done' && issue.status !== 'canceled';
}

export function landingOf({ parking }: Issue): Landing | undefined {
  return parking?.waitingFor === 'landing' ? parking : undefined;
}

export function questionOf({ parking }: Issue): OpenQuestion | undefined {
  return parking?.waitingFor === 'answer' ? parking : undefined;
}

/** For the fold of an event that leaves a commit to land. */
export function awaitLanding(issue: Issue, before: Issue, work: { commit: string; isAccepted: boolean }): void {
  const accepted = work.isAccepted ? issue.submission : null;
  // A review that was accepted is over, and cannot be resumed.
  const from = accepted ? 'doing' : (before.parking?.from ?? before.status);
  issue.parking = { waitingFor: 'landing', from, commit: work.commit, accepted };
  if (accepted) issue.submission = null;
}

/** For the fold of an event whose main text shows among the issue's comments. */
export function showAsComment(issue: Issue, { position }: { position: number }): void {
  issue.comments = piled(issue.comments, position);
}

/** For the fold of an event that ends the work, with or without a landing. */
export function keepClosingTexts(issue: Issue, position: number, texts: { note?: string; handoff?: string }): void {
  issue.closingNote = texts.note === undefined ? null : textRef(position, texts.note);
  if (issue.closingNote) showAsComment(issue, { position });
  if (texts.handoff !== undefined) issue.handoff = textRef(position, texts.handoff);
}

export function isReserved(issue: Issue, now: Instant): boolean {
  return issue.reservation !== null && issue.reservation.until > now;
}

export function textRef(position: number, text: string): TextRef {
  return { position, bytes: jsonBytes(text) };
}

/** `commit` is free text on the wire. A name such as a branch's can move, and so hands over nothing. */
export function handoverOf({ commit, machine }: Partial<Handover>): Handover | null {
  return commit !== undefined && /^[0-9a-f]{7,64}$/.test(commit) ? { commit, machine } : null;
}

export function blankIssue(identifier: string, at: Instant): Issue {
  return {
    identifier,
    number: Number(identifier.slice(identifier.indexOf('-') + 1)),
    title: '',
    status: 'todo',
    priority: 'medium',
    work: true,
    labels: none,
    assignee: null,
    parent: null,
    touches: none,
    repository: null,
    filedFrom: null,
    dueAt: null,
    source: null,
    importId: null,
    createdAt: at,
    updatedAt: at,
    revision: 0,
    editedRevision: 0,
    movedRevision: 0,
    body: null,
    checkpoint: null,
    handoff: null,
    closingNote: null,
    comments: none,
    feedback: none,
    branch: null,
    claim: null,
    oustedSessions: none,
    reclaimCount: 0,
    lapsesInARow: 0,
    laneBorrowed: false,
    laneEndsAt: null,
    submission: null,
    parking: null,
    reservation: null,
    changedFiles: none,
    merge: null,
    handedOver: null,
    features: noFeatures,
  };
}

/** A lease ends at its time, even if its lapse is not yet recorded. */
export function liveClaim(issue: Issue, now: Instant): Claim | undefined {
  return issue.claim && issue.claim.expiresAt > now ? issue.claim : undefined;
}
