import { deliveryOf, landers } from '#domain/delivery/events';
import { type Issue, landingOf } from '#domain/model/issue';
import { isFollowed, pullRequestOf, shipmentOf } from '#domain/shipping/events';
import type { MirrorRound } from './mirror-round.js';

/** Whether the forge may have closed an issue because its own work was merged. Whoever follows that work closes it here. */
export async function isOwnMerge(mirror: MirrorRound, issue: Issue): Promise<boolean> {
  const { forge } = mirror;
  if (isFollowed(issue)) {
    const known = pullRequestOf(issue);
    if (known?.state === 'open')
      return known.connection === mirror.mirroring.remote && (await forge.pull(known.number)).state === 'merged';
    const { branch, head } = shipmentOf(issue)!;
    const found = await forge.findPull(branch);
    return found?.state === 'merged' && found.headCommit === head;
  }
  // A commit that says "Fixes #12" closes it at the push, a moment before its lander can confirm.
  if (!landingOf(issue) || !deliveryOf(issue).passed) return false;
  return mirror.decide(({ project }) => landers.of(project).some(({ expiresAt }) => expiresAt > project.now));
}
