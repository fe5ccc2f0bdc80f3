import type { LandingAttempt, LandingOutcome, ReturnReason, WaitReason } from '#contract/operations/delivery';
import { shareRepository } from '#contract/repositories';
import type { Provenance } from '#contract/results';
import { type Correction, movedDeadline, movedStart } from '../model/clock.js';
import { asStated, issueEventType, type Move, projectEventType } from '../model/events.js';
import {
  awaitLanding,
  type Featured,
  FeatureState,
  handoverOf,
  isOpen,
  type Issue,
  keepClosingTexts,
  landingOf,
  none,
  showAsComment,
} from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import { type Instant, iso } from '../model/time.js';
import { someOf, thenQuote } from '../model/words.js';
import { isAuthorsFault, type SendBackReason } from '../shipping/events.js';

/** An issue's way through the merge queue. All but `returns` is about the commit that now awaits landing. */
export interface Delivery {
  /** How often a landing has sent it back since a person last had to look. */
  returns: number;
  authors: string[];
  since: Instant;
  isApproved: boolean;
  lastAttempt: LandingAttempt | null;
  passed: { mergeCommit: string; wasTested: boolean } | null;
  /** The last wait. It outlasts the passes and failures of further tries that end in the same. */
  wait: Wait | null;
}

export interface Wait {
  reason: WaitReason;
  message: string;
  /** When it began, and in which event. */
  at: Instant;
  position: number;
}

/** The holder of a repository's landing lease. It stays after its lease has run out, until another starts. */
export interface Lander {
  repository: string | null;
  member: string;
  session: string;
  machine: string | null;
  tokenHash: string;
  startedAt: Instant;
  expiresAt: Instant;
  testing: string[];
}

interface Attempt {
  commit: string;
  outcome: LandingOutcome;
  reason?: WaitReason;
  message: string;
  batchSize: number;
  mergeCommit?: string;
  exitCode?: number;
  output?: string;
}

type OfRepository = { repository: string | null };

const untried = { isApproved: false, lastAttempt: null, passed: null, wait: null };
const noDelivery: Delivery = { returns: 0, authors: none, since: 0, ...untried };
const deliveries = new FeatureState<Delivery>('delivery', noDelivery);
export const landers = new FeatureState<Lander[]>('landers', none);

export const deliveryOf = (issue: Issue): Delivery => deliveries.of(issue);

const short = (commit: string): string => commit.slice(0, 12);

export const deliveryEvents = {
  // `accepted` says that a reviewer has accepted that commit just now.
  LandingRequested: issueEventType<
    Move & Provenance & { commit: string; accepted?: true; note?: string; handoff?: string }
  >({
    version: 2,
    texts: ['note', 'handoff'],
    words: ({ accepted, commit, note }) =>
      `${accepted ? 'accepted' : 'handed over'} ${short(commit)} for landing${thenQuote(note)}`,
    move: asStated,
    evolve(issue, { position, data }, before) {
      keepClosingTexts(issue, position, data);
      if (!data.accepted) issue.handedOver = handoverOf(data);
      issue.lapsesInARow = 0;
      awaitLanding(issue, before, { commit: data.commit, isAccepted: data.accepted ?? false });
    },
  }),
  LandingApproved: issueEventType<{ commit: string }>({
    version: 2,
    words: ({ commit }) => `approved the landing of ${short(commit)}`,
    evolve: (issue) => change(issue, { isApproved: true }),
  }),
  LandingTried: issueEventType<Attempt>({
    version: 2,
    texts: ['output'],
    words: attemptInWords,
    isBookkeeping: true,
    evolve(issue, { at, position, data: { outcome, reason, message, batchSize, mergeCommit, exitCode } }) {
      change(issue, { lastAttempt: { outcome, reason, message, batchSize, at: iso(at) } });
      if (isPass(outcome)) change(issue, { passed: { mergeCommit: mergeCommit!, wasTested: exitCode === 0 } });
      const { wait } = deliveryOf(issue);
      if (reason)
        change(issue, { wait: wait?.reason === reason ? { ...wait, message } : { reason, message, at, position } });
    },
  }),
  LandingReturned: issueEventType<Move & { commit: string; reason: ReturnReason; note: string }>({
    version: 2,
    texts: ['note'],
    words: ({ commit, reason, note }) => `returned ${short(commit)} to its author (${reason})${thenQuote(note)}`,
    move: asStated,
    feedback: ({ reason }) => (reason === 'landing-failed' ? 'check' : 'landing'),
    evolve: showAsComment,
  }),
  // `verified` says that the base advanced to a merge of it that had passed the tests. `foundIn` is the caller's repository.
  IssueLanded: issueEventType<Move & { commit: string; mergeCommit?: string; verified: boolean; foundIn?: string }>({
    version: 2,
    words: ({ commit, mergeCommit, verified }) =>
      `found ${short(commit)} in the base${mergeCommit ? `, at ${short(mergeCommit)}` : ''}` +
      `${verified ? '' : ', unverified'}; closed as done`,
    move: asStated,
    evolve(issue) {
      issue.reservation = null;
      issue.changedFiles = none;
      issue.merge = 'merged';
    },
  }),
};

export const landerEvents = {
  // `resumed` says that it had the token of the lander before it.
  LanderStarted: projectEventType<
    OfRepository & { tokenHash: string; expiresAt: string; machine?: string; resumed?: true }
  >({
    version: 2,
    secrets: ['tokenHash'],
    words: ({ resumed, machine }) => `${resumed ? 'resumed' : 'started'} landing${machine ? ` on ${machine}` : ''}`,
    evolve(project, { at, actor, data: { repository, tokenHash, expiresAt, machine = null } }) {
      const others = landers.of(project).filter((other) => !shareRepository(other.repository, repository));
      const holder = { member: actor.member, session: actor.session!, machine };
      const lease = { tokenHash, startedAt: at, expiresAt: Date.parse(expiresAt) };
      landers.set(project, [...others, { repository, ...holder, ...lease, testing: none }]);
    },
  }),
  LanderRenewed: projectEventType<OfRepository & { expiresAt: string; testing?: string[] }>({
    version: 2,
    words: ({ expiresAt, testing }) =>
      testing?.length
        ? `began to test ${someOf(testing)} with the base`
        : `renewed the landing lease until ${expiresAt}`,
    evolve(project, { data }) {
      const renewed = (lander: Lander): Lander =>
        lander.repository === data.repository
          ? { ...lander, expiresAt: Date.parse(data.expiresAt), testing: data.testing ?? lander.testing }
          : lander;
      landers.set(project, landers.of(project).map(renewed));
    },
  }),
  LanderEnded: projectEventType<OfRepository>({
    version: 2,
    words: () => 'stopped landing',
    evolve(project, { data }) {
      const others = landers.of(project).filter(({ repository }) => repository !== data.repository);
      landers.set(project, others);
    },
  }),
};

export function isPass(outcome: LandingOutcome): boolean {
  return outcome === 'passed' || outcome === 'flaky';
}

/** What the start or the end of a wait for landing, by any event, means for the issue's delivery. */
export function followDelivery(issue: Issue, before: Issue, event: Recorded): void {
  const { at, actor } = event;
  // Whatever kept a lander from shipping it is over.
  if (event.type === 'CommitShipped') change(issue, { lastAttempt: null, wait: null });
  if (issue.parking === before.parking && issue.status === before.status) return;
  const landing = landingOf(issue);
  const { returns } = deliveryOf(issue);
  if (landing) {
    const authors = new Set(landing.accepted?.authors.map(({ member }) => member) ?? [actor.member]);
    change(issue, { ...untried, authors: [...authors], since: at });
  } else if (landingOf(before) && countsAsReturn(event)) {
    change(issue, { returns: returns + 1 });
  } else if (deliveryOf(issue) !== noDelivery && (!isOpen(issue) || issue.parking?.waitingFor === 'person')) {
    deliveries.set(issue, noDelivery);
  }
}

export function retimeDelivery(issue: Issue, correction: Correction): void {
  if (!landingOf(issue)) return;
  const { since, wait } = deliveryOf(issue);
  change(issue, {
    since: movedStart(since, correction),
    wait: wait && { ...wait, at: movedStart(wait.at, correction) },
  });
}

export function retimeLanders(project: Featured, correction: Correction): void {
  const moved = (lander: Lander): Lander => ({
    ...lander,
    startedAt: movedStart(lander.startedAt, correction),
    expiresAt: movedDeadline(lander.expiresAt, correction),
  });
  landers.set(project, landers.of(project).map(moved));
}

function countsAsReturn({ type, data }: Recorded): boolean {
  if (type === 'PullRequestReturned') return isAuthorsFault((data as { reason: SendBackReason }).reason);
  return type === 'LandingReturned' || type === 'IssueSentBack';
}

function change(issue: Issue, changes: Partial<Delivery>): void {
  deliveries.set(issue, { ...deliveryOf(issue), ...changes });
}

function attemptInWords({ commit, outcome, reason, message, batchSize }: Attempt): string {
  const results = {
    passed: 'it passed',
    flaky: 'it failed once and then passed, so its tests are flaky',
    failed: 'it failed',
    waiting: `it has to wait (${reason})`,
  };
  const company = batchSize > 1 ? ` in a batch of ${batchSize}` : '';
  return `tried to land ${short(commit)}${company}, and ${results[outcome]}${thenQuote(message || undefined)}`;
}
