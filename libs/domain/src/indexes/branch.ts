import type { Author } from '../model/issue.js';
import { Heap, type Slot } from './heap.js';
import type { Bucket, Ticket } from './issue-node.js';
import { dispatchOrder } from './rank.js';

type Entry = Ticket | Branch;

const firstOf = (entry: Entry): Ticket => (entry instanceof Branch ? entry.first! : entry);
const entryOrder = (a: Entry, b: Entry): number => dispatchOrder(firstOf(a), firstOf(b));

/** The names under which a branch counts what a member, or one session, has submitted. */
export const byMember = ({ member }: Author): string => `member ${member}`;
export const bySession = ({ session }: Author): string => `session ${session}`;

/**
 * A part of a tree of ready issues, which knows its size and its first ticket. So a pull takes or passes over a whole
 * lane, or all of an author's reviews, in one step. A leaf holds the tickets of one bucket.
 */
export class Branch {
  size = 0;
  first: Ticket | undefined;
  readonly entries = new Heap(entryOrder);
  private children: Map<string, Branch> | undefined;
  private submitted: Map<string, number> | undefined;
  private parent: Branch | undefined;
  private slot: Slot<Entry> | undefined;

  constructor(private readonly name = '') {}

  /** One of its buckets. They all agree in what leads to this branch. */
  get bucket(): Bucket {
    return this.first!.node.placement!.bucket;
  }

  get isLeaf(): boolean {
    return this.children === undefined;
  }

  branches(): Iterable<Branch> {
    return this.children?.values() ?? [];
  }

  branch(name: string): Branch | undefined {
    return this.children?.get(name);
  }

  /** `author` comes from `byMember` or `bySession`. */
  submittedBy(author: string): number {
    return this.submitted?.get(author) ?? 0;
  }

  /** Hangs a leaf, with all that it holds, at the end of that path. */
  attach(leaf: Branch, [name, ...rest]: string[]): void {
    this.children ??= new Map();
    const child = name === undefined ? leaf : (this.children.get(name) ?? new Branch(name));
    this.children.set(child.name, child);
    child.parent = this;
    if (child !== leaf) return child.attach(leaf, rest);
    if (!leaf.first) return;
    leaf.slot = this.entries.add(leaf);
    this.grow(leaf.size, leaf.bucket.authors);
  }

  detach(): void {
    const parent = this.parent!;
    parent.entries.remove(this.slot!);
    parent.children!.delete(this.name);
    this.parent = this.slot = undefined;
    parent.grow(-this.size, this.bucket.authors);
  }

  add(ticket: Ticket, { authors }: Bucket): Slot<Entry> {
    const slot = this.entries.add(ticket);
    this.grow(1, authors);
    return slot;
  }

  remove(slot: Slot<Entry>, { authors }: Bucket): void {
    this.entries.remove(slot);
    this.grow(-1, authors);
  }

  /** Passes a change of its entries up the tree. */
  private grow(change: number, authors: Author[] | null): void {
    const { parent, entries } = this;
    this.size += change;
    if (authors) this.countAuthors(change, authors);
    const first = entries.first && firstOf(entries.first);
    if (first !== this.first) {
      if (this.slot) parent!.entries.remove(this.slot);
      this.first = first;
      this.slot = first && parent?.entries.add(this);
      if (!first) parent?.children!.delete(this.name);
    }
    parent?.grow(change, authors);
  }

  private countAuthors(change: number, authors: Author[]): void {
    this.submitted ??= new Map();
    for (const author of new Set([...authors.map(byMember), ...authors.map(bySession)])) {
      const count = this.submittedBy(author) + change;
      if (count === 0) this.submitted.delete(author);
      else this.submitted.set(author, count);
    }
  }
}

export type TicketSlot = Slot<Entry>;

/** The tickets of those branches in dispatch order, less those of any branch that it may not enter. */
export function* ticketsOf(branches: Branch[], mayEnter: (branch: Branch) => boolean = () => true): Generator<Ticket> {
  const inside = (entry: Entry): Heap<Entry> | undefined =>
    entry instanceof Branch && mayEnter(entry) ? entry.entries : undefined;
  const heaps = branches.filter(mayEnter).map((branch) => branch.entries);
  for (const entry of Heap.inOrder(heaps, entryOrder, inside)) if (!(entry instanceof Branch)) yield entry;
}
