import type { IssueCard } from '#contract/operations/dash';
import type { IssueNode } from '../indexes/issue-node.js';
import { priorityOfRank } from '../indexes/rank.js';
import { rankIn } from '../indexes/wait-graph.js';
import { isOpen } from '../model/issue.js';
import { holderOf, mentionOf } from '../project/describe.js';

const labelsShown = 4;

/** The project's indexes must be settled. */
export function cardOf(node: IssueNode): IssueCard {
  const { priority, labels, assignee, work, claim, parking } = node.issue;
  const rank = rankIn(node.demand);
  return {
    ...mentionOf(node),
    waitingFor: parking?.waitingFor ?? null,
    effectivePriority: rank === 0 ? priority : priorityOfRank(rank),
    labels: labels.slice(0, labelsShown),
    assignee,
    work,
    holder: claim && holderOf(claim),
    hasLapsed: !claim && !parking && isOpen(node.issue) && node.issue.lapsesInARow > 0,
    revision: node.issue.revision,
  };
}
