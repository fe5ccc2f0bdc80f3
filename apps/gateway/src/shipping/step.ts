import { moveOf } from '#domain/project/catalogue';
import { followedThrough } from '#domain/shipping/looks';
import type { Round, Step } from '../forge/step.js';
import { changeCursor, cursorOf } from './cursor.js';
import { followPullRequest } from './follow.js';

/** Opens, follows and merges pull requests. It makes no request while there is none. */
export const pullRequestStep: Step = {
  name: 'pull-requests',
  appliesTo: (_connection, project) => project.settings.delivery === 'pr' || project.followed.size > 0,
  wakesOn: (event) =>
    event.type === 'CommitShipped' ||
    event.type === 'LandingApproved' ||
    event.type === 'SettingsChanged' ||
    moveOf(event).status === 'canceled',
  run: (round) => followPullRequests(round),
};

export async function followPullRequests(round: Round, settleMs?: number): Promise<void> {
  const identifiers = await round.decide(({ project }) => followedThrough(project, round.connection.id));
  const troubled: string[] = [];
  for (const identifier of identifiers) {
    round.signal.throwIfAborted();
    const trouble = await followPullRequest(round, identifier, settleMs);
    if (trouble === undefined) continue;
    round.fault(itemOf(identifier), trouble);
    troubled.push(identifier);
  }
  const earlier = cursorOf(round).troubled;
  for (const identifier of earlier) if (!troubled.includes(identifier)) round.clearFault(itemOf(identifier));
  if (troubled.join() !== earlier.join()) await changeCursor(round, { troubled });
}

function itemOf(identifier: string): string {
  return `the pull request of ${identifier}`;
}
