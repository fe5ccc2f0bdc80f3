import { jsonBytes } from '#contract/bytes';
import type { ClosedBlocker, Handover } from '#contract/results';
import { composeRules, worktreeStepFor } from '#contract/rules';
import type { IssueNode } from '../indexes/issue-node.js';
import { branchOf } from '../model/branch.js';
import { isOpen, type TextRef } from '../model/issue.js';
import { iso } from '../model/time.js';
import { openLineage } from '../project/causes.js';
import { type IssueRef, refOf, summaryOf } from '../project/describe.js';
import { byNumber, type Project } from '../project/project.js';

const maxClosedBlockers = 50;

export interface ClosedBlockerRef extends Omit<ClosedBlocker, 'handoff' | 'note' | 'checkpoint'> {
  handoffIn: number | null;
  noteIn: number | null;
  checkpointIn: number | null;
}

/** A grant without its texts and its token, so that it can be kept in the log and answered again. */
export interface GrantRef {
  issue: IssueRef;
  claimIn: number;
  claimExpiresAt: string;
  checkpointIn: number | null;
  handoffIn: number | null;
  handedOver?: Handover;
  reclaimCount: number;
  closedBlockers: ClosedBlockerRef[];
  moreClosedBlockers: boolean;
}

const positionOf = (text: TextRef | null): number | null => text?.position ?? null;

export function grantOf(project: Project, node: IssueNode, claimIn: number): GrantRef {
  const { issue } = node;
  const closed = closedBlockersOf(node);
  return {
    issue: refOf(project, node),
    claimIn,
    claimExpiresAt: iso(issue.claim!.expiresAt),
    checkpointIn: positionOf(issue.checkpoint),
    handoffIn: positionOf(issue.handoff),
    handedOver: issue.handedOver ?? undefined,
    reclaimCount: issue.reclaimCount,
    closedBlockers: closed.slice(0, maxClosedBlockers).map(({ issue: blocker }) => ({
      identifier: blocker.identifier,
      title: blocker.title,
      outcome: blocker.status,
      branch: branchOf(blocker),
      unmerged: blocker.merge === 'unmerged' || blocker.merge === 'overridden',
      commit: blocker.handedOver?.commit,
      handoffIn: positionOf(blocker.handoff),
      noteIn: positionOf(blocker.closingNote ?? blocker.checkpoint),
      checkpointIn: blocker.closingNote && positionOf(blocker.checkpoint),
    })),
    moreClosedBlockers: closed.length > maxClosedBlockers,
  };
}

export function rulesFor(project: Project, node: IssueNode | 'each'): string {
  const subject = node === 'each' ? node : { identifier: node.issue.identifier, branch: branchOf(node.issue) };
  return composeRules(worktreeStepFor(subject), project.settings.rules);
}

/** The room that a grant needs in a result, if each long part is cut to a useful start and a pointer to the rest. */
export function roomForGrant(project: Project, node: IssueNode): number {
  const [grantFields, checkpointFields, blockerFields, cutPart, cutBody] = [260, 350, 400, 400, 1200];
  const { issue } = node;
  const { labels, touches, blockedBy, ...summary } = summaryOf(project, node);
  const parts = [
    ...[labels, touches, blockedBy].map((list) => jsonBytes(list) + 12),
    issue.handoff?.bytes ?? 0,
    issue.handedOver ? jsonBytes({ handedOver: issue.handedOver }) : 0,
    closedBlockersOf(node).length * blockerFields,
    issue.checkpoint?.bytes ?? 0,
  ];
  const fixed = jsonBytes(summary) + summary.branch.length + grantFields + (issue.checkpoint ? checkpointFields : 0);
  return (
    parts.reduce((sum, bytes) => sum + Math.min(bytes, cutPart), fixed) + Math.min(issue.body?.bytes ?? 0, cutBody)
  );
}

/** Its own, then those of the ancestors that it waited with. */
function closedBlockersOf(node: IssueNode): IssueNode[] {
  const blockers = [...openLineage(node)].flatMap((one) => [...(one.blockers ?? [])].sort(byNumber));
  return [...new Set(blockers)].filter((blocker) => !isOpen(blocker.issue));
}
