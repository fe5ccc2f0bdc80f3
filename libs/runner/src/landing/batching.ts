import { landingLimits } from '#contract/operations/delivery';

const smallestBatch = 8;

/**
 * Chooses what to test together. A full batch that passes doubles the next. One that fails halves the next, and is
 * searched by halves until one piece of work is left: a half that passes lands, which puts the fault in the other.
 */
export class Batching<Work extends { commit: string }> {
  private size = smallestBatch;
  /** The commits of a failed batch among which the fault still lies. */
  private suspects = new Set<string>();

  /** `waiting` is in dispatch order, and so is the batch. */
  next(waiting: Work[]): Work[] {
    const suspects = waiting.filter(({ commit }) => this.suspects.has(commit));
    this.suspects = commitsOf(suspects);
    if (suspects.length === 0) return waiting.slice(0, this.size);
    return suspects.slice(0, Math.max(1, Math.floor(suspects.length / 2)));
  }

  passed(batch: Work[]): void {
    if (this.suspects.size === 0 && batch.length >= this.size)
      this.size = Math.min(2 * this.size, landingLimits.batchSize);
    for (const { commit } of batch) this.suspects.delete(commit);
  }

  /** A batch of one ends the search. */
  failed(batch: Work[]): void {
    if (this.suspects.size === 0) this.size = Math.max(smallestBatch, this.size / 2);
    this.suspects = commitsOf(batch.length > 1 ? batch : []);
  }
}

function commitsOf(batch: { commit: string }[]): Set<string> {
  return new Set(batch.map(({ commit }) => commit));
}
