import type { AgentSession, Concern, Fleet, HeldIssue } from '#contract/operations/dash';
import { needsApproval, stuckOn } from '../delivery/merge-queue.js';
import { countsFor } from '../dispatch/offers.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { reviewDueAt } from '../indexes/rank.js';
import { questionOf } from '../model/issue.js';
import { atOnce, mapInSteps, type Steps } from '../model/steps.js';
import { iso } from '../model/time.js';
import { someOf } from '../model/words.js';
import { overlapsOf } from '../overlap/collisions.js';
import type { DecisionContext } from '../project/context.js';
import { mentionOf } from '../project/describe.js';
import { byNumber, type Project } from '../project/project.js';
import { cardOf } from './cards.js';
import type { Group, OverviewIndex } from './overview-index.js';
import { reopenCommand } from './reopen.js';

export type HeldRef = Omit<HeldIssue, 'checkpoint'> & { checkpointIn: number | null };

const claimsShown = 200;
const reviewsExamined = 500;
/** Where a crowd changes one file, counting them all for each of them would cost their square. */
const rivalsCounted = 20;

export function* fleetOf(
  context: DecisionContext,
  overview: OverviewIndex,
  concernsPerKind = 8,
): Steps<Fleet<HeldRef>> {
  const { project } = context;
  const counts = countsFor(context, true);
  const claimed = project.claimed().slice(0, claimsShown);
  return {
    isEmpty: project.issueCount === 0,
    counts,
    leaseSeconds: project.settings.leaseSeconds,
    ...(yield* concernsOf(project, overview, claimed, concernsPerKind)),
    sessions: sessionsOf(claimed),
    moreClaims: counts.claimed - claimed.length,
  };
}

function sessionsOf(claimed: IssueNode[]): AgentSession<HeldRef>[] {
  const sessions = new Map<string, AgentSession<HeldRef>>();
  for (const node of claimed) {
    const { session, member, agent, expiresAt } = node.issue.claim!;
    const runtime = agent.runtime ?? null;
    const machine = agent.machine ?? null;
    if (!sessions.has(session))
      sessions.set(session, { session, member, runtime, machine, reopen: reopenCommand(agent), issues: [] });
    const checkpointIn = node.issue.checkpoint?.position ?? null;
    sessions.get(session)!.issues.push({ ...cardOf(node), claimExpiresAt: iso(expiresAt), checkpointIn });
  }
  return [...sessions.values()].sort((a, b) => a.member.localeCompare(b.member) || a.session.localeCompare(b.session));
}

function* concernsOf(
  project: Project,
  overview: OverviewIndex,
  claimed: IssueNode[],
  perKind: number,
): Steps<Pick<Fleet, 'concerns' | 'moreConcerns'>> {
  const concerns: Concern[] = [];
  let total = 0;
  function* add(kind: Concern['kind'], from: Group | IssueNode[], detailOf: (node: IssueNode) => string): Steps<void> {
    const nodes = Array.isArray(from) ? from.slice(0, perKind) : overview.first(from, perKind);
    total += Array.isArray(from) ? from.length : overview.size(from);
    concerns.push(...(yield* mapInSteps(nodes, (node) => ({ kind, issue: mentionOf(node), detail: detailOf(node) }))));
  }
  const reviews = overview.first('review', reviewsExamined);
  const dueAt = ({ issue }: IssueNode): number => reviewDueAt(issue, project.settings);
  const collides = (node: IssueNode): boolean =>
    node.footprint?.role === 'flying' && !project.indexes.overlap.collisions(node).next().done;

  const { answer, landing } = project.indexes.waiting;
  yield* add('question', [...answer].sort(byNumber), ({ issue }) => questionOf(issue)!.reason);
  const unapproved = [...landing].filter(({ issue }) => needsApproval(project, issue));
  yield* add(
    'approval',
    unapproved.sort(byNumber),
    () => 'It is finished, and lands once a person approves its merge.',
  );
  yield* add(
    'approval',
    [...project.withWaitingText].sort(byNumber),
    () => "An outsider's text waits for a person to read it.",
  );
  const stuck = [...landing].filter(({ issue }) => stuckOn(project, issue));
  yield* add('parked', stuck.sort(byNumber), ({ issue }) => `It cannot land. ${stuckOn(project, issue)!.message}`);
  yield* add('collision', [...new Set([...claimed, ...reviews])].filter(collides), (node) => {
    const overlaps = atOnce(overlapsOf(project, node, rivalsCounted + 1));
    const rivals = overlaps.map((overlap) => overlap.with);
    const like = rivals.length > rivalsCounted ? `${rivals.slice(0, 5).join(', ')} and many more` : someOf(rivals);
    return `Changes ${someOf(overlaps[0]!.paths, 2)}, like ${like}.`;
  });
  yield* add(
    'overdueReview',
    reviews.filter((node) => dueAt(node) < project.now),
    (node) => `Its review was due at ${iso(dueAt(node))}.`,
  );
  yield* add('lapses', 'lapsing', ({ issue }) => `${issue.lapsesInARow} leases in a row ended without a checkpoint.`);
  yield* add('parked', 'parked', ({ issue: { parking } }) => (parking?.waitingFor === 'person' ? parking.reason : ''));
  yield* add('needsPerson', 'needsPerson', () => 'Nothing holds it back, and only a person can do it.');
  return { concerns, moreConcerns: total - concerns.length };
}
