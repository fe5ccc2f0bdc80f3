/**
 * A list that only grows, and is never changed in place. Its runs have lengths that are falling powers of two, so a new
 * item copies few others, and all versions of it together take n log n of memory. It is plain data, for snapshots.
 */
export type Pile<Item> = readonly (readonly Item[])[];

export function piled<Item>(pile: Pile<Item>, item: Item): Pile<Item> {
  const runs = [...pile];
  let last = [item];
  while (runs.at(-1)?.length === last.length) last = runs.pop()!.concat(last);
  return runs.concat([last]);
}

export function sizeOf(pile: Pile<unknown>): number {
  return pile.reduce((size, run) => size + run.length, 0);
}

/** Oldest first: all of them, or only the latest so many. */
export function itemsOf<Item>(pile: Pile<Item>, latest = Infinity): Item[] {
  return pile.reduceRight<Item[]>(
    (items, run) => (items.length < latest ? run.slice(items.length - latest).concat(items) : items),
    [],
  );
}
