/** The naive model's rules of delivery. Its issues have `toLand` while they await landing. */
export class NaiveDelivery {
  /** The last lander of each repository. */
  landers = new Map();

  constructor(private readonly model) {}

  get isOn() {
    return this.model.settings.delivery !== 'manual';
  }

  /** The `mergeApproval` that someone set, if anyone did. */
  chosenApproval;

  get approvalIsAsked() {
    return (this.chosenApproval ?? (this.model.settings.delivery === 'pr' ? 'person' : 'auto')) === 'person';
  }

  lacksApproval = (issue) => this.isOn && this.approvalIsAsked && !issue.isApproved;

  /** For a pull request, a person is asked only once the gateway has found that nothing else is missing. */
  needsApproval = (issue) =>
    this.lacksApproval(issue) && (this.model.settings.delivery !== 'pr' || issue.waitsFor === 'approval');

  rivalsIn = (repository) =>
    [...this.landers.keys()].filter((other) => other === null || repository === null || other === repository);

  isAtWork = (lander) => lander.expiresAt > this.model.now;

  /** In the order in which they land. */
  queue() {
    const { rankOf } = this.model;
    return this.model
      .all()
      .filter((issue) => issue.toLand !== undefined)
      .sort((a, b) => rankOf(b) - rankOf(a) || a.createdAt - b.createdAt || a.number - b.number);
  }

  foldLease({ type, data, actor, position }) {
    const { repository } = data;
    const rivals = this.rivalsIn(repository);
    const isAllowed =
      type === 'LanderStarted'
        ? rivals
            .map((one) => this.landers.get(one))
            .every((rival) => !this.isAtWork(rival) || (data.resumed && rival.member === actor.member))
        : this.landers.get(repository)?.member === actor.member;
    if (!isAllowed) throw new Error(`${type} at position ${position}: another lander has the lease`);
    for (const rival of rivals) this.landers.delete(rival);
    if (type !== 'LanderEnded')
      this.landers.set(repository, { member: actor.member, expiresAt: Date.parse(data.expiresAt) });
  }

  fold(issue, { type, data }) {
    if (data.status !== undefined)
      Object.assign(issue, {
        isApproved: false,
        testedMerge: undefined,
        head: undefined,
        wasChecked: false,
        waitsFor: undefined,
      });
    if (type === 'CommitShipped') issue.head = data.head;
    if (['PullRequestSeen', 'PullRequestPassed', 'PullRequestEnded'].includes(type)) issue.waitsFor = data.waitsFor;
    if (type === 'PullRequestPassed') issue.wasChecked = data.wasChecked;
    if (type === 'LandingRequested') issue.toLand = data.commit;
    if (type === 'LandingApproved') issue.isApproved = true;
    if (type === 'LandingTried' && ['passed', 'flaky'].includes(data.outcome))
      issue.testedMerge = data.exitCode === 0 ? data.mergeCommit : undefined;
    if (type === 'IssueLanded' || type === 'PullRequestMerged')
      Object.assign(issue, { heldUntil: 0, files: [], merge: 'merged' });
  }

  violation(issue, { type, data, actor }) {
    if (type === 'IssueClosed' && data.status === 'done' && this.isOn && issue.work && !issue.importId)
      return !data.skipped && 'it is done before it has landed';
    if (type === 'LandingRequested' && issue.status === 'review')
      return data.commit !== issue.submitted && "it is not the author's commit";
    if (type === 'CommitShipped' || type === 'PullRequestReturned')
      return data.commit !== issue.toLand && 'that commit does not await landing';
    if (type === 'PullRequestPassed') {
      if (!issue.head?.startsWith(data.commit)) return 'no lander shipped it';
      return this.lacksApproval(issue) || (this.model.settings.requireVerify && !data.wasChecked)
        ? 'a gate is shut'
        : false;
    }
    if (type === 'PullRequestMerged')
      return data.verified && !(issue.wasChecked && issue.head === data.commit) && 'wrong evidence';
    if (!['LandingApproved', 'LandingTried', 'LandingReturned', 'IssueLanded'].includes(type)) return false;

    if (data.commit !== issue.toLand) return 'that commit does not await landing';
    if (type === 'LandingApproved') return false;
    if (type === 'IssueLanded')
      return data.verified !== Boolean(data.mergeCommit && data.mergeCommit === issue.testedMerge) && 'wrong evidence';
    if (![...this.landers.values()].some((lander) => lander.member === actor.member && this.isAtWork(lander)))
      return 'its caller is no lander';
    if (!['passed', 'flaky'].includes(data.outcome)) return false;
    if (this.model.settings.delivery === 'pr') return 'it skips its pull request';
    if (this.needsApproval(issue)) return 'nobody approved it';
    return this.model.settings.requireVerify && data.exitCode !== 0 && 'no test ran';
  }

  /** Whether the landing's check will be the evidence for this step, or an epic has that of its children. */
  excusesVerify(issue, { type, data }) {
    if (data.skipped) return data.skipped === 'no-change' && this.model.all().some(({ parent }) => parent === issue.id);
    return this.isOn && type !== 'IssueClosed';
  }
}
