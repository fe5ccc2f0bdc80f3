import { countNames } from '#contract/results';
import { defaultSettings } from '#contract/settings';
import { filesMatching } from './model-files.js';
import { NaiveDelivery } from './naive-delivery.js';
import { NaiveOrg } from './naive-org.js';
import { foldOutsiders, outsiderViolation } from './naive-outsiders.js';
import { NaiveQuestions } from './naive-questions.js';
import { repositoryViolation, together } from './naive-repositories.js';

const ladder = ['none', 'low', 'medium', 'high', 'urgent', 'overdue'];
const higher = (a, b) => (ladder.indexOf(a) >= ladder.indexOf(b) ? a : b);

/**
 * The queue's rules, worded as their definitions: every answer is computed from scratch, and no code is shared with
 * the product. It folds a project's events, and throws on one that the rules forbid.
 */
export class NaiveModel {
  issues = new Map();
  settings = defaultSettings;
  delivery = new NaiveDelivery(this);
  questions = new NaiveQuestions();
  org = new NaiveOrg(() => this.workers());
  now = 0;

  /** `workers` gives the members who are not auditors. */
  constructor(private readonly workers: () => string[]) {}

  fold(event) {
    const { type, data, actor, at } = event;
    this.now = Math.max(this.now, at);
    if (type === 'SettingsChanged') this.settings = { ...this.settings, ...data };
    if (type === 'SettingsChanged' && data.mergeApproval) this.delivery.chosenApproval = data.mergeApproval;
    if (type === 'ImportFinished')
      for (const one of this.all()) if (one.importId === data.importId) one.importId = null;
    if (type.startsWith('Lander')) this.delivery.foldLease(event);
    if (type.startsWith('Memory')) this.questions.foldMemory(event);
    if (type.startsWith('OrgRole')) this.org.fold(event);
    if (!event.stream.startsWith('issue-')) return;

    const id = event.stream.slice('issue-'.length);
    if (type === 'IssueCreated') {
      const blank = {
        priority: 'medium',
        work: true,
        labels: [],
        touches: [],
        files: [],
        assignee: null,
        repository: null,
        blockers: new Set(),
      };
      this.issues.set(id, {
        id,
        number: this.issues.size + 1,
        ...blank,
        createdAt: data.createdAt ? Date.parse(data.createdAt) : at,
      });
    }
    const issue = this.issues.get(id);
    const violation =
      this.delivery.violation(issue, event) ||
      repositoryViolation(this, issue, event) ||
      this.questions.violation(issue, event) ||
      outsiderViolation(issue, event) ||
      this.violation(issue, event);
    if (violation) throw new Error(`${type} of ${id} at position ${event.position}: ${violation}`);

    this.questions.fold(issue, event);
    foldOutsiders(issue, event);
    for (const field of [
      'status',
      'assignee',
      'priority',
      'work',
      'labels',
      'touches',
      'repository',
      'parent',
      'dueAt',
      'importId',
      'merge',
    ]) {
      // A shipment's repository is its lander's.
      if (data[field] !== undefined && type !== 'CommitShipped') issue[field] = data[field];
    }
    if (data.changedFiles) issue.files = data.changedFiles;
    if (data.ended) issue.claim = undefined;
    if (type === 'IssueClaimed' || type === 'ClaimRebound') Object.assign(issue, { claim: { ...actor }, heldUntil: 0 });
    if (data.expiresAt) issue.claim.expiresAt = Date.parse(data.expiresAt);
    if (type === 'LinkAdded' && data.type === 'blocked_by') issue.blockers.add(data.target);
    if (type === 'LinkRemoved' && data.type === 'blocked_by') issue.blockers.delete(data.target);
    if (type === 'IssueSubmitted') Object.assign(issue, { authors: data.authors, submittedAt: at });
    if (type === 'HoldPlaced') issue.heldUntil = Date.parse(data.until);
    if (type === 'IssueClosed')
      Object.assign(issue, { heldUntil: 0, files: issue.merge === 'unmerged' ? issue.files : [] });
    if (type === 'IssueReopened') Object.assign(issue, { merge: null, verified: undefined });
    if (type === 'IssueSubmitted') Object.assign(issue, { submitted: data.commit, byRunner: data.byRunner });
    if (type === 'GateRecorded' && data.gate === 'verify') issue.verified = data.outcome === 'passed' && data.commit;
    if (data.status !== undefined) Object.assign(issue, { toLand: data.toLand, accepted: data.accepted });
    this.delivery.fold(issue, event);
    if ((type === 'LinkAdded' || data.parent) && this.hasCycle()) throw new Error(`${type} of ${id} closes a cycle`);
  }

  all = () => [...this.issues.values()];
  isOpen = (issue) => !['done', 'canceled'].includes(issue.status);
  isInFlight = (issue) => issue.claim !== undefined || issue.status === 'review' || issue.toLand !== undefined;
  awaitsMerge = (issue) => this.settings.waitForMerge && issue.status === 'done' && issue.merge === 'unmerged';
  isReserved = (issue) => issue.heldUntil > this.now;

  ancestors(issue, follows = this.isOpen) {
    const found = [];
    for (
      let up = this.issues.get(issue.parent);
      up && follows(up) && !found.includes(up);
      up = this.issues.get(up.parent)
    )
      found.push(up);
    return found;
  }

  linksOf(issue, follows = this.isOpen) {
    const blockers = [issue, ...this.ancestors(issue, follows)].flatMap((one) =>
      [...one.blockers].map((id) => this.issues.get(id)),
    );
    return [...blockers, ...this.all().filter((other) => other.parent === issue.id)];
  }

  waitsOn = (issue) => this.linksOf(issue).filter((other) => this.isOpen(other) || this.awaitsMerge(other));

  reachable(issue, next) {
    const seen = new Set(next(issue));
    for (const one of seen) for (const further of next(one)) seen.add(further);
    return seen;
  }

  hasCycle() {
    return this.all().some((issue) => this.reachable(issue, (one) => this.linksOf(one, () => true)).has(issue));
  }

  /** The open issues that wait on this one, transitively. */
  waiters(issue) {
    return [
      ...this.reachable(issue, (one) =>
        this.all().filter((other) => this.isOpen(other) && this.waitsOn(other).includes(one)),
      ),
    ];
  }

  effectivePriority(issue) {
    if (!this.isOpen(issue)) return issue.priority;
    const floor = (start, due, highAt) => {
      if (this.now > due) return 'overdue';
      if (this.now >= start + 0.9 * (due - start)) return 'urgent';
      return this.now >= start + highAt * (due - start) ? 'high' : 'none';
    };
    const own = (one) => [
      one.priority,
      one.dueAt ? floor(one.createdAt, Date.parse(one.dueAt), 0.75) : 'none',
      one.status === 'review'
        ? floor(one.submittedAt, one.submittedAt + this.settings.reviewDueSeconds * 1000, 0)
        : 'none',
    ];
    return [issue, ...this.waiters(issue)].flatMap(own).reduce(higher);
  }

  isParked = (issue) =>
    Boolean(issue.importId) || [issue, ...this.ancestors(issue)].some((one) => one.status === 'blocked');

  isReady(issue) {
    return (
      ['todo', 'review'].includes(issue.status) &&
      issue.work &&
      !issue.claim &&
      this.waitsOn(issue).length === 0 &&
      !this.isParked(issue)
    );
  }

  rankOf = (issue) => ladder.indexOf(this.effectivePriority(issue));

  readyInOrder() {
    const rows = this.all()
      .filter((issue) => this.isReady(issue))
      .map((issue) => ({ issue, rank: this.rankOf(issue) }));
    const isReview = ({ issue }) => Number(issue.status === 'review');
    rows.sort(
      (a, b) =>
        b.rank - a.rank ||
        isReview(b) - isReview(a) ||
        a.issue.createdAt - b.issue.createdAt ||
        a.issue.number - b.issue.number,
    );
    return rows.map(({ issue }) => issue);
  }

  shareFiles(mine, theirs) {
    const ignored = this.settings.overlapIgnore.flatMap(filesMatching);
    return mine
      .flatMap(filesMatching)
      .some((file) => !ignored.includes(file) && theirs.flatMap(filesMatching).includes(file));
  }

  /** The ready issues that must wait for files. */
  overlapping(ready = this.readyInOrder()) {
    const flight = this.all().filter((issue) => this.isInFlight(issue) || this.awaitsMerge(issue));
    const subject = ready.filter(
      (issue) => issue.status !== 'review' && issue.touches.length > 0 && !this.waiters(issue).some(this.isInFlight),
    );
    const passedOver = subject.filter((issue) =>
      flight.some(
        (other) => together(issue, other) && this.shareFiles(issue.touches, [...other.touches, ...other.files]),
      ),
    );
    const starving = passedOver.filter(
      (issue) => ['urgent', 'overdue'].includes(this.effectivePriority(issue)) && !this.isReserved(issue),
    );
    const yields = (issue) =>
      starving.some(
        (first) =>
          ready.indexOf(first) < ready.indexOf(issue) &&
          together(issue, first) &&
          this.shareFiles(issue.touches, first.touches),
      );
    return subject.filter((issue) => passedOver.includes(issue) || yields(issue));
  }

  isAuthor(issue, caller) {
    const { reviewBy } = this.settings;
    const byMember = reviewBy === 'member' || (reviewBy === 'auto' && this.workers().length >= 2);
    return issue.authors.some(
      (author) => author.session === caller.session || (byMember && author.member === caller.member),
    );
  }

  /** What the queue looks like to a caller (`{ member, session, repository }`) now. */
  seenBy(caller, { labels = [], kind = 'any', allLanes = false } = {}) {
    const ready = this.readyInOrder();
    const overlapping = this.overlapping(ready);
    const isPaused =
      ready.filter((issue) => issue.status === 'review' && together(issue, caller)).length >=
      (this.settings.reviewLimit ?? Infinity);
    const standing = (issue) => {
      if (!together(issue, caller)) return 'otherRepositories';
      const isReview = issue.status === 'review';
      const inOtherLane = !allLanes && issue.assignee !== null && issue.assignee !== caller.member;
      const fits = {
        claimed: issue.claim,
        parked: this.isParked(issue),
        blocked: this.waitsOn(issue).length > 0,
        needsPerson: !issue.work,
        held: this.isReserved(issue),
        awaitingReview: isReview && (inOtherLane || this.isAuthor(issue, caller)),
        otherLanes: inOtherLane,
        overlapping: overlapping.includes(issue),
        paused: !isReview && isPaused,
        ready: true,
      };
      const first = countNames.find((name) => fits[name]);
      const isLater = countNames.indexOf(first) > countNames.indexOf('otherLanes');
      return isLater && this.org.passesOver(issue, caller, allLanes) ? 'otherRoles' : first;
    };
    const standings = new Map(
      this.all()
        .filter(this.isOpen)
        .map((issue) => [issue.id, standing(issue)]),
    );
    const wanted = (issue) =>
      (kind === 'any' || (kind === 'review') === (issue.status === 'review')) &&
      labels.every((label) => issue.labels.includes(label));
    return {
      standings,
      counts: Object.fromEntries(
        [
          ...countNames,
          ...(caller.repository ? ['otherRepositories'] : []),
          ...[...standings.values()].filter((one) => one === 'otherRoles'),
        ].map((name) => [name, [...standings.values()].filter((one) => one === name).length]),
      ),
      offers: ready.filter((issue) => standings.get(issue.id) === 'ready' && wanted(issue)).map(({ id }) => id),
    };
  }

  private violation(issue, event) {
    const { type, data, actor } = event;
    const { claim } = issue;
    const isLive = claim?.expiresAt > this.now;
    if (type === 'IssueClaimed') return this.claimViolation(issue, actor, data.reason);
    if (type === 'LeaseExpired') return (!claim || isLive) && 'no lease has run out';
    if (type === 'LeaseRenewed' && data.afterOutage) return !claim && 'it has no claim';
    if (type === 'LeaseRenewed' || type === 'ClaimRebound')
      return (!isLive || claim.member !== actor.member) && 'the caller holds no live lease';
    // Its review was checked when it was handed over.
    if (type === 'IssueLanded' || type === 'PullRequestMerged') return false;
    const handsOver = data.toLand !== undefined || type === 'LandingRequested';
    const finishes = (data.status === 'done' && !issue.importId) || handsOver;
    const needsVerify = this.settings.requireVerify && issue.work && !this.delivery.excusesVerify(issue, event);
    if ((finishes || type === 'IssueSubmitted') && needsVerify) {
      const commit = data.commit ?? data.toLand ?? issue.toLand ?? (issue.status === 'review' && issue.submitted);
      if (!commit || commit !== issue.verified) return 'no runner verified its commit';
    }
    if (data.status === 'done' && issue.status === 'review' && issue.byRunner && !data.skipped)
      return 'it is done before it has landed';
    if (finishes && !issue.accepted && (issue.authors || this.settings.requireReview)) {
      if (issue.status !== 'review' || !claim) return 'it skips its review';
      if (this.isAuthor(issue, actor)) return 'its author accepts it';
    }
    if (data.ended && !data.forced && (!isLive || claim.member !== actor.member))
      return 'it ends a claim that the caller does not hold';
    return claim && data.status !== undefined && !data.ended && 'it changes the status under a claim';
  }

  private claimViolation(issue, actor, { via, filter, allowOverlap, repository, staffing }) {
    if (issue.claim) return 'it is held twice';
    if (issue.status === 'review' && this.isAuthor(issue, actor)) return 'its author claims the review';
    if (via === 'save_issue') return issue.status !== 'review' && 'only a review is accepted in one step';
    if (
      this.all().filter((one) => one.claim?.session === actor.session && one.claim.expiresAt > this.now).length >=
      this.settings.sessionClaimCap
    ) {
      return 'it passes the claim cap';
    }
    if (via !== 'claim_issue') {
      const [first] = this.seenBy({ ...actor, repository, staffing }, filter).offers;
      return first !== issue.id && `${first ?? 'nothing'} was first in line`;
    }
    if (!this.isOpen(issue) || this.isParked(issue) || this.waitsOn(issue).length > 0) return 'it is not ready';
    if (this.org.lacksWorker(issue, staffing)) return 'its runner has no worker for it';
    return !allowOverlap && this.overlapping().includes(issue) && 'it overlaps work in flight';
  }
}
