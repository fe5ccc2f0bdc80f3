import type { Issue } from '../model/issue.js';
import type { Instant } from '../model/time.js';
import { Heap, type Slot } from './heap.js';
import type { IssueNode } from './issue-node.js';

/** How an issue counts: once under each key, until it changes or that time comes. */
export interface Marks {
  keys: string[];
  until?: Instant;
}

interface Entry extends Required<Marks> {
  node: IssueNode;
}

const earliestFirst = (a: Entry, b: Entry): number => Number(a.until > b.until) - Number(a.until < b.until);

/** Counts of the `blocked` issues under a feature's own keys. A reading costs as much as has changed since the last. */
export class Tally {
  private readonly counts = new Map<string, number>();
  private readonly entries = new Map<IssueNode, Slot<Entry>>();
  private readonly byEnd = new Heap(earliestFirst);
  private readonly uncounted: Set<IssueNode>;
  private basis: unknown[] = [];
  private countedAt: Instant = 0;

  constructor(blocked: Iterable<IssueNode>) {
    this.uncounted = new Set(blocked);
  }

  markStale(node: IssueNode): void {
    const slot = this.entries.get(node);
    if (slot) {
      this.entries.delete(node);
      this.byEnd.remove(slot);
      this.add(slot.value.keys, -1);
    }
    if (node.issue.parking) this.uncounted.add(node);
    else this.uncounted.delete(node);
  }

  /** `basis` is all that `marksOf` reads besides the issue and the time. It is compared by identity. */
  read(now: Instant, basis: unknown[], marksOf: (issue: Issue) => Marks): (key: string) => number {
    if (now < this.countedAt || basis.some((value, index) => value !== this.basis[index]))
      for (const node of this.entries.keys()) this.markStale(node);
    this.basis = basis;
    this.countedAt = now;
    for (let next = this.byEnd.first; next && next.until <= now; next = this.byEnd.first) this.markStale(next.node);

    for (const node of this.uncounted) {
      const { keys, until = Infinity } = marksOf(node.issue);
      this.entries.set(node, this.byEnd.add({ node, keys, until }));
      this.add(keys, 1);
    }
    this.uncounted.clear();
    return (key) => this.counts.get(key) ?? 0;
  }

  private add(keys: string[], change: 1 | -1): void {
    for (const key of keys) {
      const count = (this.counts.get(key) ?? 0) + change;
      if (count === 0) this.counts.delete(key);
      else this.counts.set(key, count);
    }
  }
}

/** For what is counted by repository: the keys of an issue, which `countSeenFrom` reads. */
export function keysIn(repository: string | null, name: string): string[] {
  return [name, keyIn(repository, name)];
}

export function keyIn(repository: string | null, name: string): string {
  return `${name} ${repository ?? ''}`;
}

/** Of that repository and of none. Without one, of the whole project. */
export function countSeenFrom(count: (key: string) => number, repository: string | undefined, name: string): number {
  return repository === undefined ? count(name) : count(keyIn(repository, name)) + count(keyIn(null, name));
}
