import type { Provenance } from '#contract/results';
import { asStated, issueEventType, type Move } from '../model/events.js';
import { type Author, handoverOf, textRef } from '../model/issue.js';
import { quote, thenQuote } from '../model/words.js';

export const reviewEvents = {
  IssueSubmitted: issueEventType<Move & Provenance & { handoff?: string; authors: Author[]; byRunner?: true }>({
    version: 1,
    texts: ['handoff'],
    words: ({ assignee, handoff }) => `submitted for review${assignee ? ` by ${assignee}` : ''}${thenQuote(handoff)}`,
    move: asStated,
    evolve(issue, { at, position, data }) {
      if (data.handoff !== undefined) issue.handoff = textRef(position, data.handoff);
      issue.submission = { authors: data.authors, at, commit: data.commit, byRunner: data.byRunner };
      issue.handedOver = handoverOf(data);
      issue.lapsesInARow = 0;
    },
  }),
  IssueSentBack: issueEventType<Move & { note: string }>({
    version: 1,
    texts: ['note'],
    words: ({ note }) => `sent back: ${quote(note)}`,
    move: asStated,
    evolve(issue, { position, data }) {
      issue.checkpoint = textRef(position, data.note);
      issue.lapsesInARow = 0;
    },
  }),
};
