import { Refusal } from '#contract/refusal';
import { memories, memoryIdAt } from '../memories/events.js';
import { actOutside } from './outsider.js';
import { followPullRequest } from './pull-requests.js';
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
    this.queue.caller('owner', 'agent', 'two', { repository: 'api' }),
    this.queue.caller('second', 'agent', 'three', { repository: 'web' }),
    this.queue.agent(undefined, 'second'),
    this.queue.caller('second', 'person', 'terminal', { repository: 'api' }),
    this.queue.caller('owner', 'runner', 'job', { staffing: { workers: ['coder'], hasDefault: true } }),
  ];
  landers = [
    ...this.queue.members.map((member) => this.queue.caller(member, 'runner', 'lander')),
    ...['api', 'web'].map((repository) => this.queue.caller('second', 'runner', repository, { repository })),
  ].map((caller) => ({ caller }));

  /** Says so if the step was refused. */
  take({ operation, args, who, isUndone }) {
    const { queue } = this;
    if (operation === 'pass') return queue.pass(args.seconds);
    let caller = this.callers[who];
    const sent = this.resolve(args);
    if (operation === 'act_outside') return actOutside(queue, sent);
    if (operation === 'follow_pull_request') return followPullRequest(queue, sent);
    if (operation === 'run_job') return this.runJob(sent);
    if (operation === 'run_lander') return this.runLander(this.landers[who % this.landers.length], sent);
    // The gateway keeps agents from this, by the operation's access.
    if (operation === 'answer_question') caller = this.queue.person;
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
    const [runner, commit] = [this.callers.at(-1), this.newCommit()];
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

  /** A lander goes on with the batch that it listed last time, which may be stale by now, and may stop half way. */
  runLander(lander, { ending, isTested, isKilled }) {
    const { caller } = lander;
    const started = caller.call('start_landing', { landingToken: lander.token });
    if (started.tokenAt !== null) lander.token = `token-${started.tokenAt}`;
    const listed = caller.call('list_landings').landings.map(({ identifier, commit }) => ({ identifier, commit }));
    const issues = lander.batch?.length ? lander.batch : listed.slice(0, 2);
    lander.batch = isKilled ? issues : [];
    if (issues.length === 0 || lander.token === undefined) return;

    const [landingToken, mergeCommit] = [lander.token, this.newCommit()];
    const pass = { landingToken, issues, outcome: 'passed', mergeCommit, exitCode: isTested ? 0 : undefined };
    const calls = {
      lands: [['record_landing', pass], ...(isKilled ? [] : [['confirm_landing', { issues, mergeCommit }]])],
      waits: [['record_landing', { landingToken, issues, outcome: 'waiting', reason: 'remote-away' }]],
      returns: [['return_landing', { landingToken, ...issues[0], reason: 'merge-conflict', note: 'src/a.ts' }]],
      ships: [
        [
          'ship_landing',
          { landingToken, ...issues[0], head: issues[0].commit.padEnd(40, '0'), branch: 'work', base: 'main' },
        ],
      ],
      approves: [],
    }[ending];
    if (ending === 'approves') this.queue.person.refusal('approve', issues[0]);
    if (!isKilled) calls.push(['end_landing', { landingToken }]);
    calls.some(([operation, args]) => caller.refusal(operation, args));
  }

  newCommit() {
    return `c0ffee${this.queue.log.length}`;
  }

  resolve(value) {
    if (typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    const { project } = this.queue;
    const [claimed, anyIssue] = [project.claimed(), (pick) => `ACME-${(pick % Math.max(1, project.nodes.size)) + 1}`];
    if ('isNewest' in value) return `ACME-${project.issueCount}`;
    if ('pick' in value) return anyIssue(value.pick);
    if ('holding' in value) return claimed[value.holding % claimed.length]?.issue.identifier ?? anyIssue(value.holding);
    if ('asking' in value) {
      const asked = [...project.nodes.values()].filter(({ issue }) => issue.parking?.waitingFor === 'answer');
      return asked[value.asking % asked.length]?.issue.identifier ?? anyIssue(value.asking);
    }
    if ('isOldestMemory' in value) return memoryIdAt(memories.of(project)[0]?.position ?? 0);
    if ('isNewCommit' in value) return this.newCommit();
    if ('seconds' in value) return this.queue.timeIn(value.seconds);
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, this.resolve(inner)]));
  }
}
