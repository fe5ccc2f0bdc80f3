/** A value's place in a heap, by which it is removed without a search. */
export interface Slot<Value> {
  readonly value: Value;
  readonly heap: Heap<Value>;
  index: number;
}

export type Compare<Value> = (a: Value, b: Value) => number;

/** An indexed binary min-heap. A value must not change its order while it is inside. */
export class Heap<Value> {
  private readonly slots: Slot<Value>[] = [];

  constructor(private readonly compare: Compare<Value>) {}

  get size(): number {
    return this.slots.length;
  }

  get first(): Value | undefined {
    return this.slots[0]?.value;
  }

  /** A copy, in no order. */
  values(): Value[] {
    return this.slots.map(({ value }) => value);
  }

  add(value: Value): Slot<Value> {
    const slot = { value, heap: this, index: this.slots.length };
    this.slots.push(slot);
    this.sift(slot, slot.index);
    return slot;
  }

  remove(slot: Slot<Value>): void {
    const last = this.slots.pop()!;
    if (last !== slot) this.sift(last, slot.index);
  }

  /**
   * Walks several heaps as one, in order, changing none. The first k values cost k log k, whatever their size.
   * `inside` may give a further heap for a value, none of whose own values comes before it.
   */
  static *inOrder<Value>(
    heaps: Iterable<Heap<Value>>,
    compare: Compare<Value>,
    inside?: (value: Value) => Heap<Value> | undefined,
  ): Generator<Value> {
    const frontier = new Heap<Slot<Value>>((a, b) => compare(a.value, b.value));
    for (const heap of heaps) if (heap.slots[0]) frontier.add(heap.slots[0]);
    for (let next = frontier.slots[0]; next; next = frontier.slots[0]) {
      const { value, heap, index } = next.value;
      yield value;
      frontier.remove(next);
      for (const child of heap.slots.slice(2 * index + 1, 2 * index + 3)) frontier.add(child);
      const inner = inside?.(value)?.slots[0];
      if (inner) frontier.add(inner);
    }
  }

  private sift(slot: Slot<Value>, from: number): void {
    const { slots, compare } = this;
    let index = from;
    while (index > 0 && compare(slot.value, slots[(index - 1) >> 1]!.value) < 0)
      index = this.move(slots[(index - 1) >> 1]!, index);
    for (let left = slots[2 * index + 1]; left; left = slots[2 * index + 1]) {
      const right = slots[2 * index + 2];
      const child = right && compare(right.value, left.value) < 0 ? right : left;
      if (compare(child.value, slot.value) >= 0) break;
      index = this.move(child, index);
    }
    this.move(slot, index);
  }

  /** Returns the index that the slot had. */
  private move(slot: Slot<Value>, to: number): number {
    const from = slot.index;
    this.slots[to] = slot;
    slot.index = to;
    return from;
  }
}
