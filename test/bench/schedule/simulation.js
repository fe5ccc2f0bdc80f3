import { parseArguments } from '#contract/arguments';
import { nextIssue } from '#domain/dispatch/pull';
import { saveIssue } from '#domain/issues/save-issue';
import { atOnce } from '#domain/model/steps';
import { waitsOn } from '#domain/project/causes';
import { Project } from '#domain/project/project';
import { changeSettings } from '#domain/settings/settings';
import { seededRandom } from '../../support/seeded-random.js';

/** Redoing an issue on the new base after a conflict takes this share of its time. */
export const reworkShare = 0.5;

const decisions = { next_issue: nextIssue, save_issue: saveIssue, change_settings: changeSettings };
const sum = (values) => values.reduce((total, value) => total + value, 0);
const identifierOf = (index) => `SIM-${index + 1}`;

/** A project in memory, with the server's own decisions. */
class Queue {
  project = new Project('SIM');

  constructor(schedule) {
    this.project.advanceTo(Date.UTC(2027, 0));
    this.call('change_settings', { schedule });
  }

  /** With no agent, a person calls. */
  call(operation, args, agent) {
    const kind = agent ? 'agent' : 'person';
    const context = {
      project: this.project,
      caller: { member: 'owner', role: 'owner', keyId: kind, kind, session: `${kind}:${agent}`, agent: {} },
      roster: { workers: () => ['owner'], isWorker: () => true, memberNamed: (name) => name, keyOpens: () => true },
      tokens: { hash: String, at: String },
    };
    const answer = atOnce(decisions[operation](context, parseArguments(operation, args)));
    this.project.markCommitted();
    return answer;
  }
}

function durationsOf(issues, seed) {
  const random = seededRandom(seed);
  return issues.map(() => 10 + 30 * random());
}

/** Idle agents pull whenever something is merged. `clashes` has, for each issue, those that it conflicts with. */
function work(queue, durations, agentCount, clashes = []) {
  const agents = Array.from({ length: agentCount }, (_, index) => ({ name: `agent-${index}` }));
  const mergedAt = new Map();
  let now = 0;
  let conflicts = 0;
  while (mergedAt.size < durations.length) {
    for (const agent of agents.filter(({ job }) => !job)) {
      const { grant } = queue.call('next_issue', {}, agent.name);
      if (!grant) break;
      const index = queue.project.node(grant.issue.summary.identifier).issue.number - 1;
      agent.job = { index, since: now, until: now + durations[index] };
    }
    const agent = agents.filter(({ job }) => job).reduce((a, b) => (b.job.until < a.job.until ? b : a));
    const { index, since, until } = agent.job;
    now = until;
    if (clashes[index]?.some((other) => mergedAt.get(other) > since)) {
      conflicts++;
      agent.job = { index, since: now, until: now + reworkShare * durations[index] };
    } else {
      queue.call('save_issue', { identifier: identifierOf(index), status: 'done' }, agent.name);
      mergedAt.set(index, now);
      agent.job = undefined;
    }
  }
  return { minutes: now, conflicts, bound: sum(durations) / agentCount };
}

export function simulateTrace(trace, { seed, agents, schedule, declares }) {
  const queue = new Queue(schedule);
  const clashes = trace.map(() => []);
  trace.forEach((change, index) => {
    // `touches` would take a leading `!` for a negation.
    const touches = declares ? change.files.map((file) => file.replace(/^!/, '?')) : [];
    queue.call('save_issue', { title: 'A change', touches });
    for (const [earlier] of change.clashes) {
      clashes[index].push(earlier);
      clashes[earlier].push(index);
    }
  });
  const { minutes, conflicts, bound } = work(queue, durationsOf(trace, seed), agents, clashes);
  return { overBound: minutes / bound, conflicts };
}

/** Every open issue of an importer's backlog counts as work for an agent, and keeps its priority and its links. */
export function simulateBacklog(backlog, { seed, agents, schedule }) {
  const queue = new Queue(schedule);
  const open = backlog.issues
    .filter(({ status }) => status !== 'done' && status !== 'canceled')
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const identifiers = new Map(open.map(({ key }, index) => [key, identifierOf(index)]));
  for (const { title, priority, touches } of open) queue.call('save_issue', { title, priority, touches });
  for (const { from, to, type } of backlog.links) {
    const other = identifiers.get(to);
    if (!identifiers.has(from) || !other || type === 'related') continue;
    const link = type === 'parent' ? { parent: other } : { blockedBy: [other] };
    try {
      queue.call('save_issue', { identifier: identifiers.get(from), ...link });
    } catch (error) {
      // An import leaves such a link out too.
      if (error.code !== 'CYCLE') throw error;
    }
  }

  const durations = durationsOf(open, seed);
  const finishes = new Map();
  const finishOf = (node) => {
    if (!finishes.has(node))
      finishes.set(node, durations[node.issue.number - 1] + Math.max(0, ...[...waitsOn(node)].map(finishOf)));
    return finishes.get(node);
  };
  queue.project.settle();
  const criticalPath = Math.max(...[...queue.project.nodes.values()].map(finishOf));
  return { issues: open.length, criticalPath, ...work(queue, durations, agents) };
}
