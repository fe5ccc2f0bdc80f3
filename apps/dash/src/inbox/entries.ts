import type { Inbox } from '#contract/operations/questions';

/** The most pressing first. Parked issues are last, since an import can bring many that have long waited. */
const kinds = ['questions', 'approvals', 'texts', 'reviews', 'stuck', 'pullRequests', 'holds'] as const;

export type Kind = (typeof kinds)[number];
export type Item<Of extends Kind> = NonNullable<Inbox[Of]>[number];

export type Entry = { [Of in Kind]: { kind: Of; item: Item<Of> } }[Kind] & {
  /** It names what is to be decided. Another question or handover on the same issue is another entry. */
  key: string;
  isGone?: boolean;
};

const subjects: { [Of in Kind]: (item: Item<Of>) => unknown } = {
  questions: ({ questionId }) => questionId,
  approvals: ({ commit }) => commit,
  // Its form holds the text that was shown by itself.
  texts: () => '',
  reviews: ({ at }) => at,
  holds: ({ reason }) => reason,
  stuck: ({ reason }) => reason,
  pullRequests: ({ url }) => url,
};

function entriesIn<Of extends Kind>(inbox: Inbox, kind: Of): Entry[] {
  const items: Item<Of>[] = inbox[kind] ?? [];
  return items.map(
    (item) => ({ kind, item, key: JSON.stringify([kind, item.identifier, subjects[kind](item)]) }) as Entry,
  );
}

export function entriesOf(inbox: Inbox): Entry[] {
  return kinds.flatMap((kind) => entriesIn(inbox, kind));
}

/** No entry moves, so that no button slides under a finger: what has gone keeps its place, and what is new comes last. */
export function steadied(shown: Entry[], latest: Entry[]): Entry[] {
  const entries = new Map<string, Entry>(shown.map((entry) => [entry.key, { ...entry, isGone: true }]));
  for (const entry of latest) entries.set(entry.key, entry);
  return [...entries.values()];
}
