import type { Question } from '#contract/operations/questions';
import { oneLine, quote } from '../terminal/quote.js';

export function heading({ identifier, title }: { identifier: string; title: string }, remark?: string): string {
  return `  ${identifier}  ${oneLine(title)}${remark === undefined ? '' : ` (${remark})`}`;
}

/** Nothing, where there are no entries. */
export function listed(title: string, entries: string[], more = 0): string[] {
  if (entries.length === 0) return [];
  return [[title, ...entries, ...(more > 0 ? [`  and ${more} more`] : [])].join('\n')];
}

export function describeQuestions(questions: Question[], more: number): string[] {
  const entries = questions.map((one) =>
    [
      heading(one, `asked by ${one.by}'s agent`),
      quote(one.question, '    '),
      ...(one.truncated ? [`    Read the rest with \`dibs show ${one.identifier}\`.`] : []),
      ...one.options.map((option) => `    - ${oneLine(option)}`),
    ].join('\n'),
  );
  return listed('Questions, for `dibs answer ID TEXT`:', entries, more);
}
