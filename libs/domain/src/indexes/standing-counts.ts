import type { BaseStanding } from './issue-node.js';

export type BaseCounts = Record<Exclude<BaseStanding, 'closed'>, number>;

const noCounts = (): BaseCounts => ({ claimed: 0, parked: 0, blocked: 0, needsPerson: 0, ready: 0 });

export const totalOf = (counts: BaseCounts): number => Object.values(counts).reduce((sum, count) => sum + count);

/** How many open issues have each standing, in the project and in each repository. */
export class StandingCounts {
  readonly all = noCounts();
  private readonly byRepository = new Map<string | null, BaseCounts>();

  add(standing: BaseStanding, repository: string | null, change: 1 | -1): void {
    if (standing === 'closed') return;
    let counts = this.byRepository.get(repository);
    if (!counts) this.byRepository.set(repository, (counts = noCounts()));
    counts[standing] += change;
    this.all[standing] += change;
  }

  /** Those with open issues. */
  repositories(): string[] {
    return [...this.byRepository]
      .flatMap(([name, counts]) => (name !== null && totalOf(counts) > 0 ? name : []))
      .sort();
  }

  /** Of that repository and of none. Without one, of the whole project. */
  seenFrom(repository: string | undefined): BaseCounts {
    if (repository === undefined) return this.all;
    const seen = noCounts();
    for (const counts of [this.byRepository.get(repository), this.byRepository.get(null)]) {
      for (const name of Object.keys(seen) as (keyof BaseCounts)[]) seen[name] += counts?.[name] ?? 0;
    }
    return seen;
  }
}
