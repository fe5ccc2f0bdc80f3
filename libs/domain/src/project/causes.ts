import type { IssueNode } from '../indexes/issue-node.js';
import type { Collision } from '../indexes/overlap-index.js';
import { ownRank } from '../indexes/rank.js';
import { rankIn } from '../indexes/wait-graph.js';
import { holdPrefix } from '../mirror/events.js';
import { isOpen } from '../model/issue.js';
import type { Project } from './project.js';

// The indexes know that an issue waits, or how it ranks. These find out why, for one issue, when someone asks.

/** The issue, then its ancestors for as long as they are open. */
export function* openLineage(node: IssueNode): Generator<IssueNode> {
  yield node;
  for (let above = node.parent; above && isOpen(above.issue); above = above.parent) yield above;
}

export function waitsOn(node: IssueNode): Set<IssueNode> {
  const blockers = [...openLineage(node)].flatMap((one) => [...(one.blockers ?? [])]);
  return new Set([...blockers, ...(node.children ?? [])].filter((other) => other.unfinished));
}

export function parkedCause(node: IssueNode): string | undefined {
  const { identifier, importId } = node.issue;
  const parked = [...openLineage(node)].find((one) => one.issue.status === 'blocked')?.issue;
  if (parked) {
    const subject = parked === node.issue ? identifier : `${identifier} is under ${parked.identifier}, which`;
    const parking = parked.parking!;
    if (parking.waitingFor === 'landing') return `${subject} is finished, and waits for its commit to land.`;
    if (parking.waitingFor === 'answer') return `${subject} waits for an answer to ${JSON.stringify(parking.reason)}.`;
    if (parking.waitingFor === 'approval')
      return `${subject} has an outsider's text, which a person must read and approve: \`dibs approve ${parked.identifier}\`.`;
    return `${subject} is parked: ${JSON.stringify(parking.reason)}.`;
  }
  if (importId?.startsWith(holdPrefix))
    return `${identifier} is new from the forge, and waits for its links; \`dibs sync\` makes them.`;
  return importId === null
    ? undefined
    : `${identifier} came with an import that has not finished; running it again finishes it.`;
}

/** `ahead` holds issues whose claims are only supposed. */
export function overlapCause(
  project: Project,
  node: IssueNode,
  ahead?: Set<IssueNode>,
): (Collision & { sentence: string }) | undefined {
  const { overlap } = project.indexes;
  if (!overlap.holdsBack(node)) return undefined;
  const [inFlight] = overlap.collisions(node);
  const collision = inFlight ?? overlap.yieldsTo(node)!;
  const [mine, theirs] = collision.paths.map((path) => JSON.stringify(path));
  const flight = ahead?.has(collision.other) ? 'is handed out first' : 'is in flight';
  const other = `${collision.other.issue.identifier}, which ${inFlight ? flight : 'is more urgent and waits for its files'}`;
  return { ...collision, sentence: `${node.issue.identifier} touches ${mine}, and so overlaps ${theirs} of ${other}.` };
}

/** An issue that waits directly on this one and gives it its rank, unless that rank is its own. */
export function inheritsFrom(project: Project, node: IssueNode): IssueNode | undefined {
  const rank = rankIn(node.demand);
  if (rank === 0 || ownRank(node.issue, project.settings, project.now) === rank) return undefined;
  if (node.parent && rankIn(node.parent.demand) === rank) return node.parent;
  let waiter = withBlockerSetRank(node.dependents, rank)!;
  while (rankIn(waiter.demand) !== rank) waiter = withBlockerSetRank(waiter.children, rank)!;
  return waiter;
}

function withBlockerSetRank(nodes: Set<IssueNode> | undefined, rank: number): IssueNode | undefined {
  for (const node of nodes ?? []) if (rankIn(node.blockerSetDemand) === rank) return node;
  return undefined;
}
