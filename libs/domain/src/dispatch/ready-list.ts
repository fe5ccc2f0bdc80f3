import { ticketsOf } from '../indexes/branch.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { dispatchOrder, type Place } from '../indexes/rank.js';
import type { Project } from '../project/project.js';

export interface ReadyFilter {
  labels?: string[];
  /** Leaves out the issues of other repositories than this. */
  seenFrom?: string;
  /** Any further condition. It makes the total cost a walk over all ready issues. */
  matches?: (node: IssueNode) => boolean;
}

/** A page of the ready issues, whoever may take them, in dispatch order. */
export function readyPage(
  project: Project,
  filter: ReadyFilter,
  after: Place | undefined,
  limit: number,
): { nodes: IssueNode[]; total: number; hasMore: boolean } {
  const { ready } = project.indexes;
  const groups = ready.groups(filter.labels, filter.seenFrom);
  const nodes: IssueNode[] = [];
  let matching = 0;
  let hasMore = false;
  for (const ticket of ticketsOf(groups)) {
    if (filter.matches?.(ticket.node) === false) continue;
    matching++;
    if (after && dispatchOrder(ticket, after) <= 0) continue;
    if (nodes.length < limit) nodes.push(ticket.node);
    else hasMore = true;
    if (hasMore && !filter.matches) break;
  }
  return { nodes, total: filter.matches ? matching : groups.reduce((sum, { size }) => sum + size, 0), hasMore };
}
