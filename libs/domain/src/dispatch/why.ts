import type { Standing, Why } from '#contract/results';
import { isOwnSubmission } from '../claims/authors.js';
import { landingCauses } from '../delivery/merge-queue.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { priorityOfRank, rankOf, reviewDueAt } from '../indexes/rank.js';
import { awaitsMerge, rankIn } from '../indexes/wait-graph.js';
import { isOpen, isReserved } from '../model/issue.js';
import { iso } from '../model/time.js';
import { someOf } from '../model/words.js';
import { routeInWords, staffCause } from '../org/staff.js';
import { inheritsFrom, overlapCause, parkedCause, waitsOn } from '../project/causes.js';
import type { DecisionContext } from '../project/context.js';
import { identifiersOf } from '../project/describe.js';
import type { Project } from '../project/project.js';
import { isInScope, otherRepositoryCause } from '../repositories/scope.js';
import { holdsUpInWords, sharingInWords, sharingLater } from '../schedule/words.js';
import { asSharer, isFreshWorkPaused, standingOfBucket } from './offers.js';

/** What the explanations of one list share. */
export interface Listing {
  /** If it is given, the caller is only supposed, and so are the claims of these issues. */
  ahead?: Set<IssueNode>;
  /** Where ranks were found to come from, so that the issues of one chain do not each walk it. */
  origins: Map<IssueNode, IssueNode>;
}

export function whyOf(
  context: DecisionContext,
  node: IssueNode,
  allLanes = false,
  { ahead, origins }: Listing = { origins: new Map() },
): Why {
  const { throughput } = context.project.indexes;
  const sharer = asSharer(context, node, allLanes);
  const overlap = overlapCause(context.project, node, ahead)?.sentence;
  const overlapKeepsBack = overlap && !sharer && (throughput ? `${overlap} ${sharingLater}` : overlap);
  const elsewhere = isOpen(node.issue) && otherRepositoryCause(context.caller, node.issue);
  const keptBack = [elsewhere, ...causes(context, node, allLanes, overlapKeepsBack, ahead)].filter(
    (cause) => typeof cause === 'string',
  );
  const hasEdit = context.project.withWaitingText.has(node) && node.issue.parking?.waitingFor !== 'approval';
  if (hasEdit && keptBack.length > 0)
    keptBack.push("An outsider's edit waits beside its text, for a person's approval.");
  const role = routeInWords(context, node.issue);
  const { rank, rankFrom } = rankOrigin(context.project, node, originOf(context.project, node, origins));
  const order = [
    rank,
    throughput && holdsUpInWords(throughput, node),
    sharer && `${overlap} ${sharingInWords(sharer)}`,
  ];
  return {
    standing: sharer ? 'ready' : standingOf(context, node, allLanes),
    keptBack,
    rank: order.filter(Boolean).join(' '),
    rankFrom,
    ...(role && { role }),
  };
}

function standingOf(context: DecisionContext, node: IssueNode, allLanes: boolean): Standing | 'closed' {
  if (isOpen(node.issue) && !isInScope(context.caller, node.issue)) return 'otherRepositories';
  return node.placement ? standingOfBucket(context, node.placement.bucket, allLanes) : node.standing;
}

function causes(
  context: DecisionContext,
  node: IssueNode,
  allLanes: boolean,
  overlap: string | false | undefined,
  ahead?: Set<IssueNode>,
): (string | false | undefined)[] {
  const { project, caller } = context;
  const { issue } = node;
  if (awaitsMerge(issue, project.settings))
    return ['It is done, but keeps its files and dependents until its branch is merged.'];
  if (!isOpen(issue)) return [`It is ${issue.status}.`];
  if (issue.claim) return [`${issue.claim.member}'s agent holds it until ${iso(issue.claim.expiresAt)}.`];

  const waited = [...waitsOn(node)];
  const open = identifiersOf(waited.filter((other) => isOpen(other.issue)));
  const unmerged = identifiersOf(waited.filter((other) => !isOpen(other.issue)));
  const laneEnd = issue.laneEndsAt === null ? '' : ` until ${iso(issue.laneEndsAt)}`;
  return [
    parkedCause(node),
    ...landingCauses(context, issue),
    open.length > 0 && `It waits on ${someOf(open)}.`,
    unmerged.length > 0 && `It waits for the merge of ${someOf(unmerged)}.`,
    !issue.work && 'Only a person can do it.',
    isReserved(issue, project.now) &&
      `It is held for ${issue.reservation!.member}'s worktree until ${iso(issue.reservation!.until)}.`,
    isOwnSubmission(context, issue) && `${ahead ? caller.member : 'You'} submitted it, so someone else must review it.`,
    !allLanes &&
      issue.assignee !== null &&
      issue.assignee !== caller.member &&
      `It is in ${issue.assignee}'s lane${laneEnd}.`,
    staffCause(context, issue, allLanes),
    overlap,
    issue.status === 'todo' &&
      isInScope(caller, issue) &&
      isFreshWorkPaused(context) &&
      'Fresh work is paused until fewer reviews are waiting.',
  ];
}

function originOf(project: Project, node: IssueNode, known: Listing['origins']): IssueNode {
  const way: IssueNode[] = [];
  let next: IssueNode | undefined = node;
  for (; next && !known.has(next); next = inheritsFrom(project, next)) way.push(next);
  const origin = next ? known.get(next)! : way.at(-1)!;
  for (const passed of way) known.set(passed, origin);
  return origin;
}

function rankOrigin(project: Project, node: IssueNode, origin: IssueNode): Pick<Why, 'rank' | 'rankFrom'> {
  const { issue } = origin;
  const rank = rankIn(node.demand) || rankOf[issue.priority];

  const deadline = Math.min(issue.dueAt ?? Infinity, reviewDueAt(issue, project.settings));
  const kind = deadline === issue.dueAt ? 'due date' : 'review, which is due';
  const cause = rank === rankOf[issue.priority] ? 'own priority' : `${kind} (${iso(deadline)})`;
  const whose = origin === node ? `its ${cause}` : `${issue.identifier}, which waits on it, and that issue's ${cause}`;
  return { rank: `It ranks ${priorityOfRank(rank)} because of ${whose}.`, rankFrom: issue.identifier };
}
