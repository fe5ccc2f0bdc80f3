import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { Project } from '#domain/project/project';
import { CommitLoop } from '#engine/commit-loop';
import { CallSecrets } from '#engine/hashing';
import { Receipts } from '#engine/receipts';
import { StoreClock } from '#engine/store-clock';
import { MemoryStore } from '#engine/testing/memory-store';
import { OutcomeUnknown } from '#store/port';
import { seededRandom } from '../support/seeded-random.js';
import { Link } from './link.js';
import { verdictOn } from './verdict.js';
import { log, World } from './world.js';

// `SEED=100 RUNS=500 npm run jest -- test/simulation -t agree` looks further.
const [firstSeed, runs] = [Number(process.env.SEED ?? 1), Number(process.env.RUNS ?? 12)];
const limitMs = 120_000;

afterEach(() => void jest.restoreAllMocks());

async function simulate(seed) {
  jest.useFakeTimers({ now: Date.parse('2030-01-01T00:00:00Z'), doNotFake: ['nextTick', 'queueMicrotask'] });
  const dice = jest.spyOn(Math, 'random').mockImplementation(seededRandom(-seed));
  const world = new World(seed);
  let ending;
  world.play().then(
    () => (ending = []),
    (error) => (ending = [`surprise: ${error.stack}`]),
  );
  for (let ms = 0; !ending && ms < limitMs; ms += 1000) await jest.advanceTimersByTimeAsync(1000);
  jest.clearAllTimers();
  jest.useRealTimers();
  dice.mockRestore();
  return { world, violations: [...(ending ?? ['stuck: the agents never finished']), ...verdictOn(world)] };
}

test(
  'gateways agree with the naive model through conflicts, lost answers, duplicates, crashes and wrong clocks',
  async () => {
    const seen = new Set();
    for (let seed = firstSeed; seed < firstSeed + runs; seed++) {
      const { world, violations } = await simulate(seed);
      expect({ seed, violations: violations.slice(0, 5) }).toEqual({ seed, violations: [] });
      for (const [name, count] of Object.entries(world.seen)) if (count > 0) seen.add(name);
      for (const { json } of world.store.events.get(log))
        seen.add(JSON.parse(json).data.afterOutage ? 'grace' : JSON.parse(json).type);
      for (const { refusal } of world.history) seen.add(refusal);
    }
    // The runs must reach what they are meant to check.
    const troubles = ['conflicts', 'lostAnswers', 'duplicates', 'crashes', 'snapshots', 'drops', 'grace', 'CLAIM_LOST'];
    const events = ['LeaseExpired', 'LaneReturned', 'IssueSubmitted', 'LandingReturned', 'IssueLanded'];
    expect([...seen]).toEqual(expect.arrayContaining([...troubles, 'deadLanders', ...events]));
  },
  runs * 60_000,
);

test('a seed decides the whole run', async () => {
  const storyOf = async (seed) => JSON.stringify((await simulate(seed)).world.history);
  expect(await storyOf(1)).toBe(await storyOf(1));
});

/** Puts `change(original, ...args)` in the place of a method. */
function bend(type, method, change) {
  const original = type.prototype[method];
  jest.spyOn(type.prototype, method).mockImplementation(function (...args) {
    return change.call(this, () => original.apply(this, args), ...args);
  });
}

const plantedBugs = {
  'a skipped fence: any token passes': ['double hold', () => bend(CallSecrets, 'hash', () => 'the same')],
  'an answer before the commit': [
    'lost write',
    () =>
      bend(CommitLoop, 'attempt', function (attempt, jobs) {
        const answerAtOnce = (job) => ({
          ...job,
          work: { ...job.work, decide: () => [job.work.decide()].map((answer) => (job.resolve(answer), answer))[0] },
        });
        jobs.splice(0, jobs.length, ...jobs.map(answerAtOnce));
        return attempt();
      }),
  ],
  'a lost answer taken for a success': [
    'lost write',
    () =>
      bend(Link, 'append', (append) =>
        append().catch((error) => error instanceof OutcomeUnknown || Promise.reject(error)),
      ),
  ],
  'receipts that are never looked up': ['applied twice', () => bend(Receipts, 'positionOf', () => undefined)],
  'an empty answer that does not check the head': [
    'stale answer',
    () => bend(CommitLoop, 'confirm', (confirm, batch) => batch.events.length === 0 || confirm()),
  ],
  "a gateway's own clock trusted": [
    'wrong time',
    () =>
      bend(StoreClock, 'sendPulse', function (pulse) {
        return pulse().then(() => (this.offsetMs = 0));
      }),
  ],
  'an outage that goes unnoticed': [
    'no grace',
    () => bend(MemoryStore, 'pulse', async (pulse) => ({ ...(await pulse()), resumedAt: 0 })),
  ],
  'a snapshot that forgets blockers': [
    'against the rules|diverged',
    () =>
      bend(Project, 'restore', (restore, { lists }) => {
        for (const record of lists.issues) record.blockers = undefined;
        return restore();
      }),
  ],
};

describe('it catches', () => {
  test.each(Object.entries(plantedBugs))('%s', async (_name, [symptom, plant]) => {
    plant();
    const found = [];
    const shows = (violation) => new RegExp(`^(${symptom}):`).test(violation);
    for (let seed = 1; seed <= 30 && !found.some(shows); seed++) found.push(...(await simulate(seed)).violations);
    expect(found.filter(shows)).not.toEqual([]);
  });
});
