import type { Arguments } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import { may } from '../directory/access.js';
import { actorOf } from '../model/caller.js';
import { type Issue, liveClaim } from '../model/issue.js';
import { systemActor } from '../model/log-state.js';
import type { Instant } from '../model/time.js';
import { type DecisionContext, liveClaimsOf } from '../project/context.js';
import type { Project } from '../project/project.js';
import type { Letter } from './events.js';

/** A new agent session is not shown older messages to its member or to all as unread. */
const broadcastLifeMs = 24 * 60 * 60 * 1000;
const pageBytes = 16_000;
const messageFieldBytes = 300;

const streamOf = (project: Project): string => `messages-${project.prefix}`;

export function sendMessage(context: DecisionContext, { to, body }: Arguments<'send_message'>): { messageIn: number } {
  const data = { ...recipientOf(context, to.trim()), body };
  return {
    messageIn: context.project.record(
      streamOf(context.project),
      { type: 'MessageSent', data },
      actorOf(context.caller),
    ),
  };
}

/** A message from the queue itself to whoever holds an issue. */
export function postNotice(project: Project, identifier: string, body: string): void {
  const data = { to: identifier, address: `issue:${identifier}`, body };
  project.record(streamOf(project), { type: 'MessageSent', data }, systemActor);
}

/** Passes on what a person does to an issue that another session holds. Later holders find it in their grants. */
export function tellHolder({ project, caller }: DecisionContext, issue: Issue, body: string): void {
  const session = liveClaim(issue, project.now)?.session;
  if (session === undefined || session === caller.session || !may(caller, 'giveFeedback')) return;
  const data = { to: issue.identifier, address: `session:${session}`, body };
  project.record(streamOf(project), { type: 'MessageSent', data }, actorOf(caller));
}

type Recipient = Pick<DecisionContext, 'project' | 'caller'>;

/** Every result says it, so it must not take longer as they pile up. */
export function unreadCount(context: Recipient, upTo?: number): number {
  if (context.project.mailboxes.letters.length === 0 || !may(context.caller, 'write')) return 0;
  const endOf = (letters: Letter[]): number => (upTo === undefined ? letters.length : startOf(letters, upTo, 0));
  let count = 0;
  for (const address of addressesOf(context)) {
    const { letters, own, mark, since } = unseenAt(context, address, undefined);
    const countIn = (some: Letter[]): number => Math.max(0, endOf(some) - startOf(some, mark, since));
    count += countIn(letters) - countIn(own);
  }
  return count;
}

/** The next page of the caller's messages: the unread ones, or all after a position. Reading marks them as read. */
export function readMessages(
  context: DecisionContext,
  after: number | undefined,
): { messagesIn: number[]; upTo: number } {
  const { project, caller } = context;
  const page: Letter[] = [];
  let room = pageBytes;
  for (const letter of may(caller, 'write') ? ownLetters(context, after) : allLetters(context, after)) {
    room -= letter.bytes + messageFieldBytes;
    if (room < 0 && page.length > 0) break;
    page.push(letter);
  }
  const upTo = page.at(-1)?.position ?? project.position;
  const unread = page.filter(({ position, address }) => position > project.mailboxes.readUpTo(caller.session, address));
  if (unread.length > 0 && may(caller, 'write')) {
    const data = { addresses: [...new Set(unread.map(({ address }) => address))], upTo };
    project.record(streamOf(project), { type: 'MessagesRead', data }, actorOf(caller));
  }
  return { messagesIn: page.map(({ position }) => position), upTo: Math.max(upTo, after ?? 0) };
}

/** A cursor from which the caller also gets what its member was sent too long ago to count as unread. */
export function cursorBeforeMissed({ project, caller }: Recipient): number | undefined {
  const address = `member:${caller.member}`;
  const letters = project.mailboxes.lettersByAddress.get(address) ?? [];
  const missed = letters[startOf(letters, project.mailboxes.readUpTo(caller.session, address), 0)];
  return missed && missed.at < project.now - broadcastLifeMs ? missed.position - 1 : undefined;
}

/** What a reader has still to see of one address: the letters after a position, and from a time on. */
interface Unseen {
  letters: Letter[];
  /** Those of them that the reader sent, and is not shown. */
  own: Letter[];
  mark: number;
  since: Instant;
}

function addressesOf(context: Recipient): string[] {
  const { member, session } = context.caller;
  const held = liveClaimsOf(context).map(({ issue }) => `issue:${issue.identifier}`);
  return ['all', `member:${member}`, `session:${session}`, ...held];
}

function unseenAt({ project, caller }: Recipient, address: string, after: number | undefined): Unseen {
  const { mailboxes } = project;
  const isBroadcast = address === 'all' || address === `member:${caller.member}`;
  const readUpTo = mailboxes.readUpTo(caller.session, address);
  // A claim can bring unread messages that are older than the cursor.
  const isOfClaim = address.startsWith('issue:') && may(caller, 'write');
  return {
    letters: mailboxes.lettersByAddress.get(address) ?? [],
    own: isBroadcast ? mailboxes.sentBy(caller.session, address) : [],
    mark: isOfClaim ? Math.min(after ?? readUpTo, readUpTo) : (after ?? readUpTo),
    since: isBroadcast && after === undefined ? project.now - broadcastLifeMs : 0,
  };
}

/** The caller's addresses, merged only as far as the result is read. */
function* ownLetters(context: Recipient, after: number | undefined): Generator<Letter> {
  const heads = addressesOf(context).map((address) => {
    const unseen = unseenAt(context, address, after);
    return { unseen, letter: firstAfter(unseen, 0) };
  });
  const positionOf = ({ letter }: (typeof heads)[number]): number => letter?.position ?? Infinity;
  for (;;) {
    const head = heads.reduce((first, other) => (positionOf(other) < positionOf(first) ? other : first));
    if (!head.letter) return;
    yield head.letter;
    head.letter = firstAfter(head.unseen, head.letter.position);
  }
}

/** An auditor reads every address. */
function* allLetters(context: Recipient, after: number | undefined): Generator<Letter> {
  const { letters } = context.project.mailboxes;
  for (let index = startOf(letters, after ?? 0, 0); index < letters.length; index++) {
    const letter = letters[index]!;
    if (firstAfter(unseenAt(context, letter.address, after), letter.position - 1) === letter) yield letter;
  }
}

/** The reader's own letters are passed in one search: the two lists agree up to the first that another sent. */
function firstAfter({ letters, own, mark, since }: Unseen, position: number): Letter | undefined {
  const start = startOf(letters, Math.max(mark, position), since);
  const ownStart = startOf(own, Math.max(mark, position), since);
  return letters[start + countWhile(own.length - ownStart, (step) => letters[start + step] === own[ownStart + step])];
}

/** The index of the first letter after that position and from that time on. Both only rise along a list. */
function startOf(letters: Letter[], mark: number, since: Instant): number {
  return countWhile(letters.length, (index) => {
    const { position, at } = letters[index]!;
    return position <= mark || at < since;
  });
}

/** For how many indexes a test holds, if it never holds again once it has failed. */
function countWhile(length: number, holds: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function recipientOf({ project, roster }: DecisionContext, to: string): { to: string; address: string } {
  if (to.toLowerCase() === 'all') return { to: 'all', address: 'all' };
  const identifier = project.find(to)?.issue.identifier;
  if (identifier !== undefined) return { to: identifier, address: `issue:${identifier}` };
  const member = roster.memberNamed(to);
  if (member !== undefined) return { to: member, address: `member:${member}` };
  if (roster.keyOpens(to.split(':')[0]!, project.prefix)) return { to, address: `session:${to}` };
  throw Refusal.advising(
    'NOT_FOUND',
    `${quoted(to)} is no issue, member or agent session of ${project.prefix}.`,
    'findSession',
  );
}
