import type { Question } from '#contract/operations/questions';
import type { Addressee } from '#contract/org';
import { oneLine, quote } from '../terminal/quote.js';

/** Of a long question, which is most often asked at its end. */
const [firstLines, lastLines] = [5, 15];

export function heading({ identifier, title }: { identifier: string; title: string }, remark?: string): string {
  return `  ${identifier}  ${oneLine(title)}${remark === undefined ? '' : ` (${remark})`}`;
}

export function addresseeInWords(asked: Addressee | undefined): string | undefined {
  return asked && `for ${asked.members.join(', ')}, of ${asked.role}`;
}

/** Nothing, where there are no entries. */
export function listed(title: string, entries: string[], more = 0): string[] {
  if (entries.length === 0) return [];
  return [[title, ...entries, ...(more > 0 ? [`  and ${more} more`] : [])].join('\n')];
}

export function describeQuestions(questions: Question[], more: number): string[] {
  return listed('Questions, for `dibs answer ID TEXT`:', questions.map(describeQuestion), more);
}

function describeQuestion(one: Question): string {
  const lines = quote(one.question, '    ').split('\n');
  const isLong = lines.length > firstLines + lastLines + 1;
  return [
    heading(one, [`asked by ${one.by}'s agent`, addresseeInWords(one.for)].filter(Boolean).join('; ')),
    ...(isLong ? [...lines.slice(0, firstLines), '    …', ...lines.slice(-lastLines)] : lines),
    ...(isLong || one.truncated ? [`    Read all of it with \`dibs show ${one.identifier}\`.`] : []),
    ...one.options.map((option) => `    - ${oneLine(option)}`),
  ].join('\n');
}
