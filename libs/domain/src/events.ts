import type { AgentInfo } from '#contract/headers';
import type { GateName, GateOutcome, HoldReason } from '#contract/operations/jobs';
import type { Provenance } from '#contract/results';
import type { Settings } from '#contract/settings';
import type { EffectivePriority, Priority, Status, WorkKind } from '#contract/vocabulary';

// Times are ISO 8601 and issues are named by identifier, so that the log reads without Dibs.

type Event<Type extends string, Data> = { type: Type; data: Data };

/**
 * An event that moves an issue to another status or lane says so in these fields, so that no reader of the log has
 * to know the rules.
 */
export interface Move {
  status?: Status;
  assignee?: string | null;
  /** The lane comes from a claim or a send-back, not from someone's choice. */
  laneBorrowed?: true;
  laneEndsAt?: string;
  /** The claim that this event ends. */
  ended?: { member: string; session: string; runtime?: string };
}

export interface IssueFields {
  title: string;
  body: string;
  priority: Priority;
  work: boolean;
  labels: string[];
  assignee: string | null;
  parent: string | null;
  touches: string[];
  dueAt: string | null;
}

export interface Source {
  format: string;
  id: string;
  key: string;
}

export interface Author {
  member: string;
  session: string;
}

/** Why this issue was the one handed out. */
export interface ClaimReason {
  via: 'next_issue' | 'next_batch' | 'claim_issue' | 'save_issue';
  effectivePriority: EffectivePriority;
  /** The issue next to it from which it inherits that priority. */
  inheritedFrom?: string;
  filter?: { labels?: string[]; kind: WorkKind; allLanes: boolean };
  allowOverlap?: true;
}

export type LinkType = 'blocked_by' | 'related' | 'duplicate';
export type MergeState = 'unmerged' | 'merged' | 'overridden';

/** One checkout's share of a report. `files` is left out where they are all of the issue's changed files. */
type ReportedBy = { checkout?: string; files?: string[]; unmerged: boolean };

type Lease = { tokenHash: string; expiresAt: string; agent: AgentInfo };
type Origin = { createdAt?: string; source?: Source; importId?: string; noDependency?: string };

/** Why a runner's issue is parked: a commit is to land, perhaps `accepted` by a reviewer just now, or a gate holds it. */
type JobParking = { toLand?: string; accepted?: true; holdReason?: HoldReason };
type GateResult = { gate: GateName; outcome: GateOutcome; round: number; commit?: string; exitCode?: number };

export type JobEvent =
  | Event<'JobStarted', { worker: string; machine?: string }>
  | Event<'GateRecorded', GateResult & { output: string; notesUpTo?: number }>
  | Event<'JobSteered', { note: string }>
  | Event<'JobStopRequested', Record<never, never>>;

export type IssueEvent =
  | JobEvent
  | Event<'IssueCreated', Pick<IssueFields, 'title'> & Partial<IssueFields> & Origin & { status: 'todo' }>
  | Event<'IssueEdited', Partial<IssueFields>>
  | Event<'LinkAdded' | 'LinkRemoved', { type: LinkType; target: string }>
  | Event<'CommentAdded', { body: string; author?: string; writtenAt?: string }>
  | Event<'IssueClaimed', Move & Lease & { branch: string; reason: ClaimReason }>
  | Event<'ClaimRebound', Lease>
  | Event<'LeaseRenewed', { expiresAt: string; afterOutage?: true }>
  | Event<'CheckpointRecorded', Provenance & { note: string }>
  | Event<'LeaseExpired', Move>
  | Event<'IssueReleased', Move & { forced?: true }>
  | Event<'IssueSubmitted', Move & Provenance & { handoff?: string; authors: Author[]; byRunner?: true }>
  | Event<'IssueSentBack', Move & { note: string }>
  | Event<'IssueParked', Move & JobParking & { note: string }>
  | Event<'IssueClosed', Move & Provenance & { note?: string; handoff?: string }>
  | Event<'IssueUnparked' | 'IssueReopened' | 'LaneReturned', Move>
  | Event<'HoldPlaced', { until: string; activityAt: string }>
  | Event<'WorktreeReported', { changedFiles?: string[]; merge?: MergeState; from?: ReportedBy }>
  | Event<'OverlapNoticed', { with: string; paths: string[] }>
  | Event<'ImportChanged', { importId: string | null }>;

export type MessageEvent =
  | Event<'MessageSent', { to: string; address: string; body: string }>
  | Event<'MessagesRead', { addresses: string[]; upTo: number }>;

export type ProjectEvent =
  | IssueEvent
  | MessageEvent
  | Event<'SettingsChanged', Partial<Settings>>
  | Event<'ImportFinished', { importId: string }>;

const issueStreamPrefix = 'issue-';

export const projectLog = (prefix: string): string => `project-${prefix}`;
export const issueStream = (identifier: string): string => issueStreamPrefix + identifier;

export function identifierOfStream(stream: string): string | undefined {
  return stream.startsWith(issueStreamPrefix) ? stream.slice(issueStreamPrefix.length) : undefined;
}
