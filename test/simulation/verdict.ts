import { countsFor, offers } from '#domain/dispatch/offers';
import { deserialize } from '#domain/project/envelope';
import { Project } from '#domain/project/project';
import { NaiveModel } from '#domain/testing/naive-model';
import { chainHash } from '#engine/hashing';
import { dumpOf } from '#engine/testing/state-dump';
import { outageGapMs } from '#store/port';
import { check } from '../faults/checker.js';
import { callerOf, leaseMs, log, members, type World } from './world.js';

const anyLane = { kind: 'any', allLanes: true };

/** All that is wrong with a finished run. */
export function verdictOn(world: World): string[] {
  const stored = world.store.events.get(log);
  const events = stored.map(({ json }) => deserialize(json));
  const violations = [...world.surprises, ...check(world.history, events, leaseMs), ...wrongTimes(world, events)];
  violations.push(...wrongLandings(world, events));
  if (stored.reduce((hash, { json }) => chainHash(hash, json), '') !== stored.at(-1).hash)
    violations.push('broken chain');
  try {
    const model = new NaiveModel(() => members);
    violations.push(...falseEmptyPulls(world, events, model));
    violations.push(...divergences(world, events, model));
  } catch (error) {
    violations.push(`against the rules: ${error.message}`);
  }
  return violations;
}

/** Folds the log into the model. An empty answer must have been true at some position during its call. */
function falseEmptyPulls({ history }, events, model) {
  const unproven = new Set(
    history.filter(({ operation, result }) => operation === 'next_issue' && result && !result.issue),
  );
  for (const event of events) {
    model.fold(event);
    for (const pull of unproven) {
      const isDuring = pull.headAtStart <= event.position && event.position <= pull.headAtEnd;
      if (isDuring && model.seenBy(callerOf(pull.agent), anyLane).offers.length === 0) unproven.delete(pull);
    }
  }
  return [...unproven].map(({ mark }) => `stale answer: ${mark} came back empty while work was ready`);
}

function* wrongTimes({ committedAt, outages }, events) {
  for (const [index, { type, position, at }] of events.entries()) {
    if (at > committedAt[index] || at < events[index - 1]?.at) yield `wrong time: event ${position}`;
    const isInGrace = ({ from, to }) => to - from > outageGapMs && at > to && at < to + leaseMs / 3;
    if (type === 'LeaseExpired' && outages.some(isInGrace))
      yield `no grace: event ${position} is a lapse just after an outage`;
  }
}

/** What is in the base and what is done must be the same commits, each once. */
function* wrongLandings({ base }, events) {
  const pushed = base.flatMap(({ commits }) => commits);
  const landed = events.filter(({ type }) => type === 'IssueLanded').map(({ data }) => data.commit);
  const count = (commits, commit) => commits.filter((one) => one === commit).length;
  for (const commit of new Set([...pushed, ...landed])) {
    const [pushes, landings] = [count(pushed, commit), count(landed, commit)];
    if (pushes !== 1 || landings !== 1) yield `wrong landing: ${commit} has ${pushes} pushes and ${landings} landings`;
  }
  for (const { mergeCommit } of base) {
    if (!events.some(({ type, data }) => type === 'LandingTried' && data.mergeCommit === mergeCommit))
      yield `lost write: the base is at ${mergeCommit}, whose pass is not in the log`;
  }
}

function* divergences({ gateways, headAtRest }, events, model) {
  const replayed = new Project('ACME');
  for (const event of events) replayed.replay(event);
  const isLate = events.slice(headAtRest).some(({ type }) => type === 'LeaseExpired');
  if (isLate || model.all().some(({ claim }) => claim)) yield 'stuck: a lease never lapsed';
  for (const [at, { engine }] of gateways.entries()) {
    const project = engine.queues.get('ACME').loop.state;
    const context = { project, caller: callerOf(0), roster: engine.directory.state };
    const view = {
      counts: countsFor(context, true),
      offers: [...offers(context, anyLane)].map(({ issue }) => issue.identifier),
    };
    const { counts, offers: expected } = model.seenBy(context.caller, anyLane);
    if (JSON.stringify(view) !== JSON.stringify({ counts, offers: expected }))
      yield `diverged: gateway ${at} and the model`;
    if (JSON.stringify({ ...dumpOf(project), now: 0 }) !== JSON.stringify({ ...dumpOf(replayed), now: 0 }))
      yield `diverged: gateway ${at} and a replay`;
  }
}
