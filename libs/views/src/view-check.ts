import type { Kysely } from 'kysely';
import type { Recorded } from '#domain/model/log-state';
import { storedPlaces, type Tables } from './database.js';
import type { Difference, LoggedEvent, ProjectionCheck } from './projections/projection.js';
import { projections } from './projections/projections.js';

/**
 * Projects a log again, and compares the outcome with the stored views, which must have reached its events. They may
 * go on following meanwhile: what later events have changed is left out.
 */
export class ViewCheck {
  private readonly checks: ProjectionCheck[];
  private last: LoggedEvent | undefined;
  private difference: Difference | undefined;

  constructor(db: Kysely<Tables>, project: string) {
    this.checks = Object.entries(projections).map(([name, projection]) => {
      const storedPosition = async (): Promise<number> =>
        (await storedPlaces(db, project)).find((place) => place.projection === name)?.position ?? 0;
      return projection.newCheck({ db, project, storedPosition });
    });
  }

  async add(events: Recorded[]): Promise<void> {
    if (events.length === 0) return;
    const logged = events as LoggedEvent[];
    this.last = logged.at(-1);
    for (const check of this.checks) this.difference ??= (await check.add(logged)) ?? undefined;
  }

  async finish(): Promise<Difference | undefined> {
    if (!this.last) return undefined;
    for (const check of this.checks) this.difference ??= await check.finish?.(this.last);
    return this.difference;
  }
}
