import { Refusal } from '#contract/refusal';
import { TestQueue } from './test-queue.js';

export const settings = {
  leaseSeconds: 60,
  laneSeconds: 100,
  holdSeconds: 40,
  reviewDueSeconds: 100,
  maxReclaims: 2,
  sessionClaimCap: 3,
  duplicateCheck: false,
};

/** Plays the steps of a random history on a queue. */
export class Player {
  queue = new TestQueue(settings, ['owner', 'second']);
  callers = [
    this.queue.person,
    this.queue.agent('one'),
    this.queue.agent('two'),
    this.queue.agent('three', 'second'),
    this.queue.agent(undefined, 'second'),
    this.queue.caller('second', 'person', 'terminal'),
    this.queue.caller('owner', 'runner', 'job'),
  ];

  /** Says so if the step was refused. */
  take({ operation, args, who, isUndone }) {
    const { queue } = this;
    if (operation === 'pass') return queue.pass(args.seconds);
    let caller = this.callers[who];
    const sent = this.resolve(args);
    if (operation === 'run_job') return this.runJob(sent);
    const holder =
      args.identifier?.holding === undefined ? undefined : queue.project.find(sent.identifier)?.issue.claim;
    if (holder) {
      sent.claimToken = holder.tokenHash.replace('hash-of-', '');
      // Now and then the token is used by another session, perhaps the author's.
      if (who > 1) caller = this.callers.find(({ session }) => session === holder.session);
    }
    try {
      // An undone step is a batch that met a conflict: decided, seen by the indexes, and taken back.
      if (isUndone) queue.project.dryRun(() => [caller.decide(operation, sent), queue.project.settle()]);
      else caller.call(operation, sent);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { sent, refusal: error };
    }
  }

  /** A runner takes an issue as far as the rules let it. */
  runJob({ identifier, passes, ending }) {
    const [runner, commit] = [this.callers.at(-1), `commit-${this.queue.log.length}`];
    const calls = [
      ['claim_issue', {}],
      ['start_job', { worker: 'script' }],
      ['record_gate', { gate: 'verify', commit, outcome: passes ? 'passed' : 'failed', exitCode: passes ? 0 : 1 }],
      ending === 'review'
        ? ['save_issue', { status: 'review', handoff: 'branch', commit }]
        : ['park_job', { reason: ending, note: 'because', commit }],
    ];
    calls.some(([operation, args]) => runner.refusal(operation, { identifier, ...args }));
  }

  resolve(value) {
    if (typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    const { project } = this.queue;
    const [claimed, anyIssue] = [project.claimed(), (pick) => `ACME-${(pick % Math.max(1, project.nodes.size)) + 1}`];
    if ('pick' in value) return anyIssue(value.pick);
    if ('holding' in value) return claimed[value.holding % claimed.length]?.issue.identifier ?? anyIssue(value.holding);
    if ('seconds' in value) return this.queue.timeIn(value.seconds);
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, this.resolve(inner)]));
  }
}
