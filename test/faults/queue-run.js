// Real gateways and agents on a throwaway PostgreSQL, all on loopback.
import { setTimeout as sleep } from 'node:timers/promises';
import { figure, quantile } from '../bench/measure.js';
import { runSql } from '../support/postgres-cluster.js';
import { seededRandom } from '../support/seeded-random.js';
import { Agent } from './agent.js';
import { check } from './checker.js';
import { faults, Fleet } from './fleet.js';
import { readOptions } from './options.js';
import { post } from './post.js';

const options = readOptions();
const plan = options.short
  ? { operations: 2000, faults: 6, faultMs: [500, 1500], limitMs: 240_000 }
  : { operations: 100_000, faults: 36, faultMs: [1000, 6000], limitMs: 1_800_000 };
const [agentCount, leaseMs, patienceMs, seed] = [64, 3000, 4000, options.seed];

const fleet = new Fleet();
const run = { send, key: undefined, history: [], struck: [], isOver: false, isAborted: false };
process.on('exit', () => fleet.machine.children.forEach(({ child }) => child.kill('SIGKILL')));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void abort(`Stopped by ${signal}.`));
setTimeout(() => void abort(`The run did not end within ${plan.limitMs / 1000} s.`), plan.limitMs).unref();

async function send({ agent, mark, operation, args }, at) {
  const { server } = fleet.gateways[at];
  if (!server) return undefined;
  // A claim has no text of its own, but it records the resume id.
  const headers = { 'dibs-session': `agent-${agent}`, 'idempotency-key': mark, 'dibs-resume-id': mark };
  return post(
    `${server.url}/api/v1/${operation}`,
    { ...headers, authorization: `Bearer ${run.key}` },
    args,
    patienceMs,
  );
}

async function abort(reason) {
  console.error(reason);
  run.isOver = run.isAborted = true;
  await fleet.remove();
  process.exit(1);
}

/** Spreads the faults evenly over the operations: each kind in turn, on a gateway chosen by the seed. */
async function strike() {
  const [random, kinds, [shortest, longest]] = [seededRandom(seed), Object.keys(faults), plan.faultMs];
  const workDone = async () => {
    const goal = run.history.length + plan.operations / (plan.faults + 1) / 4;
    const due = (plan.operations * (run.struck.length + 1)) / (plan.faults + 1);
    while (run.history.length < Math.max(goal, due)) await sleep(20);
  };
  while (run.struck.length < plan.faults) {
    await workDone();
    const [kind, from] = [kinds[run.struck.length % kinds.length], performance.now()];
    console.error(`${run.history.length} operations: ${kind}`);
    await faults[kind](fleet, fleet.gateways[Math.floor(random() * 3)], shortest + random() * (longest - shortest));
    run.struck.push({ kind, from, to: performance.now() });
  }
  await workDone();
  run.isOver = true;
}

/** Crashes the database once more, so that only what is durable counts. Every gateway must then recover by itself. */
async function finalLog(owner) {
  await fleet.postgres.restart();
  const rows = await runSql(
    fleet.databaseUrl,
    "SELECT json FROM dibs_events WHERE log = 'project-FAULTS' ORDER BY position",
  );
  const events = rows.map(({ json }) => JSON.parse(json));
  const filed = events.filter(({ type }) => type === 'IssueCreated').length;
  const disagreements = [];
  for (const { server } of fleet.gateways.filter(({ server }) => server)) {
    let answer;
    while ((answer = await owner.at(server).send('list_issues', { limit: 1 })).status === 503) await sleep(100);
    if (answer.body.total !== filed)
      disagreements.push(`A gateway lists ${answer.body.total} issues of the log's ${filed}`);
  }
  return { events, disagreements };
}

function longestSilenceMs({ from, to }) {
  const times = [from, ...run.history.map(({ answeredAt }) => answeredAt).filter((at) => at > from && at < to), to];
  return times.reduce((longest, at, index) => Math.max(longest, at - (times[index - 1] ?? at)), 0);
}

function report(seconds, events) {
  const { history, struck } = run;
  const count = (items, matches) => items.filter(matches).length;
  const latencies = history.map(({ sentAt, answeredAt }) => answeredAt - sentAt);
  console.log(
    `${history.length} operations by ${agentCount} agents on 3 gateways in ${figure(seconds)} s, seed ${seed}`,
  );
  console.log(
    `  latency with retries: median ${figure(quantile(latencies, 0.5))} ms, p99 ${figure(quantile(latencies, 0.99))} ms, longest ${figure(quantile(latencies, 1))} ms`,
  );
  console.log(
    `  ${count(history, ({ failures }) => failures > 0)} repeated after a failure, ${count(history, ({ twinResult }) => twinResult)} answered by two gateways at once`,
  );
  console.log(
    `  ${count(events, ({ type }) => type === 'LeaseExpired')} lapses, ${count(history, ({ refusal }) => refusal === 'CLAIM_LOST')} stale writes refused, ${events.length} events`,
  );
  console.log(`${struck.length} faults, with the longest time in which no agent got an answer`);
  for (const kind of Object.keys(faults)) {
    const ofKind = struck.filter((fault) => fault.kind === kind);
    console.log(`  ${ofKind.length} x ${kind}: ${figure(Math.max(...ofKind.map(longestSilenceMs)))} ms`);
  }
}

try {
  await fleet.start();
  const settings = { leaseSeconds: leaseMs / 1000, duplicateCheck: false, maxReclaims: 1000, sessionClaimCap: 1000 };
  const { key, owner } = await fleet.gateways[0].server.project(settings, 'FAULTS');
  run.key = key;
  const startedAt = performance.now();
  const agents = Array.from(
    { length: agentCount },
    (_, number) => new Agent(run, number, seededRandom(seed * 1000 + number)),
  );
  await Promise.all([strike(), ...agents.map((agent) => agent.work())]);
  const seconds = (performance.now() - startedAt) / 1000;

  const { events, disagreements } = await finalLog(owner);
  const violations = [...fleet.crashes, ...disagreements, ...check(run.history, events, leaseMs)];
  report(seconds, events);
  console.log(
    `${violations.length} violations${violations
      .slice(0, 20)
      .map((line) => `\n  ${line}`)
      .join('')}`,
  );
  process.exitCode = violations.length > 0 ? 1 : 0;
  await fleet.remove();
} catch (error) {
  await abort(error.stack);
}
