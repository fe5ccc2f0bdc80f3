import type { Feedback, FeedbackKind } from '#contract/results';

const headings: Record<FeedbackKind, string> = {
  question: 'Question by',
  answer: 'Answer by',
  review: 'Sent back by',
  landing: 'Could not be merged, for',
  check: 'Failed its tests, for',
  comment: 'Comment by',
};

export function feedbackInWords({ kind, by, at, text, options = [] }: Feedback): string {
  const heading =
    by === '(forge)' && kind !== 'comment' ? 'From its pull request' : `${headings[kind] ?? 'From'} ${by}`;
  return `${heading} at ${at}:\n${[text.trimEnd(), ...options].join('\n- ')}`;
}
