import type { ExplainedCard, PlacedCard, QueueView } from '#contract/operations/dash';
import { recordClaim } from '../claims/claims.js';
import { countsFor, feedsPull, mayShare, offers, type PullFilter } from '../dispatch/offers.js';
import { type Listing, whyOf } from '../dispatch/why.js';
import type { Bucket, IssueNode } from '../indexes/issue-node.js';
import { dispatchOrder } from '../indexes/rank.js';
import { mapInSteps, type Steps } from '../model/steps.js';
import { type DecisionContext, requireWorker } from '../project/context.js';
import { suppose } from '../project/suppose.js';
import { cardOf } from './cards.js';

export interface Outlook {
  /** Whose agents pull. By default the caller's, or for an auditor the first member's. */
  member?: string | undefined;
  /** The repository in which they work. */
  repository?: string | undefined;
  limit: number;
}

const plainPull: PullFilter = { kind: 'any', allLanes: false };
/** How far a filtered list looks for the places of its issues. */
const pullsForAFilter = 200;

/**
 * What a member's agents would get if they pulled one after another, and the ready issues that they would not.
 * The claims are made and taken back, as a peek does, because each one changes what the next pull is offered.
 */
export function* nextAndApart(
  context: DecisionContext,
  outlook: Outlook,
  matches?: IssueNode[],
): Steps<Pick<QueueView, 'member' | 'next' | 'apart'>> {
  const { project } = context;
  const { limit } = outlook;
  const agent = supposedAgent(context, outlook);
  const unplaced = matches && new Set(matches.filter(({ ticket }) => ticket));
  const ahead = new Set<IssueNode>();
  const listing: Listing = { ahead, origins: new Map() };
  const explained = (node: IssueNode): ExplainedCard => ({ ...cardOf(node), why: whyOf(agent, node, false, listing) });
  const isOffered = (bucket: Bucket): boolean => feedsPull(agent, bucket, false);

  function* pull(): Steps<Pick<QueueView, 'next' | 'apart'>> {
    const placed: PlacedCard[] = [];
    for (
      const pulls = unplaced ? Math.max(limit, pullsForAFilter) : limit;
      ahead.size < pulls && unplaced?.size !== 0;
    ) {
      const [node] = offers(agent, plainPull);
      if (!node) break;
      if (unplaced?.delete(node) ?? true) placed.push({ ...explained(node), place: ahead.size + 1 });
      recordClaim(agent, node, { via: 'next_issue', filter: plainPull });
      ahead.add(node);
      yield* project.settleInSteps();
      yield;
    }

    const { ready, counts } = project.indexes;
    if (!unplaced) {
      const seen = countsFor(agent, false);
      const later = seen.ready + (mayShare(agent) ? seen.overlapping : 0);
      const apart: IssueNode[] = [];
      for (const { node } of ready.inOrder((bucket) => !isOffered(bucket))) if (apart.push(node) === limit) break;
      return {
        next: { issues: placed, total: placed.length + later },
        apart: { issues: yield* mapInSteps(apart, explained), total: counts.ready - later },
      };
    }
    const rest = [...unplaced].sort((a, b) => dispatchOrder(a.ticket!, b.ticket!));
    const comesLater = (node: IssueNode): boolean => isOffered(node.placement!.bucket);
    const later = rest.filter(comesLater);
    const apart = rest.filter((node) => !comesLater(node));
    const unnumbered = yield* mapInSteps(later.slice(0, limit), (node) => ({ ...explained(node), place: null }));
    return {
      next: { issues: [...placed, ...unnumbered].slice(0, limit), total: placed.length + later.length },
      apart: { issues: yield* mapInSteps(apart.slice(0, limit), explained), total: apart.length },
    };
  }
  return { member: agent.caller.member, ...(yield* suppose(project, pull())) };
}

/** A new session of that member, which has submitted nothing and is no runner. */
function supposedAgent(context: DecisionContext, { member: named, repository }: Outlook): DecisionContext {
  const { roster, caller } = context;
  const member = requireWorker(roster, named ?? (caller.role === 'auditor' ? roster.workers()[0]! : caller.member));
  return {
    ...context,
    caller: { member, role: 'member', kind: 'agent', keyId: '', session: ':supposed', agent: {}, repository },
    tokens: { hash: () => '', at: () => '' },
  };
}
