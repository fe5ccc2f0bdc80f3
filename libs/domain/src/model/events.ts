import type { FeedbackKind } from '#contract/results';
import type { Status } from '#contract/vocabulary';
import type { Featured, Issue } from './issue.js';
import type { Recorded } from './log-state.js';

// In an event, times are ISO 8601 and issues are named by identifier, so that the log reads without Dibs.

/** All that Dibs knows about one type of event. */
export interface EventType<Data> {
  /**
   * The newest version of it that this Dibs reads. A gateway stops at a newer one rather than fold it wrongly.
   * A type that release 0.1.0 did not have starts at 2, so that gateways of that release stop too.
   */
  version: number;
  /** The oldest version that reads this data rightly, where that can be lower. Older gateways then go on. */
  versionFor?(data: Data): number;
  /** Brings data that an older Dibs stored into today's shape. */
  upcast?(stored: Record<string, unknown>): Record<string, unknown>;
  /** Long texts, which stay in the log and are read from there. The first is the event's main text. */
  texts?: (keyof Data & string)[];
  /** What no history shows: hashes of tokens, keys and codes, and text that is not approved. */
  secrets?: (keyof Data & string)[];
  /** What happened, for people. It follows the name of whoever did it. */
  words(data: Data): string;
}

/** A type of event in an issue's stream. */
export interface IssueEventType<Data extends object> extends EventType<Data> {
  /** Only an event that has this changes an issue's status or lane, or ends its claim. */
  move?(data: Data): Move;
  /** It conflicts with nobody's edit, and does not count as an update. */
  isBookkeeping?: true;
  /** Makes its main text feedback, which every later holder is given. */
  feedback?(data: Data, before: Issue): FeedbackKind | undefined;
  /** Changes `issue`, which is the fold's own copy of `before`, with the move already made. */
  evolve: ((issue: Issue, event: Recorded<{ type: string; data: Data }>, before: Issue) => void) | null;
}

/** A type of event that changes a feature's own state for the whole project. */
export interface ProjectEventType<Data extends object> extends EventType<Data> {
  evolve(project: Featured, event: Recorded<{ type: string; data: Data }>): void;
}

/** An event states where it moves an issue, so that no reader of the log has to know the rules. */
export interface Move {
  status?: Status;
  assignee?: string | null;
  /** The lane comes from a claim or a send-back, not from someone's choice. */
  laneBorrowed?: true;
  laneEndsAt?: string;
  /** The claim that this event ends. */
  ended?: { member: string; session: string; runtime?: string };
}

export const eventType = <Data>(type: EventType<Data>): EventType<Data> => type;
export const issueEventType = <Data extends object>(type: IssueEventType<Data>): IssueEventType<Data> => type;
export const projectEventType = <Data extends object>(type: ProjectEventType<Data>): ProjectEventType<Data> => type;

/** The `move` of an event whose data holds the move's own fields. */
export const asStated = (move: Move): Move => move;

/** The `versionFor` of a released event that may state a repository. Release 0.1.0 would offer the issue anywhere. */
export const versionByRepository = (data: { repository?: string | null }): number =>
  data.repository === undefined ? 1 : 2;

/** The events that a table of types describes. */
export type EventsOf<Types> = {
  [Type in keyof Types & string]: {
    type: Type;
    data: Types[Type] extends { words(data: infer Data): string } ? Data : never;
  };
}[keyof Types & string];

const issueStreamPrefix = 'issue-';

export const projectLog = (prefix: string): string => `project-${prefix}`;
export const issueStream = (identifier: string): string => issueStreamPrefix + identifier;

export function identifierOfStream(stream: string): string | undefined {
  return stream.startsWith(issueStreamPrefix) ? stream.slice(issueStreamPrefix.length) : undefined;
}
