import type { Progress } from '#contract/operations/audit';
import { prefixOfLog } from '#domain/audit/verifier';
import type { EventStore } from '#store/port';
import { projectionNames } from '#views/projections/projections';
import { SqlSnapshots } from '#views/snapshots';
import type { SqlViews } from '#views/sql-views';
import { headsOf } from './stored-logs.js';

/** Deletes everything that was made from the logs. */
export async function emptyViews(views: SqlViews): Promise<void> {
  // Deleting rows would leave damage that no query has met yet.
  if (views.database.file) return views.database.file.discard();
  await new SqlSnapshots(views.database.db).drop();
  const followed = await views.database.db.selectFrom('view_positions').select('project').distinct().execute();
  for (const { project } of followed) await views.follower(project).reset();
}

/** Follows every log to its head, or until `shouldStop` says so. The rest is then followed in the background. */
export async function fillViews(store: EventStore, views: SqlViews, shouldStop: () => boolean): Promise<Progress> {
  const progress = { done: 0, total: 0 };
  for (const { log, position } of await headsOf(store)) {
    const project = prefixOfLog(log) ?? log;
    const follower = views.follower(project);
    await views.reading(() => follower.reach(position, projectionNames, shouldStop));
    if (follower.position < position) views.followSoon(project, position);
    progress.done += Math.min(follower.position, position);
    progress.total += position;
  }
  return progress;
}
