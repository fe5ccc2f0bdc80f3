import { connectForIssue, type ProjectOptions } from '#agent/connection';
import { type OutputOptions, printResult } from '../terminal/output.js';

/** A parked issue has no question of its own, so there the text becomes a comment, which its next grant has too. */
export async function answer(
  identifier: string,
  words: string[],
  options: OutputOptions & ProjectOptions,
): Promise<void> {
  const client = await connectForIssue(options, identifier);
  const text = words.join(' ');
  const [hold] = (await client.call('inbox', { identifier })).holds;
  const result = await (hold
    ? client.call('save_issue', { identifier, status: hold.resumeAs, note: text })
    : client.call('answer_question', { identifier, answer: text }));
  const { issue } = result;
  const lane = issue.assignee === null ? '' : `, in ${issue.assignee}'s lane`;
  const place = issue.status === 'review' ? 'in review' : 'in the queue';
  printResult(options, result, () => `Answered ${issue.identifier}. It is back ${place}${lane}.`);
}
