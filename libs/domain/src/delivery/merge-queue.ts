import type { Result } from '#contract/operations';
import { landingLimits, type QueuedLanding } from '#contract/operations/delivery';
import { isTrouble, type PullRequestTrouble } from '#contract/pull-requests';
import type { LandingStatus } from '#contract/results';
import { connections } from '../forge/events.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { dispatchOrder, type Place } from '../indexes/rank.js';
import { countSeenFrom, keyIn, keysIn } from '../indexes/tally.js';
import { rankIn } from '../indexes/wait-graph.js';
import { jobOf } from '../jobs/events.js';
import { branchOf } from '../model/branch.js';
import { type Issue, landingOf } from '../model/issue.js';
import { iso } from '../model/time.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { isInScope } from '../repositories/scope.js';
import { strayWarning } from '../repositories/strays.js';
import { shippingOf } from '../shipping/events.js';
import { deliveryOf, type Wait } from './events.js';
import { delivers } from './handover.js';
import { landerAtWork, landersAtWork } from './lease.js';
import { pullRequestInfo, shipmentWait } from './pull-request.js';

// What awaits landing, as a caller sees it.

type Stuck = Omit<Wait, 'reason'> & { reason: Wait['reason'] | PullRequestTrouble };

type LandingState = 'waiting' | 'needsApproval' | 'stuck' | 'inPullRequest' | 'inForgeReview' | 'overdue';

/** After so long, a remote that is away or a lander that has not come is a matter for a person. */
const patienceMs = 600_000;

export function listLandings(context: DecisionContext, offset: number): Result<'list_landings'> {
  const { project } = context;
  const { delivery, mergeMethod, requireVerify } = project.settings;
  const queue = awaitingLanding(context).sort((a, b) => dispatchOrder(placeOf(a), placeOf(b)));
  const end = offset + landingLimits.pageSize;
  return {
    ...landingStatus(context),
    landings: queue.slice(offset, end).map(({ issue }) => queuedLandingOf(context, issue)),
    settings: { delivery, mergeMethod, requireVerify },
    nextCursor: end < queue.length ? String(end) : null,
  };
}

export function landingStatus({ project, caller }: DecisionContext): LandingStatus {
  const count = countLandings(project);
  const seen = (state: LandingState): number => countSeenFrom(count, caller.repository, state);
  const stuck = seen('stuck');
  const pullRequests = seen('inPullRequest');
  return {
    waiting: seen('waiting'),
    needApproval: seen('needsApproval'),
    ...(stuck > 0 && { stuck }),
    ...(pullRequests > 0 && { pullRequests }),
    ...(project.settings.delivery === 'pr' && { ships: true }),
    lander: landerAtWork(project, caller.repository ?? null),
  };
}

/** Differs whenever a lander should read the queue again. Every gateway gives the same. */
export function markOfLandings(context: DecisionContext): string {
  const { project, caller } = context;
  let checksum = 0;
  for (const { issue } of awaitingLanding(context))
    checksum ^= Math.imul(issue.number * 65_537 + issue.revision, 0x9e3779b1);
  const { delivery, mergeApproval } = project.settings;
  return [checksum, delivery, mergeApproval, landerAtWork(project, caller.repository ?? null)?.startedAt].join(' ');
}

/** How many landings of all repositories wait for a person: to approve, to review on the forge, or to see to them. */
export function landingsForPeople(project: Project): number {
  const count = countLandings(project);
  const repositories = new Set(landersAtWork(project).map(({ repository }) => repository));
  let seenTo = repositories.size > 0 ? count(keyIn(null, 'overdue')) : 0;
  for (const repository of repositories) seenTo += count(keyIn(repository, 'overdue'));
  const overlooked = repositories.has(null) ? 0 : count('overdue') - seenTo;
  return count('needsApproval') + count('inForgeReview') + count('stuck') + overlooked;
}

function countLandings(project: Project): (key: string) => number {
  const { indexes, settings, now } = project;
  return indexes.tally('landings').read(now, [settings, connections.of(project)], (issue) => {
    if (!landingOf(issue)) return { keys: [] };
    const { since, wait } = deliveryOf(issue);
    const endsOfPatience = [since, wait?.at ?? Infinity].map((start) => start + patienceMs);
    return {
      keys: statesOf(project, issue).flatMap((state) => keysIn(issue.repository, state)),
      until: Math.min(...endsOfPatience.filter((end) => end > now)),
    };
  });
}

function statesOf(project: Project, issue: Issue): LandingState[] {
  const shipped = shipmentWait(project, issue);
  if (needsApproval(project, issue)) return ['waiting', 'needsApproval'];
  if (stuckOn(project, issue)) return ['waiting', 'stuck'];
  if (shipped?.waitsFor === 'review') return ['waiting', 'inPullRequest', 'inForgeReview'];
  if (shipped) return ['waiting', 'inPullRequest'];
  return isOverdue(project, issue) ? ['waiting', 'overdue'] : ['waiting'];
}

export function needsApproval(project: Project, issue: Issue): boolean {
  // A person is asked last, once the checks and the reviews have passed.
  if (project.settings.delivery === 'pr') return shipmentWait(project, issue)?.waitsFor === 'approval';
  const isAskedFor = delivers(project) && project.settings.mergeApproval === 'person';
  return isAskedFor && landingOf(issue) !== undefined && !deliveryOf(issue).isApproved;
}

/** The wait of a landing that is unlikely to go on until a person acts. */
export function stuckOn(project: Project, issue: Issue): Stuck | undefined {
  const shipped = shipmentWait(project, issue);
  if (shipped) return isTrouble(shipped.waitsFor) ? { ...shipped, reason: shipped.waitsFor } : undefined;
  const { wait } = deliveryOf(issue);
  if (!wait || !landingOf(issue) || needsApproval(project, issue)) return undefined;
  return wait.reason !== 'remote-away' || project.now >= wait.at + patienceMs ? wait : undefined;
}

/** Whether work that could land has waited long, and no lander is at work. */
export function isOverlooked(project: Project, issue: Issue): boolean {
  return isOverdue(project, issue) && !landerAtWork(project, issue.repository);
}

function isOverdue(project: Project, issue: Issue): boolean {
  if (project.settings.delivery === 'manual' || needsApproval(project, issue)) return false;
  if (shipmentWait(project, issue)) return false;
  return project.now >= deliveryOf(issue).since + patienceMs;
}

function queuedLandingOf({ project, caller }: DecisionContext, issue: Issue): QueuedLanding {
  const { authors, since, returns, lastAttempt, passed } = deliveryOf(issue);
  const isShipped = shipmentWait(project, issue) !== undefined;
  return {
    identifier: issue.identifier,
    title: issue.title,
    branch: branchOf(issue),
    repository: issue.repository,
    warning: strayWarning(caller, [issue]),
    commit: landingOf(issue)!.commit,
    authors,
    machine: issue.handedOver?.machine ?? null,
    base: jobOf(issue)?.base ?? null,
    hasJob: jobOf(issue) !== null,
    since: iso(since),
    returns,
    needsApproval: needsApproval(project, issue),
    lastAttempt,
    passedMerge: passed?.mergeCommit ?? null,
    ...(project.settings.delivery === 'pr' && {
      isShipped,
      lastShipped: shippingOf(issue).lastHead ?? undefined,
      pullRequest: pullRequestInfo(project, issue),
    }),
  };
}

/** Why an issue that awaits landing has not landed yet. */
export function landingCauses({ project, caller }: DecisionContext, issue: Issue): string[] {
  if (!landingOf(issue)) return [];
  const { identifier } = issue;
  if (shipmentWait(project, issue)) {
    const { url, message } = pullRequestInfo(project, issue)!;
    return [url ? `Its pull request (${url}) is open.` : 'Its pull request is not open yet.', message];
  }
  const byHand = `\`dibs ${project.settings.delivery === 'pr' ? 'ship' : 'land'} ${identifier}\``;
  if (needsApproval(project, issue)) return [`A person must approve its merge, with \`dibs approve ${identifier}\`.`];
  const { lastAttempt } = deliveryOf(issue);
  const lander = landerAtWork(project, issue.repository ?? caller.repository ?? null);
  const trouble =
    lastAttempt?.outcome === 'waiting' && `Its last try ended as ${lastAttempt.reason}. ${lastAttempt.message}`;
  const progress = lander?.testing.includes(identifier) ? 'is testing it' : 'is at work';
  const idle = trouble
    ? `No lander is at work on it now. One in the background tries again after a pause, and ${byHand} at once.`
    : `No lander is at work: ${byHand} starts one.`;
  return [...(trouble ? [trouble.trim()] : []), lander ? `${lander.member}'s lander ${progress}.` : idle];
}

function awaitingLanding({ project, caller }: DecisionContext): IssueNode[] {
  return [...project.indexes.waiting.landing].filter(({ issue }) => isInScope(caller, issue));
}

function placeOf({ issue, demand }: IssueNode): Place {
  return { rank: rankIn(demand), isReview: false, createdAt: issue.createdAt, number: issue.number };
}
