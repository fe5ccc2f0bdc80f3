import type { DibsClient } from '#contract/client';
import type { WaitingText } from '#contract/operations/forge';
import { Refusal } from '#contract/refusal';
import type { IssueSummary } from '#contract/results';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { questions } from '../terminal/questions.js';
import { oneLine, quote } from '../terminal/quote.js';
import { statusInWords } from '../terminal/status-words.js';

export interface TextOptions extends OutputOptions {
  /** The start of a text's hash, or true for whichever text waits. */
  text?: string | true;
  decline?: boolean;
  show?: boolean;
  yes?: boolean;
}

/** While a commit waits, an outsider's edit must not take the approval that was meant for the merge. */
export function isAboutText(
  { waitingFor, hasWaitingText }: IssueSummary,
  { text, decline, show }: TextOptions,
): boolean {
  return Boolean(text ?? decline ?? show ?? (hasWaitingText && waitingFor !== 'landing'));
}

/** The server refuses any text but the one that waits, so an edit is never approved unseen. */
export async function approveText(
  client: DibsClient,
  { identifier }: IssueSummary,
  options: TextOptions,
): Promise<void> {
  const { text } = await client.call('get_waiting_text', { identifier });
  if (!text) throw new Refusal('NOT_ELIGIBLE', `${identifier} has no outsider's text that waits for approval.`);
  if (options.show) return printResult(options, { text }, () => waitingTextInWords(identifier, text));

  const { decline = false } = options;
  const seen = typeof options.text === 'string' ? options.text.trim().toLowerCase() : undefined;
  if (seen !== undefined && !/^[0-9a-f]{12,64}$/.test(seen))
    throw new Refusal(
      'INVALID',
      `Give --text at least 12 characters of a hash, as \`dibs approve ${identifier} --show\` prints it.`,
    );
  const textHash = seen === undefined || text.textHash.startsWith(seen) ? text.textHash : seen;

  const ask = seen === undefined && !options.yes ? await questions() : undefined;
  if (seen === undefined && (ask || !options.json)) printNotice(waitingTextInWords(identifier, text));
  // An Enter that was typed ahead must not approve a stranger's text.
  if (ask && !(await ask.confirm(decline ? 'Drop this edit?' : 'Give this text to agents?', false)))
    return printResult(options, { approved: false, textHash }, () => `The text of ${identifier} goes on waiting.`);

  const result = await client.call('approve', { identifier, textHash, ...(decline && { decline }) });
  const deed = `${decline ? 'Declined the edit' : 'Approved the text'} of ${identifier}`;
  const { issue } = result;
  const place = issue.status === 'todo' ? 'in the queue' : statusInWords(issue);
  printResult(options, { ...result, approved: !decline, textHash }, () => `${deed}. It is ${place}.`);
}

/** As source, and set off, so that nothing in it is hidden or can pass for the command's own words. */
function waitingTextInWords(identifier: string, text: WaitingText): string {
  const { title, body, author, textHash, isEdit, hadHiddenText } = text;
  const lines = body === '' ? 0 : body.split('\n').length;
  return [
    `${identifier}: ${isEdit ? 'an edit of an issue' : 'an issue'} by ${JSON.stringify(oneLine(author))}, who has no write access.`,
    'Title:',
    quote(title),
    ...(body === '' ? [] : ['Body:', quote(body)]),
    ...(hadHiddenText ? ['Comments or invisible characters were taken out. Agents will not get them.'] : []),
    `That is text ${textHash.slice(0, 16)}, with ${lines} ${lines === 1 ? 'line' : 'lines'} of body.`,
  ].join('\n');
}
