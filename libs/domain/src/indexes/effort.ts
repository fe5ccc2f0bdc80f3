/** How many pairs of paths all searches have looked at. Work that must stay bounded reads it before and after. */
export const pathSearches = { steps: 0 };

/** In paths of the usual length. Each takes some microseconds. */
const pathsPerSlice = 1000;
const charactersPerPath = 32;
const searchStepsPerPath = 10;

/** Tells work on paths when to pause. One issue may have 10,000 of them, and one path 4,096 characters. */
export class Effort {
  private spent = 0;
  private searched = pathSearches.steps;

  /** Counts one more path, with the searches since the last. */
  isSliceOver(path = ''): boolean {
    this.spent += 1 + path.length / charactersPerPath + (pathSearches.steps - this.searched) / searchStepsPerPath;
    this.searched = pathSearches.steps;
    if (this.spent < pathsPerSlice) return false;
    this.spent = 0;
    return true;
  }
}
