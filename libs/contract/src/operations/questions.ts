import { z } from 'zod';
import { claimToken, identifier, listOf, notBlank, note, textOfCharacters } from '../fields.js';
import { command, query } from '../operation.js';
import type { Addressee } from '../org.js';
import type { PullRequestInfo, PullRequestTrouble } from '../pull-requests.js';
import type { Cuttable, IssueSummary } from '../results.js';
import type { WaitReason } from './delivery.js';
import type { HoldReason } from './jobs.js';

export const questionLimits = { options: 10, optionCharacters: 200, inboxEntries: 100, inboxCharacters: 2000 } as const;

interface InboxEntry {
  identifier: string;
  title: string;
  /** Since when it waits. */
  at: string;
}

interface Revised {
  /** The issue's, for `seenRevision`. */
  revision: number;
}

interface Addressed {
  /** Whom the org chart sends it to. Absent where it is for everybody. */
  for?: Addressee;
}

export interface Question extends InboxEntry, Addressed, Cuttable {
  questionId: number;
  question: string;
  options: string[];
  by: string;
}

export interface InboxLists<Asked = Question> {
  questions: Asked[];
  /** Those that the caller may give, in dispatch order. The other lists are oldest first. */
  reviews: (InboxEntry & Revised & { authors: string[] })[];
  approvals: (InboxEntry & Revised & { authors: string[]; branch: string; commit: string; url?: string })[];
  /** Issues with an outsider's text to approve. `get_waiting_text` gives it; `title` is not from it. */
  texts: (InboxEntry & { isEdit: boolean })[];
  /** Finished work that cannot land, through no fault of its own. */
  stuck: (InboxEntry & { reason: WaitReason | PullRequestTrouble | 'no-lander'; message: string; url?: string })[];
  /** What is parked for a person. `resumeAs` is the status that puts it back where it was. */
  holds: (InboxEntry &
    Revised &
    Addressed & { reason: string; holdReason: HoldReason | null; resumeAs: 'todo' | 'review' })[];
}

export interface Inbox<Asked = Question> extends InboxLists<Asked> {
  /** How many each list leaves out. */
  more: Record<keyof InboxLists, number>;
  /** How many questions and holds are left out because the org chart sends them to others, if any are. */
  forOthers?: number;
  /** Those that wait for reviews on the forge, if any do. */
  pullRequests?: (InboxEntry & PullRequestInfo)[];
  /** Where the caller's member has missed a message that is too old to count as unread: a cursor for `read_messages`. */
  messageCursor?: string;
}

const option = notBlank(textOfCharacters(questionLimits.optionCharacters));

export const questionOperations = {
  ask_person: command<Cuttable & { issue: IssueSummary; next?: string }>()({
    description:
      'Asks what only a person can decide. Commit and checkpoint first: your claim ends, and the next grant has the answer.',
    input: {
      identifier,
      question: note,
      options: listOf(option, questionLimits.options).optional(),
      claimToken: claimToken.optional(),
    },
    access: 'worker',
    tool: true,
  }),
  answer_question: command<Cuttable & { issue: IssueSummary }>()({
    description: "Answers an issue's open question, and returns the issue to the queue, in the asker's lane.",
    input: {
      identifier,
      answer: note,
      questionId: z.int().min(1).optional().describe('Refuse if this is no longer the open question'),
    },
    access: 'person',
  }),
  inbox: query<Inbox>()({
    description: "What waits for a person: questions, reviews, approvals, outsiders' texts, stuck landings and holds.",
    input: {
      identifier: identifier.optional().describe('Only this issue, with the whole of its question'),
      all: z.boolean().optional().describe('Also the questions and holds that the org chart sends to others'),
    },
    access: 'reader',
  }),
  count_inbox: query<{ count: number }>()({
    description: "How many things wait in the caller's inbox.",
    input: {},
    access: 'reader',
  }),
};
