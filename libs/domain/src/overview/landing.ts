import type { ExplainedLanding, LandingView } from '#contract/operations/review';
import type { QueuedLanding } from '#contract/operations/delivery';
import { landersAtWork } from '../delivery/lease.js';
import { listLandings, stuckOn } from '../delivery/merge-queue.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';

/** The merge queue of every repository, as it stands. */
export function landingOverview(context: DecisionContext): Omit<LandingView, 'returned' | 'landed'> {
  const { project } = context;
  const { delivery, mergeApproval } = project.settings;
  const { landings, waiting } = listLandings(context, 0);
  return {
    settings: { delivery, mergeApproval },
    landers: landersAtWork(project),
    queue: landings.map((landing) => explained(project, landing)),
    waiting,
  };
}

function explained(project: Project, landing: QueuedLanding): ExplainedLanding {
  const { identifier, isShipped, pullRequest, lastAttempt } = landing;
  const stuck = stuckOn(project, project.node(identifier).issue);
  const why = isShipped ? pullRequest?.message : (stuck?.message ?? lastAttempt?.message);
  return { ...landing, why: why || null, isStuck: stuck !== undefined };
}
