import type { HoldReason } from '#contract/operations/jobs';
import type { FeedbackKind, Provenance } from '#contract/results';
import type { Priority } from '#contract/vocabulary';
import { asStated, issueEventType, type Move, versionByRepository } from '../model/events.js';
import {
  awaitLanding,
  handoverOf,
  type Issue,
  keepClosingTexts,
  landingOf,
  none,
  reasonCharacters,
  showAsComment,
  type SkippedLanding,
  type Source,
  textRef,
} from '../model/issue.js';
import { excerpt, fieldsInWords, quote, thenQuote } from '../model/words.js';

export interface IssueFields {
  title: string;
  body: string;
  priority: Priority;
  work: boolean;
  labels: string[];
  assignee: string | null;
  parent: string | null;
  touches: string[];
  repository: string | null;
  dueAt: string | null;
}

export type LinkType = 'blocked_by' | 'related' | 'duplicate';

type Link = { type: LinkType; target: string };
type Origin = { createdAt?: string; source?: Source; importId?: string; noDependency?: string; filedFrom?: string };
type Wait =
  | { waitingFor: 'person'; holdReason?: HoldReason }
  // `accepted` says that a reviewer has accepted that commit just now.
  | { waitingFor: 'landing'; toLand: string; accepted?: true };

/** The other holds are about the runner's machine, and tell the next holder nothing. */
const feedbackOfHold: Partial<Record<HoldReason, FeedbackKind>> = {
  question: 'question',
  'review-findings': 'review',
  'verify-failed': 'check',
  'base-failing': 'check',
  'landing-failed': 'check',
  'merge-conflict': 'landing',
};

const skippedInWords = { 'no-change': ', with no change', forced: ', unmerged' };

export const issueEvents = {
  IssueCreated: issueEventType<Pick<IssueFields, 'title'> & Partial<IssueFields> & Origin & { status: 'todo' }>({
    version: 2,
    versionFor: versionByRepository,
    texts: ['body'],
    words: ({ source, title, repository }) =>
      `${source ? `imported from ${source.format} ${source.id}` : 'created'}${repository ? ` in ${repository}` : ''}: ${quote(title)}`,
    move: asStated,
    evolve(issue, { position, data }) {
      if (data.createdAt !== undefined) issue.createdAt = Date.parse(data.createdAt);
      issue.source = data.source ?? null;
      issue.importId = data.importId ?? null;
      setFields(issue, data, position);
      issue.filedFrom = data.filedFrom ?? null;
    },
  }),
  IssueEdited: issueEventType<Partial<IssueFields>>({
    version: 2,
    versionFor: versionByRepository,
    texts: ['body'],
    words: (data) => `edited: ${fieldsInWords(data)}`,
    move: ({ assignee }) => ({ assignee }),
    evolve: (issue, { position, data }) => setFields(issue, data, position),
  }),
  // A link has two ends, so the project folds it.
  LinkAdded: issueEventType<Link>({
    version: 1,
    words: ({ type, target }) => `linked: ${type.replace('_', ' ')} ${target}`,
    evolve: null,
  }),
  LinkRemoved: issueEventType<Link>({
    version: 1,
    words: ({ type, target }) => `unlinked: ${type.replace('_', ' ')} ${target}`,
    evolve: null,
  }),
  IssueParked: issueEventType<Move & Wait & { note: string }>({
    version: 1,
    upcast: (stored) => ({ waitingFor: stored.toLand === undefined ? 'person' : 'landing', ...stored }),
    texts: ['note'],
    words: ({ waitingFor, note }) => `${waitingFor === 'landing' ? 'left to land' : 'parked'}: ${quote(note)}`,
    move: asStated,
    feedback(data) {
      if (data.waitingFor !== 'person' || !data.ended) return undefined;
      return data.holdReason ? feedbackOfHold[data.holdReason] : 'question';
    },
    evolve(issue, { position, data }, before) {
      showAsComment(issue, { position });
      if (data.waitingFor === 'landing')
        return awaitLanding(issue, before, { commit: data.toLand, isAccepted: data.accepted ?? false });
      const { holdReason, note } = data;
      const reason = excerpt(holdReason ? note.split('\n')[0]! : note, reasonCharacters);
      issue.parking = { waitingFor: 'person', from: before.parking?.from ?? before.status, reason, holdReason };
    },
  }),
  IssueUnparked: issueEventType<Move>({
    version: 1,
    words: ({ status }) => `unparked; back to ${status}`,
    move: asStated,
    evolve(issue) {
      issue.lapsesInARow = 0;
    },
  }),
  IssueClosed: issueEventType<Move & Provenance & { note?: string; handoff?: string; skipped?: SkippedLanding }>({
    version: 1,
    texts: ['note', 'handoff'],
    words: ({ status, skipped, note }) =>
      `closed as ${status}${skipped ? skippedInWords[skipped] : ''}${thenQuote(note)}`,
    move: asStated,
    evolve(issue, { position, data }, before) {
      keepClosingTexts(issue, position, data);
      // The commit of a reviewer, or of whoever confirms a landing, is not the author's.
      if (before.status !== 'review' && !landingOf(before)) issue.handedOver = handoverOf(data);
      issue.reservation = null;
      if (issue.merge === 'unmerged') return;
      // An untouched worktree counts as merged too, so an earlier report must not outweigh the next one.
      issue.changedFiles = none;
      issue.merge = null;
    },
  }),
  IssueReopened: issueEventType<Move>({
    version: 1,
    words: ({ status }) => `reopened; back to ${status}`,
    move: asStated,
    evolve(issue) {
      issue.merge = null;
      issue.handedOver = null;
      issue.lapsesInARow = 0;
    },
  }),
};

function setFields(issue: Issue, fields: Partial<IssueFields>, position: number): void {
  issue.title = fields.title ?? issue.title;
  issue.priority = fields.priority ?? issue.priority;
  issue.work = fields.work ?? issue.work;
  issue.labels = fields.labels ?? issue.labels;
  issue.touches = fields.touches ?? issue.touches;
  if (fields.body !== undefined) issue.body = fields.body === '' ? null : textRef(position, fields.body);
  if (fields.parent !== undefined) issue.parent = fields.parent;
  if (fields.repository !== undefined) {
    issue.repository = fields.repository;
    issue.filedFrom = null;
  }
  if (fields.dueAt !== undefined) issue.dueAt = fields.dueAt === null ? null : Date.parse(fields.dueAt);
}
