import type { IssueNode } from './issue-node.js';
import { Selection } from './selection.js';
import { SetMap } from './set-map.js';

const maxSelections = 1024;
/** Together they hold no more than this, plus twice what one selection for each tag would. */
const spareEntries = 10_000;

/**
 * The selections that were asked for lately. The first use of some tags walks the issues of the rarest of them, and
 * from then on the selection is kept current.
 */
export class Selections {
  readonly whole = new Selection(new Set());
  /** How many issues were tried against a selection. */
  steps = 0;
  private readonly nodesByTag = new SetMap<string, IssueNode>();
  /** The one that was used longest ago comes first. Each is under one of its tags in `byAnchor`. */
  private readonly recent = new Map<string, { selection: Selection; anchor: string }>();
  private readonly byAnchor = new SetMap<string, Selection>();
  private room = spareEntries;

  countWith(tag: string): number {
    return this.nodesByTag.get(tag).size;
  }

  of(tags: string[]): Selection {
    if (tags.length === 0) return this.whole;
    const key = JSON.stringify(tags.toSorted());
    const entry = this.recent.get(key) ?? this.select(tags);
    this.recent.delete(key);
    this.recent.set(key, entry);
    this.forgetOldest();
    return entry.selection;
  }

  all(): Selection[] {
    return [this.whole, ...Array.from(this.recent.values(), ({ selection }) => selection)];
  }

  add(node: IssueNode): void {
    this.whole.add(node);
    for (const tag of node.placement!.tags) {
      this.nodesByTag.add(tag, node);
      this.room += 2;
      for (const selection of this.byAnchor.get(tag)) this.offer(selection, node);
    }
    this.forgetOldest();
  }

  remove(node: IssueNode): void {
    this.whole.remove(node);
    for (const tag of node.placement!.tags) {
      this.nodesByTag.delete(tag, node);
      this.room -= 2;
      for (const selection of this.byAnchor.get(tag)) if (selection.remove(node)) this.room++;
    }
  }

  private select(tags: string[]): { selection: Selection; anchor: string } {
    const anchoredAt = (tag: string): number => this.byAnchor.get(tag).size;
    const anchor = tags.toSorted((a, b) => this.countWith(a) - this.countWith(b) || anchoredAt(a) - anchoredAt(b))[0]!;
    const selection = new Selection(new Set(tags));
    for (const node of this.nodesByTag.get(anchor)) this.offer(selection, node);
    this.byAnchor.add(anchor, selection);
    return { selection, anchor };
  }

  private offer(selection: Selection, node: IssueNode): void {
    this.steps++;
    if (selection.add(node)) this.room--;
  }

  private forgetOldest(): void {
    while (this.room < 0 || this.recent.size > maxSelections) {
      const [key, { selection, anchor }] = this.recent.entries().next().value!;
      this.recent.delete(key);
      this.byAnchor.delete(anchor, selection);
      this.room += selection.root.size;
    }
  }
}
