import { figure, quantile } from '../bench/measure.js';
import { groupBy } from './checks/log.js';

const count = (items, matches) => items.reduce((sum, item) => sum + (matches(item) ? 1 : 0), 0);

/** The lines that tell what a run did. */
export function* reportOn({ history, events, losses, deliveries, faults }) {
  const latencies = history.map(({ sentAt, answeredAt }) => answeredAt - sentAt);
  const [median, p99, longest] = [0.5, 0.99, 1].map((share) => figure(quantile(latencies, share)));
  const seconds = (history.at(-1).answeredAt - history[0].sentAt) / 1000;
  const stored = (wanted) => count(events, ({ type }) => type === wanted);
  const fenced = (token) => count(history, ({ args, refusal }) => args[token] && refusal === 'CLAIM_LOST');
  const lostEvents = losses.reduce((sum, { rows }) => sum + rows.length, 0);

  yield `${history.length} operations in ${figure(seconds)} s, and ${events.length} events`;
  yield `  latency with retries: median ${median} ms, p99 ${p99} ms, longest ${longest} ms`;
  yield `  ${count(history, ({ failures }) => failures > 0)} repeated after a failure, ${count(history, ({ twinResult }) => twinResult)} answered twice`;
  yield `  ${stored('IssueClaimed')} claims, ${stored('LeaseExpired')} lapses, ${fenced('claimToken')} stale writes refused`;
  yield `  ${stored('IssueLanded')} landed, ${stored('LandingReturned')} returned, ${stored('LanderStarted')} landing leases, ${fenced('landingToken')} stale landers' writes refused`;
  yield `  ${stored('QuestionAnswered')} questions answered`;
  yield `  ${deliveries.length} notifications, ${count(deliveries, ({ from, to }) => from !== to)} of them summaries`;
  yield `  ${lostEvents} events lost by the database`;
  yield `${faults.length} faults, with the longest time in which no caller got an answer`;
  const silences = longestSilences(history, faults);
  for (const [kind, ofKind] of groupBy(faults, ({ kind }) => kind))
    yield `  ${ofKind.length} x ${kind}: ${figure(Math.max(...ofKind.map((fault) => silences.get(fault))))} ms`;
}

/** Both lists are in the order of time. */
function longestSilences(history, faults) {
  const silences = new Map();
  let next = 0;
  for (const fault of faults) {
    let lastAt = fault.from;
    let longest = 0;
    for (; next < history.length && history[next].answeredAt < fault.to; next++) {
      longest = Math.max(longest, history[next].answeredAt - lastAt);
      lastAt = Math.max(lastAt, history[next].answeredAt);
    }
    silences.set(fault, Math.max(longest, fault.to - lastAt));
  }
  return silences;
}

/** How many there are of each kind, with the first few. */
export function* violationLines(violations) {
  yield `${violations.length} violations`;
  for (const [kind, ofKind] of groupBy(violations, (line) => line.split(':')[0])) {
    yield `  ${ofKind.length} x ${kind}`;
    for (const line of ofKind.slice(0, 5)) yield `    ${line}`;
  }
}
