import { expect, test } from '@jest/globals';
import { listLandings } from './delivery/merge-queue.js';
import { countsFor, offers } from './dispatch/offers.js';
import { Cohorts } from './indexes/cohorts.js';
import { memoriesFor } from './memories/relevant.js';
import { summaryOf } from './project/describe.js';
import { Project } from './project/project.js';
import { NaiveModel } from './testing/naive-model.js';
import { together } from './testing/naive-repositories.js';
import { outsiderOf } from './testing/outsider.js';
import { Player, settings } from './testing/player.js';
import { randomHistory } from './testing/random-history.js';
import { tokenOf } from './testing/test-queue.js';
import fc from 'fast-check';

// The histories have few issues, so paths must count as hot early.
Cohorts.minHotSize = 2;

const filters = [
  {},
  { allLanes: true },
  { kind: 'review' },
  { kind: 'work', labels: ['api'] },
  { labels: ['api', 'ui'] },
];
const run = { seed: Number(process.env.SEED ?? 20270101), numRuns: Number(process.env.RUNS ?? 80) };

class History extends Player {
  model = new NaiveModel(() => this.queue.members);
  folded = 0;

  expectCycle({ sourceId, targetId, type }, path) {
    const [blocked, blocker] = type === 'blocks' ? [targetId, sourceId] : [sourceId, targetId];
    const { blockers } = this.model.issues.get(blocked);
    blockers.add(blocker);
    expect(this.model.hasCycle()).toBe(true);
    blockers.delete(blocker);
    expect([path[0], path[1], path.at(-1)]).toEqual([blocked, blocker, blocked]);
  }

  /** Approves and lands all that awaits it. */
  landAll() {
    const { queue } = this;
    const [{ caller }] = this.landers;
    const issues = caller.call('list_landings').landings.map(({ identifier, commit }) => ({ identifier, commit }));
    if (issues.length === 0) return;
    for (const issue of issues) queue.person.call('approve', issue);
    // Pull requests are merged on the forge, and a lander finds their commits in the base.
    if (queue.project.settings.delivery === 'pr') return void caller.call('confirm_landing', { issues });
    const landingToken = `token-${caller.call('start_landing').tokenAt}`;
    const merge = { issues, mergeCommit: this.newCommit() };
    caller.call('record_landing', { landingToken, ...merge, outcome: 'passed', exitCode: 0 });
    caller.call('confirm_landing', merge);
    caller.call('end_landing', { landingToken });
  }

  /** The model refuses any event that the rules forbid. */
  fold() {
    while (this.folded < this.queue.log.length) this.model.fold(this.queue.log[this.folded++]);
    this.model.now = this.queue.project.now;
  }

  expectAgreement(project, callers, someFilters) {
    const { model } = this;
    const priorities = model.all().map(({ id }) => summaryOf(project, project.node(id)).effectivePriority);
    expect(priorities).toEqual(model.all().map((issue) => model.effectivePriority(issue)));
    for (const issue of model.all()) {
      const { touches, parking } = project.node(issue.id).issue;
      const told = [...memoriesFor(project, touches)].map(({ position }) => position).sort((a, b) => a - b);
      expect([told, parking?.waitingFor === 'answer']).toEqual([model.questions.memoriesFor(issue), !!issue.question]);
    }
    for (const caller of callers) {
      const { landings } = listLandings({ ...caller.context, project }, 0);
      const queue = model.delivery.queue().filter((issue) => together(issue, caller));
      expect(landings.map(({ identifier, commit, needsApproval }) => [identifier, commit, needsApproval])).toEqual(
        queue.map((issue) => [issue.id, issue.toLand, model.delivery.needsApproval(issue)]),
      );
      for (const filter of someFilters) {
        const context = { ...caller.context, project };
        const offered = [...offers(context, { kind: 'any', allLanes: false, ...filter })].map(
          (node) => node.issue.identifier,
        );
        const { counts, offers: expected } = model.seenBy(caller, filter);
        expect({ offered, counts: countsFor(context, filter.allLanes ?? false) }).toEqual({
          offered: expected,
          counts,
        });
      }
    }
  }
}

function play(steps, afterStep = () => {}) {
  const history = new History();
  steps.forEach((step, index) => {
    const { sent, refusal } = history.take(step) ?? {};
    if (refusal?.code === 'CYCLE' && step.operation === 'add_relation') history.expectCycle(sent, refusal.facts.path);
    history.fold();
    afterStep(history, index);
  });
  return history;
}

test('after every step the incremental indexes equal a recomputation, and a replay of the log gives the same state', () => {
  const seen = new Set();
  fc.assert(
    fc.property(randomHistory, (steps) => {
      const history = play(steps, (current, index) => {
        const caller = current.callers[index % current.callers.length];
        current.expectAgreement(current.queue.project, [caller], [filters[0], filters[index % filters.length]]);
        for (const [id, standing] of current.model.seenBy(caller).standings) {
          const why = caller.why(id);
          if (why.standing !== standing || (why.keptBack.length === 0) !== (standing === 'ready'))
            throw new Error(`${id} is ${standing}: ${JSON.stringify(why)}`);
          seen.add(standing);
        }
      });
      const { project, log } = history.queue;
      const replayed = new Project('ACME');
      for (const event of log) replayed.replay(event);
      replayed.advanceTo(project.now);
      const issuesOf = ({ nodes }) => JSON.stringify([...nodes.values()].map((node) => node.issue));
      expect(issuesOf(replayed)).toBe(issuesOf(project));
      history.expectAgreement(replayed, history.callers, filters);
      for (const { type, data } of log) seen.add(type).add(data.toLand && 'toLand');
    }),
    run,
  );
  // The histories must reach what they are meant to check.
  const standings = [
    'claimed',
    'parked',
    'blocked',
    'needsPerson',
    'held',
    'awaitingReview',
    'otherLanes',
    'otherRepositories',
    'otherRoles',
    'overlapping',
    'paused',
  ];
  const events = ['LeaseExpired', 'LaneReturned', 'ClaimRebound', 'IssueSentBack', 'IssueReopened', 'OverlapNoticed'];
  const delivery = ['toLand', 'LandingRequested', 'LandingApproved', 'LandingTried', 'LandingReturned', 'IssueLanded'];
  const shipping = [
    'CommitShipped',
    'PullRequestPassed',
    'PullRequestReturned',
    'PullRequestMerged',
    'PullRequestEnded',
  ];
  const asking = ['QuestionAsked', 'QuestionAnswered', 'MemoryAdded', 'MemoryForgotten'];
  const outside = ['TextProposed', 'ApprovalAwaited', 'TextApproved', 'EditDropped'];
  expect(
    [...standings, ...events, ...asking, ...delivery, ...shipping, ...outside].filter((one) => !seen.has(one)),
  ).toEqual([]);
});

test('whatever came before, cooperating agents drain the agent work: the rules never deadlock', () => {
  fc.assert(
    fc.property(randomHistory, (steps) => {
      const history = play(steps);
      const { queue, model } = history;
      // Only what waits for a person by design is cleared away. Reviews, lanes, overlap and limits stay as they are.
      queue.person.call('change_settings', { maxReclaims: 1000, requireVerify: false });
      for (const { issue } of [...queue.project.withWaitingText]) outsiderOf(queue).approve(issue.identifier);
      queue.pass(settings.leaseSeconds);
      history.landAll();
      history.fold();
      for (const { id, status } of model.all())
        queue.person.save(id, { work: true, ...(status === 'blocked' && { status: 'todo' }) });
      queue.members.push('third');
      const agents = queue.members.flatMap((member) =>
        ['api', 'web'].map((repository) => queue.caller(member, 'agent', `drain-${repository}`, { repository })),
      );

      for (let round = 0; model.all().some(model.isOpen); round++) {
        const merged = model
          .all()
          .filter((issue) => !model.isOpen(issue))
          .map(({ id }) => ({ identifier: id, dirty: false, merged: true }));
        for (const agent of agents.slice(0, 2)) agent.call('report_worktrees', { worktrees: merged });
        const pulls = agents
          .map((agent) => [agent, agent.call('next_issue', { allLanes: true }).grant])
          .filter(([, grant]) => grant);
        expect({ round, pulled: pulls.length > 0 && round < 200 }).toEqual({ round, pulled: true });
        for (const [agent, grant] of pulls) {
          const { identifier, status } = grant.issue.summary;
          const needsReview =
            status !== 'review' && (model.settings.requireReview || model.issues.get(identifier).authors);
          const held = { identifier, claimToken: tokenOf(grant) };
          const work = { handoff: 'branch', commit: history.newCommit() };
          const refusal = agent.refusal('save_issue', { ...held, ...work, status: needsReview ? 'review' : 'done' });
          if (!refusal) continue;
          // It was submitted without a commit, before the project landed its work. The refusal says to send it back.
          expect([status, refusal.code]).toEqual(['review', 'COMMIT_REQUIRED']);
          agent.call('save_issue', { ...held, status: 'todo', note: 'Commit it' });
        }
        history.landAll();
        history.fold();
      }
    }),
    run,
  );
});
