import { connectToProject, type ProjectOptions } from '#agent/connection';
import type { DibsClient } from '#contract/client';
import type { Inbox } from '#contract/operations/questions';
import type { Message } from '#contract/results';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { quote } from '../terminal/quote.js';
import { addresseeInWords, describeQuestions, heading, listed } from './questions.js';

export async function inbox(options: OutputOptions & ProjectOptions & { all?: boolean }): Promise<void> {
  // One session in every terminal, so that a message is shown once.
  const client = (await connectToProject(options)).with({ session: 'inbox' });
  const { messageCursor, unreadMessages, ...lists } = await client.call('inbox', { all: options.all });
  const messages = (messageCursor ?? unreadMessages) ? await readMessages(client, messageCursor) : [];
  const ships = lists.stuck.length > 0 && (await client.call('get_settings', {})).settings.delivery === 'pr';
  printResult(options, { ...lists, messages }, () => describe(lists, messages, ships));
}

async function readMessages(client: DibsClient, from: string | undefined): Promise<Message[]> {
  const all: Message[] = [];
  for (let cursor = from; ;) {
    const { messages, nextCursor } = await client.call('read_messages', { cursor });
    if (messages.length === 0) return all;
    for (const message of messages) all.push(await wholeMessage(client, message));
    cursor = nextCursor;
  }
}

async function wholeMessage(client: DibsClient, { truncated, rest, ...message }: Message): Promise<Message> {
  if (!rest) return message;
  const [more] = (await client.call('read_messages', rest[0]!.arguments)).messages;
  return { ...message, body: message.body + (await wholeMessage(client, more!)).body };
}

function addressOf({ url }: { url?: string | null }): string {
  return url ? `\n    ${url}` : '';
}

function describe(
  { questions, reviews, approvals, texts = [], stuck, pullRequests = [], holds, more, forOthers }: Inbox,
  messages: Message[],
  ships: boolean,
): string {
  const reviewLines = reviews.map((one) => heading(one, `by ${one.authors.join(', ')}`));
  const approvalLines = approvals.map(
    (one) => heading(one, `${one.commit.slice(0, 12)} of ${one.branch}`) + addressOf(one),
  );
  const textLines = texts.map((one) => heading(one, `${one.isEdit ? 'edited' : 'new'} at ${one.at}`));
  const stuckLines = stuck.map((one) => `${heading(one, one.reason)}${addressOf(one)}\n${quote(one.message, '    ')}`);
  const forgeLines = pullRequests.map((one) => `${heading(one)}${addressOf(one)}\n${quote(one.message, '    ')}`);
  const holdLines = holds.map((one) => {
    const evidence = one.holdReason ? [`    See why with \`dibs show ${one.identifier}\`.`] : [];
    return [heading(one, addresseeInWords(one.for)), quote(one.reason, '    '), ...evidence].join('\n');
  });
  const messageLines = messages.map(({ from, to, at, body }) => `  ${from} to ${to}, at ${at}\n${quote(body, '    ')}`);
  const lander = ships ? 'ship' : 'land';
  const sections = [
    ...describeQuestions(questions, more.questions),
    ...listed('Reviews, for `dibs claim ID`:', reviewLines, more.reviews),
    ...listed('Pull requests to review on the forge. `dibs claim ID` opens their code:', forgeLines),
    ...listed('Merges to approve, with `dibs approve ID`:', approvalLines, more.approvals),
    ...listed("Outsiders' texts to read, with `dibs approve ID --text`:", textLines, more.texts),
    ...listed(`Stuck landings. Mend the cause, and \`dibs ${lander} ID\` tries again at once:`, stuckLines, more.stuck),
    ...listed('Parked for a person, until `dibs answer ID TEXT`:', holdLines, more.holds),
    ...listed('New messages:', messageLines),
  ];
  const others = forOthers ? `\n\nQuestions and holds for other people: ${forOthers}. See \`dibs inbox --all\`.` : '';
  return (sections.join('\n\n') || 'Nothing needs you.') + others;
}
