import { ClueIndex } from './clue-index.js';
import { isFile, type Pattern } from './pattern.js';
import { Trie } from './trie.js';

/** Up to this many, comparing them all is quicker than a search. */
const maxUnindexed = 8;

/** The globs that begin in one folder. */
export class GlobSet<Item extends { pattern: Pattern }> {
  readonly all = new Set<Item>();
  private filters: { byClue: ClueIndex<Item>; byEnding: Trie<Set<Item>> } | undefined;

  constructor(private readonly depth: number) {}

  add(item: Item): void {
    this.all.add(item);
    if (this.filters) this.file(item);
    else if (this.all.size > maxUnindexed) {
      this.filters = { byClue: new ClueIndex(), byEnding: new Trie() };
      for (const one of this.all) this.file(one);
    }
  }

  delete(item: Item): void {
    this.all.delete(item);
    if (!this.filters) return;
    const { byClue, byEnding } = this.filters;
    byClue.delete(item);
    const ending = endingOf(item.pattern);
    const alike = byEnding.get(ending)!;
    alike.delete(item);
    if (alike.size === 0) byEnding.delete(ending);
  }

  /** All that overlap the pattern, and few others. */
  candidatesFor(pattern: Pattern): Iterable<Item> {
    if (!this.filters || pattern.segments.length <= this.depth) return this.all;
    return isFile(pattern) ? this.filters.byClue.candidatesFor(pattern.key) : this.endingLike(pattern);
  }

  private *endingLike(pattern: Pattern): Generator<Item> {
    for (const alike of this.filters!.byEnding.inLineWith(endingOf(pattern))) yield* alike;
  }

  private file(item: Item): void {
    const { byClue, byEnding } = this.filters!;
    byClue.add(item, item.pattern.pieces);
    const ending = endingOf(item.pattern);
    if (!byEnding.get(ending)?.add(item)) byEnding.set(ending, new Set([item]));
  }
}

/** The plain text in which all of its files end, backwards. */
function endingOf({ segments, mayBeFolder }: Pattern): string {
  return mayBeFolder ? '' : segments.at(-1)!.split(/[*?]/).at(-1)!.split('').reverse().join('');
}
