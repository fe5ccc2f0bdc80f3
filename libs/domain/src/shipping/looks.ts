import { deliveryOf } from '../delivery/events.js';
import { connectionFor } from '../forge/connections.js';
import { jobOf } from '../jobs/events.js';
import { forgeIssueOf } from '../mirror/events.js';
import { type Issue, landingOf } from '../model/issue.js';
import { byNumber, type Project } from '../project/project.js';
import type { Account } from './description.js';
import { type PullRequest, shipmentOf, shippingOf } from './events.js';
import type { Look } from './following.js';

// What the gateway needs to know before it asks the forge about an issue's pull request.

export interface Errand extends Look {
  /** Its latest one on this connection. */
  pullRequest: PullRequest | null;
  lastHead: string | null;
  /** Absent unless a lander has shipped the commit that awaits landing. */
  shipped?: { head: string; branch: string; base: string; account: AccountRef };
}

/** With the positions of the events that have its texts. */
export type AccountRef = Omit<Account, 'body' | 'outcome' | 'closes' | 'url'> & {
  bodyIn: number | null;
  noteIn: number | null;
  handoffIn: number | null;
  forgeIssue: { repo: string; number: number } | null;
};

/** The issues whose pull requests are that connection's to follow, oldest first. */
export function followedThrough(project: Project, connection: string): string[] {
  const own = [...project.followed].filter(({ issue }) => connectionOf(project, issue) === connection);
  return own.sort(byNumber).map(({ issue }) => issue.identifier);
}

export function errandOf(project: Project, identifier: string, connection: string): Errand {
  const { issue } = project.node(identifier);
  const { shipment, pullRequest, lastHead } = shippingOf(issue);
  const errand = {
    identifier,
    shippedIn: shipment?.position ?? null,
    pullRequest: pullRequest?.connection === connection ? pullRequest : null,
    lastHead,
  };
  if (!shipment || project.settings.delivery !== 'pr') return errand;
  const { head, branch, base } = shipment;
  return { ...errand, shipped: { head, branch, base, account: accountOf(issue) } };
}

function connectionOf(project: Project, issue: Issue): string | undefined {
  const { shipment, pullRequest } = shippingOf(issue);
  return shipment ? connectionFor(project, shipment.repository)?.id : pullRequest?.connection;
}

function accountOf(issue: Issue): AccountRef {
  const { head, position } = shipmentOf(issue)!;
  // A job's gates for an earlier commit say nothing about this one.
  const gates = (jobOf(issue)?.gates ?? []).filter(({ commit }) => commit !== null && head.startsWith(commit));
  const latest = new Map(gates.map(({ gate, outcome }) => [gate, { gate, outcome }]));
  const link = forgeIssueOf(issue);
  return {
    identifier: issue.identifier,
    title: issue.title,
    head,
    shippedIn: position,
    authors: deliveryOf(issue).authors,
    gates: [...latest.values()].filter(({ gate }) => gate !== 'land' && gate !== 'deliver'),
    wasAccepted: landingOf(issue)!.accepted !== null,
    bodyIn: issue.body?.position ?? null,
    noteIn: (issue.closingNote ?? issue.checkpoint)?.position ?? null,
    handoffIn: issue.handoff?.position ?? null,
    forgeIssue: link ? { repo: link.repo, number: link.number } : null,
  };
}
