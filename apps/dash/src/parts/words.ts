import type { Status } from '#contract/vocabulary';

export const statusNames: Record<Status, string> = {
  todo: 'To do',
  doing: 'Doing',
  review: 'In review',
  blocked: 'Parked',
  done: 'Done',
  canceled: 'Canceled',
};

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** `leaseSeconds` and `LeaseExpired` as "Lease seconds" and "Lease expired". */
export const spelledOut = (name: string): string => capitalized(name.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase());

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

const uuid = /([0-9a-f]{4})[0-9a-f]{4}(?:-?[0-9a-f]{4}){5}([0-9a-f]{4})/gi;

/** A session is `KEYID:NAME`. Names can differ anywhere, so only a random id in one is shortened. */
export function sessionName(session: string): string {
  return session.slice(session.indexOf(':') + 1).replace(uuid, '$1…$2');
}
