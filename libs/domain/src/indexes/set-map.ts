const nothing: ReadonlySet<never> = new Set();

/** A set of values for each key. A key goes with its last value. */
export class SetMap<Key, Value> {
  private readonly sets = new Map<Key, Set<Value>>();

  keys(): Key[] {
    return [...this.sets.keys()];
  }

  get(key: Key): ReadonlySet<Value> {
    return this.sets.get(key) ?? nothing;
  }

  add(key: Key, value: Value): void {
    if (!this.sets.get(key)?.add(value)) this.sets.set(key, new Set([value]));
  }

  delete(key: Key, value: Value): void {
    const values = this.sets.get(key);
    if (values?.delete(value) && values.size === 0) this.sets.delete(key);
  }
}
