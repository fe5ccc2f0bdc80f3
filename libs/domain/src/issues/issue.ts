import { jsonBytes } from '#contract/bytes';
import type { AgentInfo } from '#contract/headers';
import type { Handover } from '#contract/results';
import type { Priority, Status } from '#contract/vocabulary';
import { type Author, identifierOfStream, type IssueEvent, type IssueFields } from '../events.js';
import type { MergeState, Move, Source } from '../events.js';
import { evolveJob, followStatus, type Job, type Landing } from '../gates/job.js';
import type { Recorded } from '../log-state.js';
import { type CheckoutReport, evolveCheckouts } from '../overlap/checkouts.js';
import { evolveHandover } from '../overlap/handover.js';
import type { Instant } from '../time.js';

/** Long texts stay in the log. This is the event that holds one, and the room it would take in a result. */
export interface TextRef {
  position: number;
  bytes: number;
}

export interface Claim {
  member: string;
  session: string;
  agent: AgentInfo;
  tokenHash: string;
  /** Subagents share their parent's session, so a claim from a wave always needs its token. */
  inWave: boolean;
  claimedAt: Instant;
  renewedAt: Instant;
  expiresAt: Instant;
}

/** The fold of one issue's stream, without its links. Never changed in place. */
export interface Issue {
  identifier: string;
  number: number;
  title: string;
  status: Status;
  priority: Priority;
  work: boolean;
  labels: string[];
  assignee: string | null;
  parent: string | null;
  touches: string[];
  dueAt: Instant | null;
  source: Source | null;
  /** Set while the import that brought it is unfinished. */
  importId: string | null;
  createdAt: Instant;
  updatedAt: Instant;
  revision: number;
  /** The revision of the last event that was more than bookkeeping. */
  editedRevision: number;
  body: TextRef | null;
  checkpoint: TextRef | null;
  handoff: TextRef | null;
  closingNote: TextRef | null;
  /** Positions of its comments, and of the notes that parked or closed it. */
  comments: number[];
  /** Fixed at the first claim. */
  branch: string | null;
  claim: Claim | null;
  /** The latest sessions whose claim ended against their will, so that they are told so. */
  oustedSessions: string[];
  reclaimCount: number;
  lapsesInARow: number;
  laneBorrowed: boolean;
  laneEndsAt: Instant | null;
  /** Once a review was asked for, it cannot be skipped. Only a landing that the review accepted sets it aside. */
  submission: { authors: Author[]; at: Instant; commit?: string; byRunner?: true } | null;
  job: Job | null;
  /** Set while it is parked as awaiting landing. */
  landing: Landing | null;
  parking: { from: Status; reason: string } | null;
  hold: { member: string; until: Instant } | null;
  /** Worktree activity up to this time starts no hold. */
  activitySeenAt: Instant | null;
  /** Those of all its checkouts together. */
  changedFiles: string[];
  merge: MergeState | null;
  checkouts: CheckoutReport[];
  handedOver: Handover | null;
  /** Issues in flight whose overlap with this one was already announced. */
  collisions: string[];
}

const none: never[] = [];
const bookkeeping = new Set<IssueEvent['type']>([
  'LeaseRenewed',
  'GateRecorded',
  'WorktreeReported',
  'HoldPlaced',
  'OverlapNoticed',
]);

export function isOpen(issue: Issue): boolean {
  return issue.status !== 'done' && issue.status !== 'canceled';
}

export function evolve(before: Issue | undefined, event: Recorded<IssueEvent>): Issue {
  const issue = before ? { ...before } : blankIssue(identifierOfStream(event.stream)!, event.at);
  issue.revision = event.revision;
  if (!bookkeeping.has(event.type)) [issue.editedRevision, issue.updatedAt] = [event.revision, event.at];
  applyFacts(issue, event);
  issue.checkouts = evolveCheckouts(issue, event);
  issue.handedOver = evolveHandover(issue, event);
  applyMove(issue, event.data as Move, event.at);
  if ((event.data as Move).status !== undefined) followStatus(issue, event);
  return issue;
}

function applyFacts(issue: Issue, event: Recorded<IssueEvent>): void {
  const { at, actor, position } = event;
  const textRef = (text: string): TextRef => ({ position, bytes: jsonBytes(text) });
  switch (event.type) {
    case 'IssueCreated':
      if (event.data.createdAt !== undefined) issue.createdAt = Date.parse(event.data.createdAt);
      issue.source = event.data.source ?? null;
      issue.importId = event.data.importId ?? null;
      return applyFields(issue, event.data, textRef);
    case 'IssueEdited':
      return applyFields(issue, event.data, textRef);
    case 'CommentAdded':
      issue.comments = [...issue.comments, position];
      return;
    case 'IssueClaimed':
    case 'ClaimRebound': {
      const { tokenHash, agent } = event.data;
      const staysInWave = issue.claim?.session === actor.session && issue.claim.inWave;
      const inWave = event.type === 'IssueClaimed' ? event.data.reason.via === 'next_batch' : staysInWave;
      const times = {
        claimedAt: issue.claim?.claimedAt ?? at,
        renewedAt: at,
        expiresAt: Date.parse(event.data.expiresAt),
      };
      if (event.type === 'IssueClaimed') issue.branch = event.data.branch;
      oust(issue);
      issue.claim = { member: actor.member, session: actor.session!, agent, tokenHash, inWave, ...times };
      if (issue.oustedSessions.length > 0)
        issue.oustedSessions = issue.oustedSessions.filter((s) => s !== actor.session);
      issue.hold = null;
      return;
    }
    case 'LeaseRenewed':
      issue.claim = { ...issue.claim!, renewedAt: at, expiresAt: Date.parse(event.data.expiresAt) };
      return;
    case 'CheckpointRecorded':
    case 'IssueSentBack':
      [issue.checkpoint, issue.lapsesInARow] = [textRef(event.data.note), 0];
      return;
    case 'LeaseExpired':
      issue.reclaimCount++;
      issue.lapsesInARow++;
      return oust(issue);
    case 'IssueReleased':
      issue.lapsesInARow = 0;
      if (event.data.forced) oust(issue);
      return;
    case 'IssueSubmitted':
      if (event.data.handoff !== undefined) issue.handoff = textRef(event.data.handoff);
      issue.lapsesInARow = 0;
      issue.submission = { authors: event.data.authors, at, commit: event.data.commit, byRunner: event.data.byRunner };
      return;
    case 'IssueParked': {
      // A review that was accepted is over, and cannot be resumed.
      const from = event.data.accepted ? 'doing' : (issue.parking?.from ?? issue.status);
      const { note, holdReason } = event.data;
      issue.parking = { from, reason: excerpt(holdReason ? note.split('\n')[0]! : note) };
      issue.comments = [...issue.comments, position];
      return;
    }
    case 'IssueClosed':
      issue.closingNote = event.data.note === undefined ? null : textRef(event.data.note);
      if (issue.closingNote) issue.comments = [...issue.comments, position];
      if (event.data.handoff !== undefined) issue.handoff = textRef(event.data.handoff);
      // An untouched worktree counts as merged too, so an earlier report must not outweigh the next one.
      if (issue.merge !== 'unmerged') [issue.changedFiles, issue.merge] = [none, null];
      issue.hold = null;
      return;
    case 'IssueReopened':
      [issue.merge, issue.lapsesInARow] = [null, 0];
      return;
    case 'IssueUnparked':
      issue.lapsesInARow = 0;
      return;
    case 'HoldPlaced':
      issue.hold = { member: actor.member, until: Date.parse(event.data.until) };
      issue.activitySeenAt = Date.parse(event.data.activityAt);
      return;
    case 'WorktreeReported':
      issue.changedFiles = event.data.changedFiles ?? issue.changedFiles;
      issue.merge = event.data.merge ?? issue.merge;
      return;
    case 'OverlapNoticed':
      issue.collisions = [...new Set([...issue.collisions, event.data.with])];
      return;
    case 'ImportChanged':
      issue.importId = event.data.importId;
      return;
    case 'JobStarted':
    case 'GateRecorded':
    case 'JobSteered':
    case 'JobStopRequested':
      issue.job = evolveJob(issue.job, event);
      return;
    case 'LinkAdded':
    case 'LinkRemoved':
    case 'LaneReturned':
      return;
  }
}

function applyFields(issue: Issue, fields: Partial<IssueFields>, textRef: (text: string) => TextRef): void {
  issue.title = fields.title ?? issue.title;
  issue.priority = fields.priority ?? issue.priority;
  issue.work = fields.work ?? issue.work;
  issue.labels = fields.labels ?? issue.labels;
  issue.touches = fields.touches ?? issue.touches;
  if (fields.body !== undefined) issue.body = fields.body === '' ? null : textRef(fields.body);
  if (fields.parent !== undefined) issue.parent = fields.parent;
  if (fields.dueAt !== undefined) issue.dueAt = fields.dueAt === null ? null : Date.parse(fields.dueAt);
}

function applyMove(issue: Issue, move: Move, at: Instant): void {
  if (move.status !== undefined) {
    issue.status = move.status;
    if (move.status !== 'blocked') issue.parking = null;
    if (move.status !== 'doing' && move.status !== 'review') issue.collisions = none;
  }
  if (move.assignee !== undefined) {
    issue.assignee = move.assignee;
    issue.laneBorrowed = move.laneBorrowed ?? false;
    issue.laneEndsAt = move.laneEndsAt === undefined ? null : Date.parse(move.laneEndsAt);
  }
  if (move.ended) {
    issue.claim = null;
    issue.activitySeenAt = Math.max(at, issue.activitySeenAt ?? 0);
  }
}

function oust(issue: Issue): void {
  if (issue.claim) issue.oustedSessions = [...issue.oustedSessions.slice(-7), issue.claim.session];
}

function excerpt(text: string): string {
  const start = [...text.slice(0, 400)].slice(0, 200).join('');
  return start.length < text.length ? `${start}…` : start;
}

function blankIssue(identifier: string, at: Instant): Issue {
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
    dueAt: null,
    source: null,
    importId: null,
    createdAt: at,
    updatedAt: at,
    revision: 0,
    editedRevision: 0,
    body: null,
    checkpoint: null,
    handoff: null,
    closingNote: null,
    comments: none,
    branch: null,
    claim: null,
    oustedSessions: none,
    reclaimCount: 0,
    lapsesInARow: 0,
    laneBorrowed: false,
    laneEndsAt: null,
    submission: null,
    job: null,
    landing: null,
    parking: null,
    hold: null,
    activitySeenAt: null,
    changedFiles: none,
    merge: null,
    checkouts: none,
    handedOver: null,
    collisions: none,
  };
}
