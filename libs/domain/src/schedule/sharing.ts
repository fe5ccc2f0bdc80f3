import type { Indexes } from '../indexes/indexes.js';
import type { IssueNode, Ticket } from '../indexes/issue-node.js';
import { PathIndex } from '../indexes/path-index.js';
import type { Pattern } from '../indexes/pattern.js';
import { dispatchOrder } from '../indexes/rank.js';
import { workLeft } from '../indexes/path-demand.js';

/** An issue that goes out although it overlaps, and when agents would be idle if it waited. */
export interface Sharer {
  node: IssueNode;
  idle: 'now' | 'atTheEnd';
}

// These keep a pull flat in the size of the backlog.
const maxIssuesCompared = 64;
const maxPathsCompared = 2000;
/** An update of an issue costs about as much as looking at this many paths. */
const pathsPerStep = 20;

/**
 * The overlapping issue that goes before `firstFree`, if one does. That is the first whose files all have room for
 * another holder, and are not awaited by an issue of a higher priority. With nothing free, only the highest priority is
 * looked at, and if none of it has room, the one that overlaps least goes.
 */
export function sharerAmong(
  indexes: Indexes,
  overlapping: Iterable<Ticket>,
  firstFree: Ticket | undefined,
): Sharer | undefined {
  const { overlap, counts } = indexes;
  const agents = counts.claimed + 1;
  const roundsLeft = Math.ceil(workLeft.reduce((sum, standing) => sum + counts[standing], 0) / agents);
  /** So many must hold it at a time, or its issues are the last ones left. */
  const roomAt = (pattern: Pattern): number =>
    Math.max(1, Math.round(indexes.throughput!.demand.of(pattern) / roundsLeft));

  /** The paths of passed-over issues of a higher priority. Lesser issues that took turns there would keep them out. */
  const awaited = new PathIndex<true>();
  const isAwaited = (pattern: Pattern): boolean => !awaited.overlapping(pattern).next().done;
  /** Their paths join `awaited` once the priority drops. */
  let passedOver: Pattern[][] = [];
  let rank = Infinity;
  let least: { node: IssueNode; holders: number } | undefined;
  let issues = 0;
  let paths = 0;
  for (const ticket of overlapping) {
    if (firstFree && dispatchOrder(firstFree, ticket) < 0) break;
    if (ticket.rank < rank) {
      if (least && !firstFree) break;
      for (const pattern of passedOver.flat()) awaited.set(pattern, true);
      passedOver = [];
      rank = ticket.rank;
    }
    const { node } = ticket;
    const { patterns } = node.footprint!;
    let holders = 0;
    let hasRoom = true;
    for (const pattern of patterns) {
      const count = overlap.countHolders(pattern);
      holders += count;
      hasRoom &&= count < roomAt(pattern);
      if (!hasRoom && firstFree) break;
    }
    indexes.steps += patterns.length / pathsPerStep;
    if (hasRoom && !patterns.some(isAwaited) && !overlap.yieldsTo(node))
      return { node, idle: firstFree ? 'atTheEnd' : 'now' };
    passedOver.push(patterns);
    if (!least || holders < least.holders) least = { node, holders };
    if (++issues === maxIssuesCompared || (paths += patterns.length) >= maxPathsCompared) break;
  }
  return least && !firstFree ? { node: least.node, idle: 'now' } : undefined;
}
