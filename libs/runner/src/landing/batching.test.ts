import { expect, test } from '@jest/globals';
import { seededRandom } from '../../../../test/support/seeded-random.js';
import { Batching } from './batching.js';

/** Drains a queue as the merge queue does: one that fails alone costs a second run, and a run on the base. */
function drain(count: number, fails: (tested: number[]) => boolean) {
  const batching = new Batching<{ commit: string }>();
  let waiting = Array.from({ length: count }, (_, index) => ({ commit: String(index) }));
  const result = { landed: [] as number[], returned: [] as number[], sizes: [] as number[], runs: 0 };
  while (waiting.length > 0) {
    const batch = batching.next(waiting);
    const numbers = batch.map(({ commit }) => Number(commit));
    result.sizes.push(batch.length);
    result.runs++;
    if (fails([...result.landed, ...numbers])) {
      batching.failed(batch);
      if (batch.length > 1) continue;
      result.runs += 2;
      result.returned.push(...numbers);
    } else {
      batching.passed(batch);
      result.landed.push(...numbers);
    }
    waiting = waiting.filter((work) => !batch.includes(work));
  }
  return result;
}

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

test('batches double while they pass, up to the most that the server takes', () => {
  expect(drain(32, () => false).sizes).toEqual([8, 16, 8]);
  expect(drain(200, () => false).sizes).toEqual([8, 16, 32, 64, 64, 16]);
});

test.each(upTo(16))('of 16 with a bad one at %i, 15 land in at most 10 runs', (bad) => {
  const { landed, returned, runs } = drain(16, (tested) => tested.includes(bad));
  expect([landed, returned]).toEqual([upTo(16).filter((index) => index !== bad), [bad]]);
  expect(runs).toBeLessThanOrEqual(10);
});

test('a failure halves the batches that follow the search', () => {
  expect(drain(100, (tested) => tested.includes(24)).sizes).toEqual([8, 16, 32, 16, 8, 4, 2, 1, 16, 32, 27]);
});

test('the search goes on without a suspect that has left, and takes in nothing new', () => {
  const [a, b, c, d, urgent] = ['a', 'b', 'c', 'd', 'urgent'].map((commit) => ({ commit }));
  const batching = new Batching();
  batching.failed([a, b, c, d]);
  expect(batching.next([urgent, b, c, d])).toEqual([b]);
  expect(batching.next([urgent])).toEqual([urgent]);
});

test('whatever fails, alone or in pairs, the result is that of landing one at a time', () => {
  const random = seededRandom(15);
  for (let round = 0; round < 200; round++) {
    const count = 1 + Math.floor(random() * 80);
    const pick = () => Math.floor(random() * count);
    const clashes = upTo(Math.floor(random() * 6)).map(() => (random() < 0.5 ? [pick()] : [pick(), pick()]));
    const fails = (tested: number[]) => clashes.some((clash) => clash.every((index) => tested.includes(index)));
    const oneAtATime = upTo(count).reduce<number[]>(
      (base, next) => (fails([...base, next]) ? base : [...base, next]),
      [],
    );
    expect(drain(count, fails).landed).toEqual(oneAtATime);
  }
});
