import { jsonBytes } from '#contract/bytes';
import { finishingStep, parentStep } from '#contract/finishing';
import { limits } from '#contract/limits';
import type { RoleBrief } from '#contract/org';
import { shareRepository } from '#contract/repositories';
import type { ClosedBlocker, Handover } from '#contract/results';
import { composeRules, worktreeStepFor } from '#contract/rules';
import type { IssueNode } from '../indexes/issue-node.js';
import { branchOf } from '../model/branch.js';
import { type FeedbackRef, isOpen, type Issue, type TextRef } from '../model/issue.js';
import { orgChart } from '../model/org-chart.js';
import { itemsOf, sizeOf } from '../model/pile.js';
import { iso } from '../model/time.js';
import { roleBriefOf } from '../org/staff.js';
import { openLineage } from '../project/causes.js';
import { type IssueRef, refOf, summaryOf } from '../project/describe.js';
import { byNumber, type Project } from '../project/project.js';
import { sharesWith } from '../overlap/sharing-warning.js';
import { backgroundOf, type BackgroundRef, roomForBackground } from './background.js';

const maxClosedBlockers = 50;
const feedbackFields = 250;
const cutOptions = 200;
const roleStep = 'Where a grant has a role, you work as that role: follow its instructions.';

export interface ClosedBlockerRef extends Omit<ClosedBlocker, 'handoff' | 'note' | 'checkpoint'> {
  handoffIn: number | null;
  noteIn: number | null;
  checkpointIn: number | null;
}

/** A grant without its texts and its token. */
export interface GrantRef extends OwnPart, Surroundings {
  issue: IssueRef;
  claimIn: number;
}

/** What the issue's own events tell. */
interface OwnPart {
  claimExpiresAt: string;
  checkpointIn: number | null;
  handoffIn: number | null;
  handedOver?: Handover;
  reclaimCount: number;
  filedFrom: string | null;
  /** The latest, of so many in all. */
  feedback: FeedbackRef[];
  feedbackCount: number;
}

/** What the rest of the project tells. */
interface Surroundings {
  closedBlockers: ClosedBlockerRef[];
  moreClosedBlockers: boolean;
  background: BackgroundRef;
  role?: RoleBrief | null;
  /** The issues with which the schedule lets it share files. */
  sharesWith: string[];
}

const positionOf = (text: TextRef | null): number | null => text?.position ?? null;

export function grantOf(project: Project, node: IssueNode, claimIn: number): GrantRef {
  return { issue: refOf(project, node), claimIn, ...ownPartOf(node.issue), ...surroundingsOf(project, node) };
}

export function ownPartOf(issue: Issue): OwnPart {
  return {
    claimExpiresAt: iso(issue.claim!.expiresAt),
    checkpointIn: positionOf(issue.checkpoint),
    handoffIn: positionOf(issue.handoff),
    handedOver: issue.handedOver ?? undefined,
    reclaimCount: issue.reclaimCount,
    filedFrom: issue.filedFrom,
    feedback: itemsOf(issue.feedback, limits.feedbackShown),
    feedbackCount: sizeOf(issue.feedback),
  };
}

export function surroundingsOf(project: Project, node: IssueNode): Surroundings {
  const closed = closedBlockersOf(node);
  return {
    closedBlockers: closed.slice(0, maxClosedBlockers).map(({ issue: blocker }) => ({
      identifier: blocker.identifier,
      title: blocker.title,
      outcome: blocker.status,
      branch: branchOf(blocker),
      ...codeOf(blocker, node.issue),
      handoffIn: positionOf(blocker.handoff),
      noteIn: positionOf(blocker.closingNote ?? blocker.checkpoint),
      checkpointIn: blocker.closingNote && positionOf(blocker.checkpoint),
    })),
    moreClosedBlockers: closed.length > maxClosedBlockers,
    background: backgroundOf(project, node),
    role: roleBriefOf(project, node.issue),
    sharesWith: sharesWith(project, node.issue),
  };
}

/** No branch of the dependent's repository will ever hold the work of a blocker in another. */
function codeOf(blocker: Issue, dependent: Issue): Pick<ClosedBlocker, 'unmerged' | 'commit' | 'repository'> {
  if (!shareRepository(blocker.repository, dependent.repository))
    return { unmerged: false, repository: blocker.repository! };
  return {
    unmerged: blocker.merge === 'unmerged' || blocker.merge === 'overridden',
    commit: blocker.handedOver?.commit,
  };
}

export function rulesFor(project: Project, issue: Issue | 'each'): string {
  const { settings } = project;
  const { delivery, requireReview } = settings;
  if (issue === 'each') {
    const finishing = finishingStep(delivery, { branch: 'BRANCH', isReview: false, needsReview: requireReview });
    const roles = orgChart.of(project).length > 0 ? ` ${roleStep}` : '';
    return composeRules(worktreeStepFor(issue), finishing + roles, settings.rules);
  }
  const branch = branchOf(issue);
  const needsReview = requireReview || issue.submission !== null;
  const isReview = issue.status === 'review';
  const isParent = !isReview && Boolean(project.node(issue.identifier).children?.size);
  const finishing = finishingStep(delivery, { branch, isReview, needsReview }) + (isParent ? ` ${parentStep}` : '');
  const role = roleBriefOf(project, issue)?.instructions ? ` ${roleStep}` : '';
  return composeRules(worktreeStepFor({ identifier: issue.identifier, branch }), finishing + role, settings.rules);
}

/** The room that a grant needs in a result, if each long part is cut to a useful start and a pointer to the rest. */
export function roomForGrant(project: Project, node: IssueNode): number {
  const grantFields = 280;
  const checkpointFields = 350;
  const blockerFields = 400;
  const cutPart = 400;
  const cutBody = 1200;
  const { issue } = node;
  const summary = summaryOf(project, node);
  const { labels, touches, blockedBy } = summary;
  const parts = [
    ...[labels, touches, blockedBy].map((list) => jsonBytes(list) + 12),
    issue.handoff?.bytes ?? 0,
    issue.handedOver ? jsonBytes({ handedOver: issue.handedOver }) : 0,
    closedBlockersOf(node).length * blockerFields,
    issue.checkpoint?.bytes ?? 0,
  ];
  const feedback = itemsOf(issue.feedback, limits.feedbackShown).map(
    ({ kind, bytes }) => Math.min(bytes, cutBody) + feedbackFields + (kind === 'question' ? cutOptions : 0),
  );
  const role = roleBriefOf(project, issue);
  const fixed =
    (role === undefined ? 0 : Math.min(jsonBytes({ role }), cutBody)) +
    feedback.reduce((sum, bytes) => sum + bytes, 0) +
    roomForBackground(backgroundOf(project, node)) +
    jsonBytes({ ...summary, labels: undefined, touches: undefined, blockedBy: undefined }) +
    summary.branch.length +
    grantFields +
    (issue.checkpoint ? checkpointFields : 0);
  return (
    parts.reduce((sum, bytes) => sum + Math.min(bytes, cutPart), fixed) + Math.min(issue.body?.bytes ?? 0, cutBody)
  );
}

/** Its own, then those of the ancestors that it waited with. */
function closedBlockersOf(node: IssueNode): IssueNode[] {
  if (!node.blockers && !node.parent) return [];
  const blockers = [...openLineage(node)].flatMap((one) => [...(one.blockers ?? [])].sort(byNumber));
  return [...new Set(blockers)].filter((blocker) => !isOpen(blocker.issue));
}
