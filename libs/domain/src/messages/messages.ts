import type { Arguments } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import { may } from '../directory/access.js';
import { actorOf } from '../model/caller.js';
import { systemActor } from '../model/log-state.js';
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

type Reader = Pick<DecisionContext, 'project' | 'caller'>;

export function unreadCount(context: Reader): number {
  const hasNone = context.project.mailboxes.lettersByAddress.size === 0 || !may(context.caller, 'write');
  return hasNone ? 0 : lettersFor(context, undefined).length;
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

type AddressedLetter = Letter & { address: string };

function lettersFor(context: Reader, after: number | undefined): AddressedLetter[] {
  const { project, caller } = context;
  const { mailboxes } = project;
  const broadcasts = ['all', `member:${caller.member}`];
  const own = [`session:${caller.session}`, ...liveClaimsOf(context).map(({ issue }) => `issue:${issue.identifier}`)];
  const isAuditor = !may(caller, 'write');

  const found: AddressedLetter[] = [];
  for (const address of isAuditor ? mailboxes.lettersByAddress.keys() : [...broadcasts, ...own]) {
    const letters = mailboxes.lettersByAddress.get(address) ?? [];
    const isBroadcast = broadcasts.includes(address);
    const since = isBroadcast && after === undefined ? project.now - broadcastLifeMs : 0;
    const readUpTo = mailboxes.readUpTo(caller.session, address);
    // A claim can bring unread messages that are older than the cursor.
    const mark =
      address.startsWith('issue:') && !isAuditor ? Math.min(after ?? readUpTo, readUpTo) : (after ?? readUpTo);
    for (const letter of letters.slice(
      letters.findLastIndex(({ position, at }) => position <= mark || at < since) + 1,
    )) {
      if (!isBroadcast || letter.sender !== caller.session) found.push({ ...letter, address });
    }
  }
  return found.sort((a, b) => a.position - b.position);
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
