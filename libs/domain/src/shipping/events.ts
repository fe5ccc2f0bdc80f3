import type { PullRequestInfo, PullRequestWait } from '#contract/pull-requests';
import type { FeedbackKind } from '#contract/results';
import { type Correction, movedStart } from '../model/clock.js';
import { asStated, issueEventType, type Move } from '../model/events.js';
import { FeatureState, type Issue, none, showAsComment } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import type { Instant } from '../model/time.js';
import { quote, thenQuote } from '../model/words.js';

export interface PullRequest {
  /** The id of the connection through which it was opened. A number means nothing on another. */
  connection: string;
  number: number;
  url: string;
  state: PullRequestInfo['state'];
}

/** The commit that awaits landing, once a lander has pushed it for a pull request. */
export interface Shipment {
  head: string;
  branch: string;
  base: string;
  /** It decides which connection opens the pull request. */
  repository: string | null;
  at: Instant;
  position: number;
  /** When Dibs took the pull request out of draft. */
  readyAt: Instant | null;
  /** Whether the forge has shown this commit as the pull request's head. */
  hasArrived: boolean;
  /** Whether a person approved it while it was stuck for want of checks. An earlier approval counted on them. */
  mayGoUnchecked: boolean;
  /** Set once the merge gates have let it through. */
  passed: { wasChecked: boolean } | null;
  /** `at` and `position` say when this kind of wait began. */
  wait: { waitsFor: PullRequestWait; message: string; at: Instant; position: number };
}

interface Shipping {
  pullRequest: PullRequest | null;
  shipment: Shipment | null;
  /** The head of the last shipment, which outlasts a return. */
  lastHead: string | null;
  /** Whether any check has ever reported on its pull request. */
  hasHadChecks: boolean;
  /** The names of the checks that have failed on it. A fix must pass them, however soon others do. */
  failedChecks: string[];
  /** The findings that its author has been given. */
  reported: string[];
}

/** `outdated` and `sent-back` do not count towards the returns that park an issue. */
export type SendBackReason = 'landing-failed' | 'review-findings' | 'merge-conflict' | 'outdated' | 'sent-back';

const findingsKept = 500;
const unshipped: Shipping = {
  pullRequest: null,
  shipment: null,
  lastHead: null,
  hasHadChecks: false,
  failedChecks: none,
  reported: none,
};
const shipping = new FeatureState<Shipping>('shipping', unshipped);

export const shippingOf = (issue: Issue): Shipping => shipping.of(issue);
export const pullRequestOf = (issue: Issue): PullRequest | null => shipping.of(issue).pullRequest;
export const shipmentOf = (issue: Issue): Shipment | null => shipping.of(issue).shipment;

/** Whether the gateway has a pull request to open or to look at. */
export function isFollowed(issue: Issue): boolean {
  const { shipment, pullRequest } = shipping.of(issue);
  return shipment !== null || pullRequest?.state === 'open';
}

/** Whether an approval now would be a person's word that it may go without the checks that have not reported. */
export function awaitsWaiver(issue: Issue): boolean {
  const shipment = shipmentOf(issue);
  return shipment?.wait.waitsFor === 'no-checks' && !shipment.mayGoUnchecked;
}

export function isAuthorsFault(reason: SendBackReason): reason is Exclude<SendBackReason, 'outdated' | 'sent-back'> {
  return reason !== 'outdated' && reason !== 'sent-back';
}

const short = (commit: string): string => commit.slice(0, 12);

export const shippingEvents = {
  CommitShipped: issueEventType<{ commit: string; head: string; branch: string; base: string; repository?: string }>({
    version: 2,
    words: ({ head, branch, base }) => `pushed ${short(head)} to ${branch}, for a pull request into ${base}`,
    isBookkeeping: true,
    evolve(issue, { at, position, data: { head, branch, base, repository = null } }) {
      const wait = { waitsFor: 'forge' as const, message: 'The gateway is about to ask the forge.', at, position };
      const fresh = { readyAt: null, hasArrived: false, mayGoUnchecked: false, passed: null, wait };
      change(issue, { shipment: { head, branch, base, repository, at, position, ...fresh }, lastHead: head });
    },
  }),
  PullRequestOpened: issueEventType<Omit<PullRequest, 'state'>>({
    version: 2,
    words: ({ url }) => `has the pull request ${url}`,
    isBookkeeping: true,
    evolve: (issue, { data: { connection, number, url } }) =>
      change(issue, { pullRequest: { connection, number, url, state: 'open' } }),
  }),
  // `isAtHead` says that the forge shows the shipped commit, and `hasChecks` that a check has reported on it.
  PullRequestSeen: issueEventType<{ waitsFor: PullRequestWait; message: string; isAtHead?: true; hasChecks?: true }>({
    version: 2,
    words: ({ waitsFor, message }) => `looked at its pull request (${waitsFor}): ${quote(message)}`,
    isBookkeeping: true,
    evolve(issue, { at, position, data: { waitsFor, message, isAtHead = false, hasChecks } }) {
      const { wait, hasArrived } = shipmentOf(issue)!;
      const began = wait.waitsFor === waitsFor ? wait : { at, position };
      changeShipment(issue, { wait: { ...began, waitsFor, message }, hasArrived: hasArrived || isAtHead });
      if (hasChecks) change(issue, { hasHadChecks: true });
    },
  }),
  PullRequestReadied: issueEventType<Record<never, never>>({
    version: 2,
    words: () => 'marked its pull request as ready for review',
    isBookkeeping: true,
    evolve: (issue, { at }) => changeShipment(issue, { readyAt: at, hasArrived: true }),
  }),
  PullRequestPassed: issueEventType<{ commit: string; wasChecked: boolean }>({
    version: 2,
    words: ({ commit, wasChecked }) =>
      `let ${short(commit)} through the merge gates${wasChecked ? '' : ', though no check ran'}`,
    isBookkeeping: true,
    evolve(issue, { at, position, data: { wasChecked } }) {
      const wait = { waitsFor: 'merge' as const, message: 'It has passed the merge gates.', at, position };
      changeShipment(issue, { passed: { wasChecked }, hasArrived: true, wait });
    },
  }),
  // `ids` name what was found, so that nothing is told twice. `checks` has the names of those that failed.
  FindingReported: issueEventType<{ kind: FeedbackKind; ids: string[]; checks?: string[]; note: string }>({
    version: 2,
    texts: ['note'],
    words: ({ note }) => `told its author: ${quote(note)}`,
    feedback: ({ kind }) => kind,
    evolve(issue, event) {
      const { kind, ids, checks = [] } = event.data;
      const { reported, hasHadChecks, failedChecks } = shippingOf(issue);
      showAsComment(issue, event);
      change(issue, {
        reported: [...reported, ...ids].slice(-findingsKept),
        hasHadChecks: hasHadChecks || kind === 'check',
        failedChecks: [...new Set([...failedChecks, ...checks])].slice(-findingsKept),
      });
    },
  }),
  PullRequestReturned: issueEventType<Move & { commit: string; reason: SendBackReason }>({
    version: 2,
    words: ({ commit, reason }) => `returned ${short(commit)} to its author (${reason})`,
    move: asStated,
    evolve: null,
  }),
  // `commit` is the head that was merged. `verified` says that Dibs merged it, after a check had passed.
  PullRequestMerged: issueEventType<Move & { commit: string; mergeCommit?: string; by?: string; verified: boolean }>({
    version: 2,
    words: ({ commit, mergeCommit, by, verified }) =>
      `merged ${short(commit)}${mergeCommit ? `, at ${short(mergeCommit)}` : ''}${by ? `, by ${by}` : ''}` +
      `${verified ? '' : ', unverified'}; closed as done`,
    move: asStated,
    evolve(issue, { data }) {
      endPullRequest(issue, 'merged');
      issue.handedOver = { ...issue.handedOver, commit: data.commit };
      issue.reservation = null;
      issue.changedFiles = none;
      issue.merge = 'merged';
    },
  }),
  // It ended without closing the issue.
  PullRequestEnded: issueEventType<{ state: Exclude<PullRequest['state'], 'open'>; note?: string }>({
    version: 2,
    words: ({ state, note }) =>
      (state === 'left' ? 'left its pull request open' : `found its pull request ${state}`) + thenQuote(note),
    isBookkeeping: true,
    evolve: (issue, { data }) => endPullRequest(issue, data.state),
  }),
};

/** What other features' events mean for a shipment. It ends with the wait for landing that it is part of. */
export function followShipping(issue: Issue, before: Issue, event: Recorded): void {
  if (issue.parking !== before.parking && shipmentOf(issue)) change(issue, { shipment: null });
  if (event.type === 'LandingApproved' && awaitsWaiver(issue)) changeShipment(issue, { mayGoUnchecked: true });
}

function endPullRequest(issue: Issue, state: PullRequest['state']): void {
  change(issue, { pullRequest: { ...pullRequestOf(issue)!, state }, shipment: null });
}

function change(issue: Issue, changes: Partial<Shipping>): void {
  shipping.set(issue, { ...shippingOf(issue), ...changes });
}

function changeShipment(issue: Issue, changes: Partial<Shipment>): void {
  change(issue, { shipment: { ...shipmentOf(issue)!, ...changes } });
}

export function retimeShipment(issue: Issue, correction: Correction): void {
  const shipment = shipmentOf(issue);
  if (!shipment) return;
  const moved = (at: Instant): Instant => movedStart(at, correction);
  const { at, readyAt, wait } = shipment;
  const times = { at: moved(at), readyAt: readyAt && moved(readyAt), wait: { ...wait, at: moved(wait.at) } };
  shipping.set(issue, { ...shipping.of(issue), shipment: { ...shipment, ...times } });
}
