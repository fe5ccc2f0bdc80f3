import { limits } from '#contract/limits';
import { folderAround, type Pattern } from './pattern.js';

/** In patterns of the usual length, each of which takes an index about a kilobyte. */
const freePerIssue = limits.indexedPathsPerIssue;
const charactersPerPattern = 500;
const charactersPerSegment = 16;
const maxCoarseDepth = 8;

/**
 * Bounds the memory of an index of paths. Each issue has room for a few, and all share the room for more. Once that is
 * taken, an issue counts as a few folders around its paths, which can only err towards overlap.
 */
export class PathBudget {
  /** Tests lower it, to fill it with a handful of issues. */
  static sharedRoom: number = limits.indexedPathsShared;
  private taken = 0;
  private readonly takenBy = new WeakMap<Pattern[], number>();

  /** The very same list, if there is room for it. */
  take(patterns: Pattern[]): Pattern[] {
    const surplus = patterns.reduce((sum, pattern) => sum + weightOf(pattern), -freePerIssue);
    if (surplus <= 0) return patterns;
    if (this.taken + surplus > PathBudget.sharedRoom) return fewFoldersAround(patterns);
    this.taken += surplus;
    this.takenBy.set(patterns, surplus);
    return patterns;
  }

  giveBack(patterns: Pattern[]): void {
    this.taken -= this.takenBy.get(patterns) ?? 0;
    this.takenBy.delete(patterns);
  }
}

function weightOf({ key, segments }: Pattern): number {
  return 1 + Math.floor((key.length + charactersPerSegment * segments.length) / charactersPerPattern);
}

/** The deepest that are few enough. */
function fewFoldersAround(patterns: Pattern[]): Pattern[] {
  for (let depth = maxCoarseDepth; ; depth--) {
    const folders = new Map<string, Pattern>();
    for (const pattern of patterns) {
      const folder = folderAround(pattern, depth);
      if (folders.set(folder.key, folder).size > freePerIssue) break;
    }
    if (folders.size <= freePerIssue) return [...folders.values()];
  }
}
