import { Refusal } from '#contract/refusal';
import { fieldsOf, listOf, parseJson, textsOf } from '../input/loose-values.js';
import type { RowLink } from '../rows/row.js';
import { orderIn, orderInNote, type Span } from './checklist-order.js';

export interface NumberedItem {
  line: number;
  id: string | undefined;
  title: string;
  notes: string[];
}

/** Two ranges in one short line can name many pairs, so the file as a whole has a limit. */
const linksPerItem = 100;
const linksBesides = 10_000;

/** What links call an item, since its title need not be unique. */
export function handleOf({ line }: { line: number }): string {
  return `\0${line}`;
}

/** Turns the order that a checklist states into each item's blocking links. */
export class ChecklistLinks {
  private readonly positions = new Map<string, number | 'several'>();
  private readonly links = new Map<NumberedItem, RowLink[]>();
  private room: number;

  constructor(
    private readonly items: NumberedItem[],
    private readonly fileName: string,
  ) {
    this.room = linksBesides + linksPerItem * items.length;
    for (const [at, { id }] of items.entries()) {
      if (id !== undefined) this.positions.set(plain(id), this.positions.has(plain(id)) ? 'several' : at);
    }
    for (const item of items) {
      const { after, before } = orderIn([item.title, ...item.notes].join(';\n'), item.id);
      for (const other of this.itemsIn(after, item.line)) this.add(item, other);
      for (const other of this.itemsIn(before, item.line)) this.add(item, other, true);
    }
  }

  of(item: NumberedItem): RowLink[] {
    return this.links.get(item) ?? [];
  }

  /** Takes in a line outside the list, and says whether it stated an order among the items. */
  readNote(text: string, line: number): boolean {
    let linked = false;
    for (const { earlier, later } of orderInNote(text)) {
      const blockers = this.itemsIn(earlier, line);
      for (const item of this.itemsIn(later, line)) {
        if (typeof item === 'string') continue;
        for (const blocker of blockers) this.add(item, blocker);
        linked = true;
      }
    }
    return linked;
  }

  /** Kiro lists waves of tasks as JSON. Each wave waits for the one before it. */
  readWaves(json: string, line: number): void {
    let earlier: (NumberedItem | string)[] = [];
    for (const wave of listOf(fieldsOf(parseJson(json)).waves)) {
      const spans = textsOf(fieldsOf(wave).tasks).map((first) => ({ first }));
      const items = this.itemsIn(spans, line);
      for (const item of items) if (typeof item !== 'string') for (const blocker of earlier) this.add(item, blocker);
      if (items.length > 0) earlier = items;
    }
  }

  /** Kiro's 2.1 belongs to 2, also where it is not indented. */
  parentByNumber({ id = '' }: NumberedItem): NumberedItem | undefined {
    return id.includes('.') ? this.itemCalled(id.slice(0, id.lastIndexOf('.'))) : undefined;
  }

  /** A number that is no item's, or that several have, stays text. */
  private itemsIn(spans: Span[], line: number): (NumberedItem | string)[] {
    return spans.flatMap(({ first, last = first }): (NumberedItem | string)[] => {
      const [from, to] = [first, last].map((id) => this.positions.get(plain(id)));
      if (typeof from !== 'number' || typeof to !== 'number' || to < from) {
        return [...new Set([first, last])].map((id) => this.itemCalled(id) ?? id);
      }
      this.spend(to - from, line);
      return this.items.slice(from, to + 1).filter(({ id }) => id !== undefined);
    });
  }

  private itemCalled(id: string): NumberedItem | undefined {
    const at = this.positions.get(plain(id));
    return typeof at === 'number' ? this.items[at] : undefined;
  }

  private add(item: NumberedItem, other: NumberedItem | string, reversed?: true): void {
    this.spend(1, item.line);
    // A range may take in the item itself.
    if (other === item) return;
    const ends = typeof other === 'string' ? { target: other } : { target: handleOf(other), written: other.id };
    const link: RowLink = { type: 'blocked_by', ...ends, reversed };
    if (!this.links.get(item)?.push(link)) this.links.set(item, [link]);
  }

  private spend(links: number, line: number): void {
    if ((this.room -= links) >= 0) return;
    throw new Refusal(
      'TOO_LARGE',
      `${this.fileName}:${line}: the checklist's ranges name more than ${linksPerItem} links an item. Name only the tasks that come directly before each.`,
    );
  }
}

/** T1 is T001. */
function plain(id: string): string {
  return id.toUpperCase().replace(/(?<!\d)0+(?=\d)/g, '');
}
