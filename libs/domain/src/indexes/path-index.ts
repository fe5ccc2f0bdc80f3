import type { Steps } from '../model/steps.js';
import { type Effort, pathSearches } from './effort.js';
import { GlobSet } from './glob-set.js';
import { isGlob, mayOverlap, type Pattern } from './pattern.js';
import { PlainPaths } from './plain-paths.js';
import { Trie } from './trie.js';

export interface Entry<Value> {
  pattern: Pattern;
  value: Value;
}

/** Patterns filed under their literal folders, so that a search compares only those above and below its own. */
export class PathIndex<Value> {
  private readonly byKey = new Map<string, Entry<Value>>();
  private readonly plain = new PlainPaths<Entry<Value>>();
  private readonly globs = new Trie<GlobSet<Entry<Value>>>();

  static of<Value>(entries: Iterable<Entry<Value>>): PathIndex<Value> {
    const index = new PathIndex<Value>();
    for (const { pattern, value } of entries) index.set(pattern, value);
    return index;
  }

  get size(): number {
    return this.byKey.size;
  }

  entries(): Iterable<Entry<Value>> {
    return this.byKey.values();
  }

  get(pattern: Pattern): Value | undefined {
    return this.byKey.get(pattern.key)?.value;
  }

  set(pattern: Pattern, value: Value): void {
    this.delete(pattern);
    const entry = { pattern, value };
    const folder = folderOf(pattern);
    this.byKey.set(pattern.key, entry);
    if (isGlob(pattern)) {
      let globs = this.globs.get(folder);
      if (!globs) this.globs.set(folder, (globs = new GlobSet(folder.length)));
      globs.add(entry);
    } else this.plain.add(entry);
  }

  delete(pattern: Pattern): void {
    const entry = this.byKey.get(pattern.key);
    if (!entry) return;
    const folder = folderOf(pattern);
    this.byKey.delete(pattern.key);
    if (isGlob(pattern)) {
      const globs = this.globs.get(folder)!;
      globs.delete(entry);
      if (globs.all.size === 0) this.globs.delete(folder);
    } else this.plain.delete(entry);
  }

  /** Plain paths come before globs. What `skips` accepts is not compared. */
  *overlapping(pattern: Pattern, skips?: (entry: Entry<Value>) => boolean): Generator<Entry<Value>> {
    if (this.size === 0) return;
    const folder = folderOf(pattern);
    const overlaps = (entry: Entry<Value>): boolean => {
      pathSearches.steps++;
      return !skips?.(entry) && mayOverlap(pattern, entry.pattern);
    };
    for (const entry of this.plain.candidatesFor(pattern, folder)) if (overlaps(entry)) yield entry;
    for (const globs of this.globs.inLineWith(folder))
      for (const entry of globs.candidatesFor(pattern)) if (overlaps(entry)) yield entry;
  }

  /** Each value whose pattern overlaps any of these, with the first that it does. */
  *overlappingAny<Other extends { pattern: Pattern }>(
    others: Iterable<Other>,
    effort: Effort,
  ): Steps<Map<Value, Other>> {
    const found = new Map<Value, Other>();
    let rest: PathIndex<Value> | undefined;
    let metAgain = 0;
    const isFound = ({ value }: Entry<Value>): boolean => found.has(value) && ++metAgain > 0;
    for (const other of others) {
      if (found.size === this.size) break;
      if (effort.isSliceOver(other.pattern.key)) yield;
      for (const { pattern, value } of [...(rest ?? this).overlapping(other.pattern, isFound)]) {
        found.set(value, other);
        rest?.delete(pattern);
      }
      // Once passing over what is found has cost as much as a copy, go on in a copy without it.
      if (!rest && metAgain > this.size) rest = PathIndex.of([...this.entries()].filter((entry) => !isFound(entry)));
    }
    return found;
  }

  /**
   * For each item, the first entry that overlaps it: by `order`, or without one any. It searches item by item until
   * that has cost as much as reading this index through, and then does that for the rest.
   */
  *firstOverlaps<Item extends { pattern: Pattern }>(
    items: Iterable<Item>,
    effort: Effort,
    skips: (entry: Entry<Value>) => boolean,
    order?: (a: Entry<Value>, b: Entry<Value>) => number,
  ): Steps<Map<Item, Entry<Value>>> {
    const found = new Map<Item, Entry<Value>>();
    const rest = new PathIndex<Item>();
    let stepsLeft = stepsPerEntryRead * this.size;
    for (const item of this.size > 0 ? items : []) {
      if (effort.isSliceOver(item.pattern.key)) yield;
      stepsLeft += stepsPerEntryRead;
      if (rest.size > 0 || stepsLeft < 0) {
        rest.set(item.pattern, item);
        continue;
      }
      const searched = pathSearches.steps;
      for (const entry of this.overlapping(item.pattern, skips)) {
        if (!found.has(item) || order!(entry, found.get(item)!) < 0) found.set(item, entry);
        if (!order) break;
      }
      stepsLeft -= pathSearches.steps - searched;
    }
    if (rest.size === 0) return found;
    const entries = [...this.entries()].filter((entry) => !skips(entry));
    return new Map([...found, ...(yield* rest.overlappingAny(order ? entries.sort(order) : entries, effort))]);
  }
}

const stepsPerEntryRead = 4;

function folderOf(pattern: Pattern): string[] {
  return isGlob(pattern) ? pattern.segments.slice(0, pattern.literalDepth) : pattern.segments;
}
