import type { PullRequestInfo, PullRequestWait } from '#contract/pull-requests';
import { connectionFor } from '../forge/connections.js';
import { type Issue, landingOf } from '../model/issue.js';
import type { Project } from '../project/project.js';
import { pullRequestOf, type Shipment, shipmentOf } from '../shipping/events.js';
import { deliveryOf } from './events.js';

// How an issue's pull request stands, as people see it.

const notConnected = 'No forge is connected. An owner connects one with `dibs forge connect github|gitea OWNER/REPO`.';

const endings = {
  merged: 'It is merged.',
  closed: 'It was closed unmerged.',
  left: 'It was still open when the issue was closed.',
};

/** Undefined unless a lander has shipped the commit that awaits landing, and the project still delivers that way. */
export function shipmentWait(project: Project, issue: Issue): Shipment['wait'] | undefined {
  const shipment = shipmentOf(issue);
  if (!shipment || project.settings.delivery !== 'pr') return undefined;
  const { wait } = shipment;
  if (!connectionFor(project, shipment.repository)) return { ...wait, waitsFor: 'no-forge', message: notConnected };
  const isGranted = project.settings.mergeApproval === 'auto' || deliveryOf(issue).isApproved;
  if (wait.waitsFor !== 'approval' || !isGranted) return wait;
  return { ...wait, waitsFor: 'merge', message: "It is approved, and is merged in the gateway's next round." };
}

/** Whether the gateway has let it through the merge gates, and has not yet said how the merge ended. */
export function isBeingMerged(project: Project, issue: Issue): boolean {
  return shipmentWait(project, issue)?.waitsFor === 'merge' && shipmentOf(issue)!.passed !== null;
}

export function pullRequestInfo(project: Project, issue: Issue): PullRequestInfo | undefined {
  const known = pullRequestOf(issue);
  const wait = shipmentWait(project, issue);
  if (known?.state !== 'open' && wait)
    return { number: null, url: null, state: 'open', waitsFor: wait.waitsFor, message: wait.message };
  if (!known) return undefined;
  const { number, url, state } = known;
  if (state !== 'open') return { number, url, state, waitsFor: null, message: endings[state] };
  const { waitsFor, message } = wait ?? betweenShipments(issue);
  return { number, url, state, waitsFor, message };
}

function betweenShipments(issue: Issue): { waitsFor: PullRequestWait; message: string } {
  return landingOf(issue)
    ? { waitsFor: 'lander', message: 'It gets the commit that was handed over once a lander has screened that.' }
    : { waitsFor: 'author', message: 'It stays open, and the next handover updates it.' };
}
