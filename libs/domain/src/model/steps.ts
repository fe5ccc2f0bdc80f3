/**
 * Work that may take long, as a generator. Other projects are served at each `yield`. No other decision about the same
 * project runs in between, so a decision in steps is still all or nothing.
 */
export type Steps<Answer> = Generator<undefined, Answer, undefined>;

export function isSteps<Answer>(work: Answer | Steps<Answer>): work is Steps<Answer> {
  return (work as { [Symbol.toStringTag]?: string } | undefined)?.[Symbol.toStringTag] === 'Generator';
}

/** Takes all of its steps without a pause. */
export function atOnce<Answer>(work: Answer | Steps<Answer>): Answer {
  if (!isSteps(work)) return work;
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** `map`, with a step for each item. */
export function* mapInSteps<Item, Mapped>(
  items: readonly Item[],
  map: (item: Item, index: number) => Mapped,
): Steps<Mapped[]> {
  const mapped: Mapped[] = [];
  for (const item of items) {
    mapped.push(map(item, mapped.length));
    yield;
  }
  return mapped;
}
