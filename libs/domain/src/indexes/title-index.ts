import { isOpen } from '../model/issue.js';
import { type IssueNode, Posting } from './issue-node.js';
import { wordsOf } from './title-words.js';

/** A word in more open titles than this is not rare. It still weighs in a score, but finds no candidates. */
const maxRarePostings = 100;
/** Bounds the scoring of candidates. Only titles of dozens of rare words come near it. */
const maxWordsWeighed = 20_000;

export interface Likeness {
  node: IssueNode;
  /** The cosine of the two titles' words, weighted by rarity: 0 to 1. */
  score: number;
  sharedWords: number;
}

/** An inverted index of the open issues' titles. */
export class TitleIndex {
  private readonly postings = new Map<string, Posting>();
  private titleCount = 0;

  update(node: IssueNode): void {
    const title = isOpen(node.issue) ? node.issue.title : undefined;
    if (title === node.indexedTitle) return;
    this.titleCount += Number(title !== undefined) - Number(node.indexedTitle !== undefined);
    for (const posting of node.postings ?? []) {
      posting.delete(node);
      if (posting.size === 0) this.postings.delete(posting.word);
    }
    node.indexedTitle = title;
    node.postings = title === undefined ? undefined : wordsOf(title).map((word) => this.postingOf(word).add(node));
  }

  /** Open issues whose titles share a rare word with this one, the most alike first. */
  alike(title: string): Likeness[] {
    const words = new Set(wordsOf(title));
    const rarestFirst = [...words].flatMap((word) => this.postings.get(word) ?? []).sort((a, b) => a.size - b.size);
    const candidates = holdersOf(rarestFirst.filter((nodes) => nodes.size <= maxRarePostings));
    // A title of common words alone is still found again: among the holders of its rarest word.
    for (const node of candidates.size === 0 ? (rarestFirst[0] ?? []) : []) {
      if (rarestFirst.every((nodes) => nodes.has(node)) && candidates.add(node).size >= maxRarePostings) break;
    }

    const weightOf = (some: Iterable<string>): number => {
      let sum = 0;
      for (const word of some) {
        const titlesWithIt = (this.postings.get(word)?.size ?? 0) + Number(words.has(word));
        sum += Math.log(1 + (this.titleCount + 10) / titlesWithIt);
      }
      return sum;
    };
    const ownWeight = weightOf(words);
    const likenesses = [...candidates].map((node) => {
      const theirs = node.postings!.map(({ word }) => word);
      const shared = theirs.filter((word) => words.has(word));
      return { node, score: weightOf(shared) / Math.sqrt(ownWeight * weightOf(theirs)), sharedWords: shared.length };
    });
    return likenesses.sort((a, b) => b.score - a.score || a.node.issue.number - b.node.issue.number);
  }

  private postingOf(word: string): Posting {
    if (!this.postings.has(word)) this.postings.set(word, new Posting(word));
    return this.postings.get(word)!;
  }
}

/** The titles with any of these words. Where those are too many, the ones that have most of the words. */
function holdersOf(postings: Posting[]): Set<IssueNode> {
  const shared = new Map<IssueNode, number>();
  for (const posting of postings) for (const node of posting) shared.set(node, (shared.get(node) ?? 0) + 1);
  const holders = new Set<IssueNode>();
  let room = maxWordsWeighed;
  for (const [node] of [...shared].sort((a, b) => b[1] - a[1])) {
    if ((room -= node.postings!.length) < 0) break;
    holders.add(node);
  }
  return holders;
}
