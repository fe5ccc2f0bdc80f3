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
  const { caller } = context;
  const { mailboxes } = context.project;
  if (mailboxes.lettersByAddress.size === 0 || !may(caller, 'write')) return 0;
  const endOf = (letters: Letter[]): number => (upTo === undefined ? letters.length : startOf(letters, upTo, 0));
  let count = 0;
  for (const { address, letters, mark, since, isBroadcast } of unseenBy(context, undefined)) {
    const own = isBroadcast ? mailboxes.sentBy(caller.session, address) : [];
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
  const page: AddressedLetter[] = [];
  let room = pageBytes;
  for (const letter of lettersFor(context, after)) {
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

type AddressedLetter = Letter & { address: string };

/** What a reader has still to see of one address: the letters after a position, and from a time on. */
interface Unseen {
  address: string;
  letters: Letter[];
  mark: number;
  since: Instant;
  /** Its sender is not shown a letter to such an address. */
  isBroadcast: boolean;
}

function lettersFor(context: Recipient, after: number | undefined): AddressedLetter[] {
  const found = unseenBy(context, after).flatMap(({ address, letters, mark, since, isBroadcast }) =>
    letters
      .slice(startOf(letters, mark, since))
      .filter(({ sender }) => !isBroadcast || sender !== context.caller.session)
      .map((letter) => ({ ...letter, address })),
  );
  return found.sort((a, b) => a.position - b.position);
}

function unseenBy(context: Recipient, after: number | undefined): Unseen[] {
  const { project, caller } = context;
  const { mailboxes } = project;
  const broadcasts = ['all', `member:${caller.member}`];
  const own = [`session:${caller.session}`, ...liveClaimsOf(context).map(({ issue }) => `issue:${issue.identifier}`)];
  const isAuditor = !may(caller, 'write');

  return (isAuditor ? [...mailboxes.lettersByAddress.keys()] : [...broadcasts, ...own]).flatMap((address) => {
    const letters = mailboxes.lettersByAddress.get(address);
    if (!letters) return [];
    const isBroadcast = broadcasts.includes(address);
    const since = isBroadcast && after === undefined ? project.now - broadcastLifeMs : 0;
    const readUpTo = mailboxes.readUpTo(caller.session, address);
    // A claim can bring unread messages that are older than the cursor.
    const mark =
      address.startsWith('issue:') && !isAuditor ? Math.min(after ?? readUpTo, readUpTo) : (after ?? readUpTo);
    return { address, letters, mark, since, isBroadcast };
  });
}

/** The index of the first letter after that position and from that time on. Both only rise along a list. */
function startOf(letters: Letter[], mark: number, since: Instant): number {
  let [low, high] = [0, letters.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const { position, at } = letters[middle]!;
    if (position <= mark || at < since) low = middle + 1;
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
