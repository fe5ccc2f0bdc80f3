import type { Steps } from '#domain/model/steps';

// On the global timers rather than node:timers/promises, so that a simulation's clock drives them.

export const delay = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
export const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

/** Gives each who asks a turn of the event loop of their own. With `nextTurn`, all would go on in the same one. */
export class Turns {
  private last = Promise.resolve();

  next(): Promise<void> {
    return (this.last = this.last.then(nextTurn));
  }
}

/** How long work may keep the thread before others have a turn. */
const sliceMs = 5;

/** Cuts one long piece of work into slices. An `await` alone does not, since SQLite answers at once. */
export class Pace {
  private sliceStartedAt = performance.now();

  private get isSliceOver(): boolean {
    return performance.now() - this.sliceStartedAt > sliceMs;
  }

  /** Lets others run, if it is their turn. */
  async rest(): Promise<void> {
    if (!this.isSliceOver) return;
    await nextTurn();
    this.sliceStartedAt = performance.now();
  }

  async take<Answer>(steps: Steps<Answer>): Promise<Answer> {
    for (let step = steps.next(); ; step = steps.next()) {
      if (step.done) return step.value;
      if (this.isSliceOver) await this.rest();
    }
  }
}
