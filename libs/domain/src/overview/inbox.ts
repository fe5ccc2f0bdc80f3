import { type Inbox, type InboxLists, questionLimits } from '#contract/operations/questions';
import type { Addressee } from '#contract/org';
import { deliveryOf } from '../delivery/events.js';
import { isOverlooked, landingsForPeople, needsApproval, stuckOn } from '../delivery/merge-queue.js';
import { pullRequestInfo, shipmentWait } from '../delivery/pull-request.js';
import { offers, reviewsFor, standingOfBucket } from '../dispatch/offers.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { routeOf } from '../indexes/routing.js';
import { cursorBeforeMissed } from '../messages/messages.js';
import { branchOf } from '../model/branch.js';
import { type Issue, landingOf, questionOf } from '../model/issue.js';
import { orgChart } from '../model/org-chart.js';
import { type Instant, iso } from '../model/time.js';
import { addresseeOf, firstPeopleFrom } from '../org/staff.js';
import { outsiderText } from '../outsiders/events.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';

export interface QuestionRef {
  identifier: string;
  title: string;
  askedIn: number;
  for?: Addressee;
}

type Waiting = Record<Exclude<keyof InboxLists, 'reviews'> | 'onForge', Issue[]> & { forOthers: number };

/** A person is needed for every repository, whichever they ask from. */
function fromAnywhere(context: DecisionContext): DecisionContext {
  return { ...context, caller: { ...context.caller, repository: undefined } };
}

/** In no order. Reviews are not here: the index of ready issues has them. */
function waitingIn(context: DecisionContext, only: IssueNode | undefined, all: boolean): Waiting {
  const { project } = context;
  const { waiting } = project.indexes;
  const issuesIn = (nodes: Set<IssueNode>): Issue[] =>
    (only ? [only].filter((node) => nodes.has(node)) : [...nodes]).map(({ issue }) => issue);
  const isOwn = (issue: Issue): boolean =>
    all || addresseeOf(context, issue)?.members.includes(context.caller.member) !== false;
  const asked = issuesIn(waiting.answer);
  const held = issuesIn(waiting.person);
  const questions = asked.filter(isOwn);
  const holds = held.filter(isOwn);
  const landings = issuesIn(waiting.landing);
  return {
    questions,
    approvals: landings.filter((issue) => needsApproval(project, issue)),
    texts: issuesIn(project.withWaitingText),
    stuck: landings.filter((issue) => stuckOn(project, issue) ?? isOverlooked(project, issue)),
    holds,
    onForge: landings.filter((issue) => shipmentWait(project, issue)?.waitsFor === 'review'),
    forOthers: asked.length + held.length - questions.length - holds.length,
  };
}

/** Every open Dash asks this after every change, so it looks only at the issues that have changed. */
export function countInbox(context: DecisionContext): { count: number } {
  const { project } = context;
  const reviews = reviewsFor(fromAnywhere(context));
  return { count: ownQuestionsAndHolds(context) + landingsForPeople(project) + project.withWaitingText.size + reviews };
}

function ownQuestionsAndHolds(context: DecisionContext): number {
  const { project, caller } = context;
  const chart = orgChart.of(project);
  const countOfRole = project.indexes.tally('addressees').read(project.now, [chart], (issue) => {
    const { waitingFor } = issue.parking!;
    const route = (waitingFor === 'answer' || waitingFor === 'person') && routeOf(project, issue);
    return { keys: route ? [route.role.name] : [] };
  });
  let count = project.indexes.waiting.answer.size + project.indexes.waiting.person.size;
  for (const role of chart) {
    const routed = countOfRole(role.name);
    if (routed > 0 && firstPeopleFrom(context, role)?.members.includes(caller.member) === false) count -= routed;
  }
  return count;
}

/** The first reviews that the caller is offered, and how many more there are. */
function reviewsIn(context: DecisionContext, only: IssueNode | undefined): { first: Issue[]; more: number } {
  if (only) {
    const bucket = only.placement?.bucket;
    const isOffered = bucket?.authors && standingOfBucket(context, bucket, false) === 'ready';
    return { first: isOffered ? [only.issue] : [], more: 0 };
  }
  const first: Issue[] = [];
  for (const { issue } of offers(context, { kind: 'review', allLanes: false }))
    if (first.push(issue) === questionLimits.inboxEntries) break;
  return { first, more: reviewsFor(context) - first.length };
}

/** What waits for a person, in the whole project or on one issue. */
export function inboxOf(context: DecisionContext, identifier: string | undefined, all = false): Inbox<QuestionRef> {
  const { project } = context;
  const only = identifier === undefined ? undefined : project.node(identifier);
  const { forOthers, onForge, ...waiting } = waitingIn(context, only, all || only !== undefined);
  const addressed = (issue: Issue): { for?: Addressee } => ({ for: addresseeOf(context, issue) });

  const questions = oldestFirst(waiting.questions, (issue) => questionOf(issue)!.askedIn);
  const reviews = reviewsIn(fromAnywhere(context), only);
  const approvals = oldestFirst(waiting.approvals, (issue) => deliveryOf(issue).since);
  const texts = oldestFirst(waiting.texts, (issue) => outsiderText.of(issue).waiting!.at);
  const stuck = waiting.stuck.map((issue) => stuckOf(project, issue)).sort((a, b) => a.at.localeCompare(b.at));
  const holds = oldestFirst(waiting.holds, ({ updatedAt }) => updatedAt);
  return {
    questions: shown(questions).map((issue) => ({
      ...nameOf(issue),
      ...addressed(issue),
      askedIn: questionOf(issue)!.askedIn,
    })),
    reviews: reviews.first.map(reviewOf),
    approvals: shown(approvals).map((issue) => ({ ...approvalOf(issue), ...addressOf(project, issue) })),
    texts: shown(texts).map(waitingTextOf),
    stuck: shown(stuck),
    holds: shown(holds).flatMap((issue) => holdOf(issue).map((hold) => ({ ...hold, ...addressed(issue) }))),
    more: {
      questions: left(questions),
      reviews: reviews.more,
      approvals: left(approvals),
      texts: left(texts),
      stuck: left(stuck),
      holds: left(holds),
    },
    ...(forOthers > 0 && { forOthers }),
    ...(onForge.length > 0 && { pullRequests: shown(onForge).map((issue) => forgeReviewOf(project, issue)) }),
    messageCursor: cursorBeforeMissed(context)?.toString(),
  };
}

const shown = <Entry>(entries: Entry[]): Entry[] => entries.slice(0, questionLimits.inboxEntries);
const left = (entries: unknown[]): number => Math.max(0, entries.length - questionLimits.inboxEntries);
const nameOf = ({ identifier, title }: Issue): Pick<Issue, 'identifier' | 'title'> => ({ identifier, title });

function oldestFirst(issues: Issue[], since: (issue: Issue) => Instant): Issue[] {
  return issues.sort((a, b) => since(a) - since(b) || a.number - b.number);
}

function reviewOf(issue: Issue): Inbox['reviews'][number] {
  const { authors, at } = issue.submission!;
  return {
    ...nameOf(issue),
    revision: issue.revision,
    at: iso(at),
    authors: [...new Set(authors.map(({ member }) => member))],
  };
}

function approvalOf(issue: Issue): Inbox['approvals'][number] {
  const { authors, since } = deliveryOf(issue);
  return {
    ...nameOf(issue),
    revision: issue.revision,
    at: iso(since),
    authors,
    branch: branchOf(issue),
    commit: landingOf(issue)!.commit,
  };
}

function addressOf(project: Project, issue: Issue): { url?: string } {
  const url = pullRequestInfo(project, issue)?.url;
  return url ? { url } : {};
}

function forgeReviewOf(project: Project, issue: Issue): NonNullable<Inbox['pullRequests']>[number] {
  return { ...nameOf(issue), at: iso(shipmentWait(project, issue)!.at), ...pullRequestInfo(project, issue)! };
}

function waitingTextOf(issue: Issue): Inbox['texts'][number] {
  const { waiting, isBlank } = outsiderText.of(issue);
  return { ...nameOf(issue), at: iso(waiting!.at), isEdit: !isBlank };
}

function stuckOf(project: Project, issue: Issue): Inbox['stuck'][number] {
  const wait = stuckOn(project, issue);
  if (wait)
    return {
      ...nameOf(issue),
      at: iso(wait.at),
      reason: wait.reason,
      message: wait.message,
      ...addressOf(project, issue),
    };
  const { authors, since } = deliveryOf(issue);
  const message = `No lander has taken it. One starts when Dibs next runs on ${authors[0]}'s machine, if that has joined.`;
  return { ...nameOf(issue), at: iso(since), reason: 'no-lander', message };
}

function holdOf(issue: Issue): Inbox['holds'] {
  const { parking, updatedAt, revision } = issue;
  if (parking?.waitingFor !== 'person') return [];
  const { reason, holdReason = null, from } = parking;
  const resumeAs = from === 'review' ? from : 'todo';
  return [{ ...nameOf(issue), revision, at: iso(updatedAt), reason, holdReason, resumeAs }];
}
