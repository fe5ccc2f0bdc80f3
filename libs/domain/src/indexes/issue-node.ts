import type { OrgRole } from '#contract/org';
import type { WaitingFor } from '#contract/vocabulary';
import type { Author, Issue } from '../model/issue.js';
import type { Instant } from '../model/time.js';
import type { Slot } from './heap.js';
import type { Pattern } from './pattern.js';
import type { Place } from './rank.js';

/** Where an issue stands before anything about the caller is known. */
export type BaseStanding = 'closed' | 'claimed' | 'parked' | 'blocked' | 'needsPerson' | 'ready';

export interface Ticket extends Place {
  node: IssueNode;
}

export type LooseLinkType = 'related' | 'duplicate' | 'duplicated_by';

/** An issue with its links, and what each index remembers about it. Sets are made on first use, to save memory. */
export class IssueNode {
  parent: IssueNode | undefined;
  children: Set<IssueNode> | undefined;
  blockers: Set<IssueNode> | undefined;
  dependents: Set<IssueNode> | undefined;
  /** Links that dispatch ignores, as `TYPE IDENTIFIER`. */
  looseLinks: Set<`${LooseLinkType} ${string}`> | undefined;

  // Kept by WaitGraph: what this node last told its neighbours, and the sum of what they told it.
  unfinished = false;
  demand = 0;
  blockerSetDemand = 0;
  shadow = 0;
  unfinishedBlockers = 0;
  unfinishedChildren = 0;
  demandTally: number[] | undefined;
  blockerSetTally: number[] | undefined;

  standing: BaseStanding = 'closed';
  /** The repository in which that standing was last counted. */
  countedIn: string | null = null;
  /** What it was last counted as waiting for. */
  countedWait: WaitingFor | undefined;
  /** Set while it is ready. */
  ticket: Ticket | undefined;
  placement: Placement | undefined;
  footprint: Footprint | undefined;
  shiftTimer: Slot<Timer> | undefined;
  deadlineTimer: Slot<Timer> | undefined;
  indexedTitle: string | undefined;
  postings: Posting[] | undefined;

  constructor(public issue: Issue) {}

  get linkCount(): number {
    return (this.blockers?.size ?? 0) + (this.dependents?.size ?? 0) + (this.looseLinks?.size ?? 0);
  }
}

/** The open issues that have a word in their title. */
export class Posting extends Set<IssueNode> {
  constructor(readonly word: string) {
    super();
  }
}

/** An issue's entries in the indexes below. */
export interface Footprint {
  role: 'flying' | 'wanted';
  patterns: Pattern[];
  /** Whether they are folders around its paths, for which there was no room. */
  isCoarse: boolean;
  /** What `patterns` was made from, compared by identity. */
  sources: unknown[];
}

/** Opens and closes for many ready issues at once, none of which is filed again. */
export interface Gate {
  key: string;
  isClosed: boolean;
  buckets: Set<Bucket>;
}

/** What keeps a ready issue from every caller. */
export type Barrier = 'held' | 'overlapping' | null;

/** Ready issues that are alike to every caller: each is offered all of a bucket or none of it. */
export interface Bucket {
  key: string;
  repository: string | null;
  lane: string | null;
  /** The org role that its fresh work is routed to. */
  role: OrgRole | null;
  /** Set for reviews. */
  authors: Author[] | null;
  barrier: Barrier;
  /** With one, its barrier follows the gate. */
  gate: Gate | undefined;
  nodes: Set<IssueNode>;
}

export interface Placement {
  bucket: Bucket;
  /** What it was filed with, compared by identity. */
  ticket: Ticket;
  labels: string[];
  /** What a pull can ask for: its labels and its repository. */
  tags: string[];
}

export interface Timer {
  at: Instant;
  node: IssueNode;
}
