const clueLength = 5;

/** Finds the few of many globs that a path could match. Each is filed under one clue: a short stretch of its plain text. */
export class ClueIndex<Item> {
  private readonly byClue = new Map<string, Set<Item>>();
  private readonly clues = new Map<Item, string>();
  private readonly lengths = new Set<number>();

  /** Every path that the item matches must contain all of the pieces. */
  add(item: Item, pieces: string[]): void {
    const clue = this.rarestClueIn(pieces);
    if (!this.byClue.get(clue)?.add(item)) this.byClue.set(clue, new Set([item]));
    this.clues.set(item, clue);
    this.lengths.add(clue.length);
  }

  delete(item: Item): void {
    const clue = this.clues.get(item)!;
    const items = this.byClue.get(clue)!;
    items.delete(item);
    if (items.size === 0) this.byClue.delete(clue);
    this.clues.delete(item);
  }

  *candidatesFor(path: string): Generator<Item> {
    const found = new Set<Set<Item>>();
    for (const length of this.lengths) {
      for (let start = 0; start + length <= path.length; start++) {
        const items = this.byClue.get(path.slice(start, start + length));
        if (items) found.add(items);
      }
    }
    for (const items of found) yield* items;
  }

  /** Of equally rare clues the longer wins, since fewer paths will have it. */
  private rarestClueIn(pieces: string[]): string {
    let rarest = '';
    let fewest = Infinity;
    for (const piece of pieces) {
      for (let start = Math.max(0, piece.length - clueLength); start >= 0; start--) {
        const clue = piece.slice(start, start + clueLength);
        const count = this.byClue.get(clue)?.size ?? 0;
        if (count > fewest || (count === fewest && clue.length < rarest.length)) continue;
        rarest = clue;
        fewest = count;
      }
    }
    return rarest;
  }
}
