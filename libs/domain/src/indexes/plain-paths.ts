import { isGlob, type Pattern } from './pattern.js';
import { Trie } from './trie.js';

const gramLength = 3;
/** Up to this many paths, a glob is compared with them all. */
const maxUnfiltered = 64;

/** Which files have each run of three characters. The numbers are positions in `items`. */
interface Grams<Item> {
  items: Item[];
  positions: Map<Item, number>;
  folders: number[];
  filesByGram: Map<string, number[]>;
}

/** Paths without wildcards. */
export class PlainPaths<Item extends { pattern: Pattern }> {
  private readonly byPath = new Trie<Item[]>();
  private characters = 0;
  /** How many paths were offered to globs since the last change. */
  private offered = 0;
  private grams: Grams<Item> | undefined;

  add(item: Item): void {
    const { segments, key } = item.pattern;
    if (!this.byPath.get(segments)?.push(item)) this.byPath.set(segments, [item]);
    this.changeBy(key.length);
  }

  delete(item: Item): void {
    const { segments, key } = item.pattern;
    const items = this.byPath.get(segments)!;
    items.splice(items.indexOf(item), 1);
    if (items.length === 0) this.byPath.delete(segments);
    this.changeBy(-key.length);
  }

  /** All that overlap a pattern which begins in that folder, and some others. Their order does not depend on the search. */
  *candidatesFor(pattern: Pattern, folder: string[]): Generator<Item, void> {
    const isFiltered = isGlob(pattern) && pattern.pieces.some((piece) => piece.length >= gramLength);
    let count = 0;
    for (const items of this.byPath.inLineWith(folder)) {
      for (const item of items) {
        const isBelow = item.pattern.segments.length > folder.length;
        // Listing the grams pays only once globs have read as much as it will.
        if (isFiltered && isBelow && ++count > maxUnfiltered && ++this.offered > this.characters)
          return yield* this.filteredFrom(item, pattern, folder.length);
        yield item;
      }
    }
  }

  private *filteredFrom(first: Item, { pieces }: Pattern, depth: number): Generator<Item, void> {
    const { items, positions, folders, filesByGram } = (this.grams ??= this.listGrams());
    const files = pieces
      .flatMap(gramsOf)
      .map((gram) => filesByGram.get(gram) ?? [])
      .reduce((rarest, other) => (other.length < rarest.length ? other : rarest));
    const start = positions.get(first)!;
    for (const position of [...folders, ...files].sort((a, b) => a - b))
      if (position >= start && items[position]!.pattern.segments.length > depth) yield items[position]!;
  }

  private listGrams(): Grams<Item> {
    const items = [...this.byPath.inLineWith([])].flat();
    const grams: Grams<Item> = { items, positions: new Map(), folders: [], filesByGram: new Map() };
    for (const [position, item] of items.entries()) {
      grams.positions.set(item, position);
      if (item.pattern.mayBeFolder) grams.folders.push(position);
      else {
        for (const gram of new Set(gramsOf(item.pattern.key)))
          if (!grams.filesByGram.get(gram)?.push(position)) grams.filesByGram.set(gram, [position]);
      }
    }
    return grams;
  }

  private changeBy(characters: number): void {
    this.characters += characters;
    this.offered = 0;
    this.grams = undefined;
  }
}

function gramsOf(text: string): string[] {
  const grams = [];
  for (let start = 0; start + gramLength <= text.length; start++) grams.push(text.slice(start, start + gramLength));
  return grams;
}
