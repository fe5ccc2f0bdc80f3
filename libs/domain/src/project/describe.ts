import type { ClaimSummary, Holder, IssueMention, IssueSummary, Relation } from '#contract/results';
import type { IssueNode, LooseLinkType } from '../indexes/issue-node.js';
import { priorityOfRank } from '../indexes/rank.js';
import { rankIn } from '../indexes/wait-graph.js';
import { forgeIssueOf } from '../mirror/events.js';
import { branchOf } from '../model/branch.js';
import type { Claim, Issue } from '../model/issue.js';
import { iso } from '../model/time.js';
import { outsiderText } from '../outsiders/events.js';
import { byNumber, type Project } from './project.js';

/** An issue whose body is still to be read from the log. Fields that end in `In` hold an event's position. */
export interface IssueRef {
  summary: IssueSummary;
  bodyIn: number | null;
}

export function identifiersOf(nodes: Iterable<IssueNode> = []): string[] {
  return [...nodes].sort(byNumber).map((node) => node.issue.identifier);
}

export function summaryOf(project: Project, node: IssueNode): IssueSummary {
  project.settle();
  return summaryWith(node.issue, rankIn(node.demand), identifiersOf(node.blockers));
}

export function summaryWith(issue: Issue, rank: number, blockedBy: string[]): IssueSummary {
  const forgeIssue = forgeIssueOf(issue);
  return {
    identifier: issue.identifier,
    title: issue.title,
    status: issue.status,
    waitingFor: issue.parking?.waitingFor ?? null,
    ...(outsiderText.of(issue).waiting && { hasWaitingText: true }),
    priority: issue.priority,
    effectivePriority: rank === 0 ? issue.priority : priorityOfRank(rank),
    work: issue.work,
    labels: issue.labels,
    assignee: issue.assignee,
    parent: issue.parent,
    blockedBy,
    touches: issue.touches,
    repository: issue.repository,
    dueAt: issue.dueAt === null ? null : iso(issue.dueAt),
    branch: branchOf(issue),
    source: issue.source && { format: issue.source.format, id: issue.source.id },
    ...(forgeIssue && { forgeIssue }),
    revision: issue.revision,
    createdAt: iso(issue.createdAt),
    updatedAt: iso(issue.updatedAt),
  };
}

export function refOf(project: Project, node: IssueNode): IssueRef {
  return { summary: summaryOf(project, node), bodyIn: node.issue.body?.position ?? null };
}

export function mentionOf({ issue }: IssueNode): IssueMention {
  return { identifier: issue.identifier, title: issue.title, status: issue.status };
}

export function holderOf({ member, session, agent, claimedAt, expiresAt }: Claim): Holder {
  return { member, session, ...agent, claimedAt: iso(claimedAt), claimExpiresAt: iso(expiresAt) };
}

export function claimSummaryOf(node: IssueNode): ClaimSummary {
  return { ...mentionOf(node), branch: branchOf(node.issue), ...holderOf(node.issue.claim!) };
}

export function relationsOf(project: Project, node: IssueNode): Relation[] {
  const as = (type: Relation['type'], nodes: Iterable<IssueNode> = []): Relation[] =>
    [...nodes].sort(byNumber).map((other) => ({ type, ...mentionOf(other) }));
  const loose = [...(node.looseLinks ?? [])].sort().flatMap((link) => {
    const [type, identifier] = link.split(' ') as [LooseLinkType, string];
    return as(type, [project.node(identifier)]);
  });
  const parents = as('parent', node.parent && [node.parent]);
  return [
    ...parents,
    ...as('blocked_by', node.blockers),
    ...as('blocks', node.dependents),
    ...as('child', node.children),
    ...loose,
  ];
}
