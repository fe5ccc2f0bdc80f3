import { z } from 'zod';
import * as field from '../fields.js';
import { cursor, identifier } from '../fields.js';
import { limits } from '../limits.js';
import { command, query } from '../operation.js';
import type { KnownRepository } from '../repositories.js';
import type { Comment, Cuttable, HistoryEvent, Issue, IssueDetail, IssueSummary, Message } from '../results.js';
import { relationTypes, statuses } from '../vocabulary.js';

const clearable = ['body', 'labels', 'assignee', 'parent', 'blockedBy', 'touches', 'dueAt', 'repository'] as const;
const relation = { sourceId: identifier, targetId: identifier, type: z.enum(relationTypes) };

type Page<Content> = Cuttable & Content & { nextCursor: string | null };

type Saved = Cuttable & {
  issue: Issue;
  unblocked?: string[];
  next?: string;
  /** With `cascade`, the issues under it that were canceled. */
  canceled?: string[];
  /** With `cascade`, those that stay open because they are claimed or await landing. */
  kept?: string[];
  warnings?: string[];
};

export const issueOperations = {
  save_issue: command<Saved>()({
    description:
      'Without identifier, creates an issue: give a title, and either blockedBy or noDependency. With identifier, ' +
      'changes only the fields you send. To finish your claimed issue, send its claimToken, a note, and status done, ' +
      'or status review with a handoff. As reviewer, send done, or todo with a note to send it back. ' +
      'blocked (parked for a person) and canceled need a note.',
    input: {
      identifier: identifier.optional(),
      title: field.title.optional(),
      body: field.body.optional().describe('Markdown'),
      priority: field.priority.optional(),
      work: z.boolean().optional().describe('false if only a person can do it'),
      labels: field.labels.optional(),
      addLabels: field.labels.optional(),
      removeLabels: field.labels.optional(),
      assignee: field.name.optional().describe("A member's name"),
      parent: identifier.optional(),
      touches: field.touches.optional().describe('Repository-relative paths, folders or globs the work will change'),
      repository: field.repository.optional().describe('Default: yours'),
      dueAt: field.time.optional().describe('ISO 8601'),
      blockedBy: field.identifiers.optional().describe('Issues that must close first; adds to those already there'),
      noDependency: field.textOfCharacters(1000).optional().describe('One line on why nothing blocks a new issue'),
      reviewedSimilar: field.identifiers.optional().describe('Look-alikes that you read and found different'),
      status: z.enum(statuses).optional(),
      note: field.note.optional().describe('Outcome and decisions; issues that depend on this one receive it'),
      handoff: field.note.optional().describe('Branch, pull request or commit'),
      commit: field.commit.optional(),
      noChange: z.boolean().optional().describe('There is nothing to merge'),
      cascade: z.boolean().optional().describe('Cancel its children too'),
      reviewer: field.name.optional().describe("A member's name"),
      claimToken: field.claimToken.optional(),
      force: z.boolean().optional().describe('Person keys only'),
      expectedRevision: z.int().min(0).optional().describe('Refuse if the issue was edited since this revision'),
      seenRevision: field.seenRevision,
      clear: z.array(z.enum(clearable)).optional().describe('Fields to empty'),
    },
    memberArguments: ['assignee', 'reviewer', 'handoff'],
    access: 'worker',
    tool: true,
  }),
  get_issue: query<IssueDetail>()({
    description:
      'All about one issue, and why it is or is not ready. In a truncated result, `rest` holds the call for more.',
    input: {
      identifier,
      offset: z.int().min(0).default(0).describe('Where to continue the body, or the part'),
      part: z.string().max(40).default('body').describe('As given in `rest`'),
    },
    access: 'reader',
    tool: true,
  }),
  list_issues: query<Page<{ issues: IssueSummary[]; total: number }>>()({
    description: 'Lists or searches issues, without bodies. It claims nothing: use next_issue to get work.',
    input: {
      status: z.enum([...statuses, 'open']).optional(),
      labels: field.labels.optional().describe('All of these'),
      assignee: field.name.optional(),
      parent: identifier.optional(),
      repository: field.repository.optional(),
      query: field.textOfCharacters(1000).optional().describe('Words in the title or body'),
      ready: z.boolean().default(false).describe('Only ready issues, in dispatch order'),
      limit: z.int().min(1).max(limits.pageSize).default(50),
      cursor: cursor.optional(),
    },
    memberArguments: ['assignee'],
    access: 'reader',
    tool: true,
  }),
  list_repositories: query<{ repositories: KnownRepository[] }>()({
    description: 'The repositories that open issues belong to, or were filed from.',
    input: {},
    access: 'reader',
  }),
  add_relation: command<Cuttable & { issue: IssueSummary }>()({
    description: 'Links two issues, read as "source TYPE target". A link that would close a cycle is refused.',
    input: relation,
    access: 'worker',
    tool: true,
  }),
  remove_relation: command<Cuttable & { issue: IssueSummary }>()({
    description: 'Removes a link between two issues.',
    input: relation,
    access: 'worker',
    tool: true,
  }),
  save_comment: command<Cuttable & { comment: Comment }>()({
    description: 'Adds a comment to any issue. Needs no claim.',
    input: { identifier, body: field.note },
    access: 'worker',
    tool: true,
  }),
  issue_history: query<Page<{ events: HistoryEvent[]; issue: Issue | null }>>()({
    description: "An issue's events, oldest first. With `at`, only those up to then, and the issue as it stood.",
    input: { identifier, at: field.time.optional().describe('ISO 8601'), cursor: cursor.optional() },
    access: 'reader',
    tool: true,
  }),
  send_message: command<Cuttable & { message: Message }>()({
    description: 'Sends a message to other agents. One sent to an issue reaches whoever holds it, now or next.',
    input: {
      to: z.string().max(300).describe('An issue identifier, an agent session, a member, or "all"'),
      body: field.note,
    },
    memberArguments: ['to'],
    access: 'worker',
    tool: true,
  }),
  read_messages: command<Cuttable & { messages: Message[]; nextCursor: string }>()({
    description: 'Your unread messages, or all of yours after a cursor. Call it when a result shows unreadMessages.',
    input: { cursor: cursor.optional() },
    access: 'reader',
    tool: true,
  }),
};
