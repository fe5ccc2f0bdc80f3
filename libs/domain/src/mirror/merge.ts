import { limits } from '#contract/limits';
import type { Agreed, Mirror, Sending } from './events.js';

// The rules of merging one field, against what each side had when they last agreed.

/** `keep` leaves ours, which may then go out. In a `conflict` the forge wins too, and ours must be kept somewhere. */
export type Verdict = 'keep' | 'agree' | 'take' | 'conflict';

/** The fields of a forge issue that Dibs may write, with the texts as digests. */
export interface Theirs {
  title: string;
  body: string;
  labels: string[];
  closed: boolean;
}

export function mergeValue<Value>(agreed: Agreed<Value>, ours: Value, theirs: Value): Verdict {
  if (ours === theirs) return 'agree';
  if (theirs === agreed.theirs) return 'keep';
  return hasChanged(agreed, ours) ? 'conflict' : 'take';
}

/** Catching up with what the forge had is no change of ours. */
export function hasChanged<Value>(agreed: Agreed<Value>, ours: Value): boolean {
  return ours !== agreed.ours && ours !== agreed.theirs;
}

export function without<Item>(items: readonly Item[], others: readonly Item[]): Item[] {
  const dropped = new Set(others);
  return items.filter((item) => !dropped.has(item));
}

export function union<Item>(items: readonly Item[], others: readonly Item[]): Item[] {
  return [...new Set([...items, ...others])];
}

function shared<Item>(items: readonly Item[], others: readonly Item[]): Item[] {
  return without(items, without(items, others));
}

/** Each label is a field of its own, so labels never conflict. */
export function mergeLabels(
  agreed: Agreed<string[]>,
  ours: string[],
  theirs: string[],
): { labels: string[]; agreed: Agreed<string[]> } {
  const added = without(theirs, agreed.theirs);
  const removed = without(agreed.theirs, theirs);
  const labels = union(without(ours, removed), added).slice(0, limits.labels);
  return { labels, agreed: { ours: union(without(agreed.ours, removed), shared(added, labels)), theirs } };
}

/**
 * Agrees on as much of an unconfirmed write as the forge shows. An edit takes several requests, so any part of it may
 * have arrived. The rest counts as our change still, and goes out again.
 */
export function afterSending(mirror: Mirror, theirs: Theirs): Mirror {
  const { sending } = mirror;
  if (!sending) return mirror;
  const added = shared(sending.addLabels ?? [], theirs.labels);
  const removed = without(sending.removeLabels ?? [], theirs.labels);
  return {
    ...mirror,
    title: sending.title?.theirs === theirs.title ? sending.title : mirror.title,
    body: sending.body?.theirs === theirs.body ? sending.body : mirror.body,
    closed: sending.closed === theirs.closed ? { ours: theirs.closed, theirs: theirs.closed } : mirror.closed,
    labels: {
      ours: union(without(mirror.labels.ours, removed), added),
      theirs: union(without(mirror.labels.theirs, removed), added),
    },
    sending: null,
  };
}

/** After a write that was answered. What the forge trimmed, respelled or ignored is not sent over and over. */
export function afterAnswer(mirror: Mirror, sending: Sending, answer: Theirs): Mirror {
  const settled = afterSending({ ...mirror, sending }, answer);
  const { title, body, closed, addLabels = [], removeLabels = [] } = sending;
  return {
    ...settled,
    title: title ? { ours: title.ours, theirs: answer.title } : settled.title,
    body: body ? { ours: body.ours, theirs: answer.body } : settled.body,
    closed: closed === undefined ? settled.closed : { ...settled.closed, ours: closed },
    labels: { ...settled.labels, ours: union(without(settled.labels.ours, removeLabels), addLabels) },
  };
}
