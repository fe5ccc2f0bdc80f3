import { z } from 'zod';
import { identifier, name, repository, textOfCharacters } from '../fields.js';
import { command, query } from '../operation.js';
import type {
  Checkpoint,
  Comment,
  Counts,
  Holder,
  Issue,
  IssueDetail,
  IssueMention,
  Message,
  Overlap,
  Why,
} from '../results.js';
import { type EffectivePriority, type Status, statuses, type WaitingFor, waitInWords } from '../vocabulary.js';

/** An issue as a row, a card or a node of the graph shows it. */
export interface IssueCard extends IssueMention {
  waitingFor: WaitingFor | null;
  effectivePriority: EffectivePriority;
  labels: string[];
  assignee: string | null;
  work: boolean;
  holder: Holder | null;
  /** Nobody has taken it since its last lease ran out. */
  hasLapsed: boolean;
  revision: number;
}

export interface ExplainedCard extends IssueCard {
  why: Why;
}

export interface PlacedCard extends ExplainedCard {
  /** Which pull gets it, from 1. Null where that is further off than was worked out. */
  place: number | null;
}

export interface HeldIssue extends IssueCard {
  claimExpiresAt: string;
  checkpoint: Checkpoint | null;
}

export interface AgentSession<Held = HeldIssue> {
  session: string;
  member: string;
  runtime: string | null;
  machine: string | null;
  /** The command that reopens it on its machine. It holds nothing that a shell reads as syntax. */
  reopen: string | null;
  issues: Held[];
}

export interface Concern {
  kind: 'question' | 'approval' | 'collision' | 'overdueReview' | 'lapses' | 'parked' | 'needsPerson';
  issue: IssueMention;
  detail: string;
}

export interface Fleet<Held = HeldIssue> {
  /** It has never had an issue. */
  isEmpty: boolean;
  counts: Counts;
  leaseSeconds: number;
  /** The first few of each kind. */
  concerns: Concern[];
  moreConcerns: number;
  sessions: AgentSession<Held>[];
  moreClaims: number;
}

export interface Section<Card> {
  issues: Card[];
  total: number;
  /** The count stopped at `total`. */
  orMore?: boolean;
}

export interface QueueView {
  /** Whose agents `next` and `apart` are about. */
  member: string;
  /** What they would get, if they pulled one after another and kept each claim. */
  next: Section<PlacedCard>;
  /** The ready issues that they would not get. */
  apart: Section<ExplainedCard>;
  /** All ready issues, whoever may take them. */
  ready: Section<ExplainedCard>;
  claimed: Section<ExplainedCard>;
  waiting: Section<ExplainedCard>;
  /** Only in answer to a filter. */
  closed: Section<ExplainedCard>;
  /** The filter matched more issues than are looked at. */
  partial: boolean;
}

export interface BoardCard extends IssueCard {
  /** It waits on other issues, so nobody can claim it. */
  isBlocked: boolean;
  /** False for work in review that the caller must leave to another member. */
  mayAccept: boolean;
}

export interface BoardView {
  columns: Record<Status, Section<BoardCard>>;
  partial: boolean;
}

export interface GraphEdge {
  /** `to` waits on `from`, except in an overlap. */
  from: string;
  to: string;
  type: 'blocks' | 'child' | 'overlap';
  /** In an overlap, the first few paths at which the two meet: that of `from`, then that of `to`. */
  paths?: [string, string][];
}

export interface GraphView {
  issues: IssueCard[];
  edges: GraphEdge[];
  /** First to last. */
  criticalPath: string[];
  /** In a large project it is only the longest chain among the issues shown. */
  criticalPathOf: 'backlog' | 'shown';
  /** There are more linked issues than are shown. */
  partial: boolean;
}

export interface IssueView extends IssueDetail {
  messages: Message[];
  overlaps: Overlap[];
  /** False for work in review that the caller must leave to another member. */
  mayAccept: boolean;
  reopen: string | null;
  /** How many earlier comments, and further relations, are left out. */
  moreComments: number;
  moreRelations: number;
  /** How many relations come before those listed. */
  skippedRelations: number;
}

export interface PastIssueView {
  issue: Issue;
  holder: Holder | null;
  checkpoint: Checkpoint | null;
  handoff: string | null;
  comments: Comment[];
}

const filter = {
  query: textOfCharacters(1000)
    .optional()
    .describe('Words in the title or body, or the id that it had before an import'),
  label: textOfCharacters(200).optional().describe('A label, or else a part of one'),
  assignee: name.optional(),
  repository: repository.optional(),
  waitingFor: z.enum(Object.keys(waitInWords) as WaitingFor[]).optional(),
  limit: z.int().min(1).max(500).default(50).describe('Issues in each section'),
};

export const dashOperations = {
  create_dash_link: command<{ path: string; expiresAt: string }>()({
    description: 'Makes a link that signs one browser in to the Dash as you, once.',
    input: {},
    access: 'personReader',
    project: 'optional',
  }),
  dash_agents: query<Fleet>()({
    description: 'What needs a person, and each agent session with the issues that it holds.',
    input: { concerns: z.int().min(1).max(500).optional().describe('How many of each kind; by default 8') },
    access: 'reader',
  }),
  dash_queue: query<QueueView>()({
    description: "What a member's agents will get, in order, and why the other issues wait.",
    input: {
      ...filter,
      status: z.enum(statuses).optional(),
      member: name.optional().describe('Whose agents; by default yours'),
    },
    memberArguments: ['assignee', 'member'],
    access: 'reader',
  }),
  dash_board: query<BoardView>()({
    description: 'The first issues of each status: open ones by priority, closed ones latest first.',
    input: filter,
    memberArguments: ['assignee'],
    access: 'reader',
  }),
  dash_filters: query<{ labels: string[]; repositories: string[] }>()({
    description: 'Up to 1,000 labels, and the repositories that have open issues.',
    input: {},
    access: 'reader',
  }),
  dash_graph: query<GraphView>()({
    description: 'Linked open issues, or the issues around one, with the critical path and overlaps.',
    input: {
      around: identifier.optional(),
      steps: z.int().min(1).optional().describe('How many links to follow from `around`. Without it, all.'),
    },
    access: 'reader',
  }),
  dash_issue: query<IssueView>()({
    description: 'One issue with its messages and overlaps. Unlike get_issue, it cuts no text.',
    input: {
      identifier,
      skipRelations: z.int().min(0).optional().describe('How many of its first links to leave out'),
    },
    access: 'reader',
  }),
  dash_past_issue: query<PastIssueView>()({
    description: 'An issue as it stood after one of its events.',
    input: { identifier, revision: z.int().min(1) },
    access: 'reader',
  }),
};
