import type { Provenance } from '#contract/results';
import { asStated, issueEventType, type Move } from '../model/events.js';
import { type Author, handoverOf, type SkippedLanding, textRef } from '../model/issue.js';
import { quote, thenQuote } from '../model/words.js';

export const reviewEvents = {
  IssueSubmitted: issueEventType<
    Move & Provenance & { handoff?: string; authors: Author[]; byRunner?: true; skipped?: SkippedLanding }
  >({
    version: 1,
    texts: ['handoff'],
    words: ({ assignee, handoff }) =>
      `submitted for ${assignee ? `${assignee} to review` : 'review'}${thenQuote(handoff)}`,
    move: asStated,
    evolve(issue, { at, position, data }) {
      if (data.handoff !== undefined) issue.handoff = textRef(position, data.handoff);
      const { authors, commit, byRunner, skipped } = data;
      issue.submission = { authors, at, commit, byRunner, skipped };
      issue.handedOver = handoverOf(data);
      issue.lapsesInARow = 0;
    },
  }),
  IssueSentBack: issueEventType<Move & { note: string }>({
    version: 1,
    texts: ['note'],
    words: ({ note }) => `sent back: ${quote(note)}`,
    move: asStated,
    feedback: (_data, before) => (before.status === 'review' ? 'review' : 'landing'),
    evolve(issue, { position, data }) {
      issue.checkpoint = textRef(position, data.note);
      issue.lapsesInARow = 0;
    },
  }),
};
