import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { gate, log, Site } from '../testing/site.js';
import { leaseMs } from './reactor-loop.js';
import { RetryLater, SwitchOff } from './reactor.js';
import { Reactors } from './reactors.js';

let site;
const started = [];

beforeEach(() => {
  jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick', 'performance'] });
  site = new Site();
});
afterEach(async () => {
  for (const reactors of started.splice(0)) void reactors.stop();
  jest.useRealTimers();
});

async function pass(ms) {
  for (let passed = 0; passed < ms; passed += 100) {
    site.pass(100);
    jest.advanceTimersByTime(100);
    for (let turn = 0; turn < 10; turn++) await new Promise((resolve) => setImmediate(resolve));
  }
}

/** A gateway whose reactors take the titles of new issues. Each is a name and its `react`. */
async function gatewayWith(reactions, traits = {}) {
  const gateway = await site.gateway();
  const select = ({ type, data, position }) => (type === 'IssueCreated' ? { title: data.title, position } : undefined);
  const all = Object.entries(reactions).map(([name, react]) => ({ name, select, react, ...traits }));
  const reactors = new Reactors(gateway.engine, async () => all);
  for (const { name } of all) await reactors.enroll('ACME', name, await site.store.head(log));
  reactors.start();
  started.push(reactors);
  return { ...gateway, reactors };
}

const titlesOf = (items) => items.map(({ title }) => title).join();
const noting = (heard) => async (items) => void heard.push(titlesOf(items));

test('it starts at the head, runs on one of two gateways, and costs nothing while it has nothing to do', async () => {
  await (await site.gateway()).file({ title: 'before' });
  const heard = [];
  const one = await gatewayWith({ r: noting(heard) });
  const two = await gatewayWith({ r: noting(heard) });
  await one.file({ title: 'a' });
  await two.file({ title: 'b' });
  await pass(leaseMs + 1000);
  expect(heard).toEqual(['a,b']);

  const write = jest.spyOn(site.store.records, 'write');
  await one.call('next_issue');
  await pass(1000);
  expect([write.mock.calls, jest.getTimerCount(), heard]).toEqual([[], 0, ['a,b']]);
});

test('reactors that one event wakes read the log in turns of their own', async () => {
  const { file } = await gatewayWith({ a: noting([]), b: noting([]), c: noting([]) });
  const readsInTurn = [];
  const read = jest.spyOn(site.store, 'read');
  await file();
  jest.advanceTimersByTime(500);
  for (let turn = 0; turn < 30; turn++) {
    read.mockClear();
    await new Promise((resolve) => setImmediate(resolve));
    readsInTurn.push(read.mock.calls.length);
  }
  expect(readsInTurn.filter(Boolean)).toEqual([1, 1, 1]);
});

test('a failure backs off, repeats the rest of the same batch, and delays no other reactor', async () => {
  const [tries, heard] = [[], []];
  let failure = new Error('down');
  const flaky = async (items, progress) => {
    tries.push([site.now, titlesOf(items)]);
    if (items[0].title === 'a') await progress.pass(items[0].position);
    if (failure) throw failure;
  };
  const { file, reactors } = await gatewayWith({ flaky, sound: noting(heard) });
  for (const title of ['a', 'b']) await file({ title });
  await pass(1000);
  await file({ title: 'c' });
  await pass(3000);
  expect(heard).toEqual(['a,b', 'c']);
  failure = new RetryLater('busy', 20_000);
  await pass(24_000);
  const gaps = tries.slice(1).map(([at], index) => Math.round((at - tries[index][0]) / 1000));
  expect(gaps).toEqual([1, 2, 4, 20]);
  expect((await reactors.cursorOf('flaky')).failure).toMatchObject({ count: 5, reason: 'busy' });

  failure = undefined;
  await reactors.noteTry('ACME', 'flaky');
  await pass(1000);
  expect(tries.map(([, titles]) => titles)).toEqual(['a,b', 'b', 'b', 'b', 'b', 'b', 'c']);
  expect((await reactors.cursorOf('flaky')).failure).toBeUndefined();
});

test('a slow holder keeps its lease; one that cannot renew is stopped, replaced and fenced', async () => {
  const [stuck, heard] = [gate(), []];
  let progress;
  const one = await gatewayWith({ r: (_, given) => ((progress = given), stuck.opened) });
  await one.file({ title: 'a' });
  await pass(1000);
  const two = await gatewayWith({ r: noting(heard) });
  await pass(2 * leaseMs);
  expect([heard, progress.signal.aborted]).toEqual([[], false]);

  // Its next renewal is held up on the way to the store.
  const { records } = site.store;
  const write = records.write.bind(records);
  jest.spyOn(records, 'write').mockImplementationOnce((...args) => stuck.opened.then(() => write(...args)));
  await pass(2 * leaseMs);
  await two.file({ title: 'b' });
  await pass(1000);
  const cursor = await records.read('reactor-r');
  stuck.open();
  await expect(progress.pass(1)).rejects.toThrow('lease');
  await pass(1000);
  expect([heard, await records.read('reactor-r')]).toEqual([['a', 'b'], cursor]);
});

test('a batch gathers until it is quiet, but not for ever', async () => {
  const heard = [];
  const { file } = await gatewayWith({ r: noting(heard) }, { gather: { quietMs: 2000, maxMs: 4500 } });
  for (const title of 'abcdefg') {
    await file({ title });
    await pass(1000);
  }
  await pass(2000);
  expect(heard).toEqual(['a,b,c,d,e', 'f,g']);
});

test('a stop hands the batch on without a failure, and a withdrawn reactor hears no more', async () => {
  const heard = [];
  const untilStopped = (_, { signal }) => new Promise((_, reject) => signal.addEventListener('abort', reject));
  const one = await gatewayWith({ r: untilStopped });
  await one.file({ title: 'a' });
  await pass(1000);
  await one.reactors.stop();
  const two = await gatewayWith({ r: noting(heard) });
  await pass(600);
  await two.reactors.withdraw('r');
  await two.file({ title: 'b' });
  await pass(1000);
  expect(heard).toEqual(['a']);
});

test('a batch goes on gathering while events promise more', async () => {
  const heard = [];
  const gather = { quietMs: 2000, maxMs: 60_000, promisesMore: ({ type }) => type === 'IssueEdited' };
  const { file, call } = await gatewayWith({ r: noting(heard) }, { gather });
  const identifier = await file({ title: 'a' });
  for (const title of 'wxyz') {
    await pass(1000);
    await call('save_issue', { identifier, title });
  }
  await file({ title: 'b' });
  await pass(3000);
  expect(heard).toEqual(['a,b']);
});

test('a wait that is asked for may pass the longest backoff, and one that is switched off waits for a success', async () => {
  const heard = [];
  let failure: Error = new RetryLater('busy', 3_600_000);
  const { file, reactors } = await gatewayWith({
    r: (items) => (failure ? Promise.reject(failure) : noting(heard)(items)),
  });
  await file({ title: 'a' });
  await pass(1000);
  const { since, retryAt } = (await reactors.cursorOf('r')).failure;
  expect(retryAt - since).toBe(3_600_000);

  failure = new SwitchOff('gone');
  await reactors.noteTry('ACME', 'r');
  await pass(1000);
  failure = undefined;
  await file({ title: 'b' });
  await pass(5000);
  expect([heard, jest.getTimerCount()]).toEqual([[], 0]);
  await reactors.noteTry('ACME', 'r');
  await pass(1000);
  expect(heard).toEqual(['a', 'b']);
});

test.each([
  ['gathered', 1000, ['kept,next']],
  ['dealt with', 5000, ['lost', 'next']],
])('an event that the store loses once it is %s hides none after it', async (_, waitMs, expected) => {
  const heard = [];
  const one = await gatewayWith({ r: noting(heard) }, { gather: { quietMs: 2000, maxMs: 10_000 } });
  await one.file({ title: 'lost' });
  await pass(waitMs);
  site.store.events.get(log).pop();
  await (heard.length === 0 ? one.file({ title: 'kept' }) : one.loop.refresh());
  await pass(1000);
  await one.file({ title: 'next' });
  await pass(5000);
  expect(heard).toEqual(expected);
});

test('a jump back holds up neither a gathered batch nor the next try', async () => {
  let tries = 0;
  const failOnce = async () => {
    if (++tries === 1) throw new Error('down');
  };
  const { file, loop } = await gatewayWith({ r: failOnce }, { gather: { quietMs: 2000, maxMs: 4500 } });
  await file({ title: 'a' });
  for (const expected of [1, 2]) {
    site.jump(-3_600_000);
    await loop.refresh();
    await pass(700);
    expect(tries).toBe(expected);
  }
});

test.each([3_600_000, -3_600_000])("a dead gateway's lease lasts as long through a jump of %d ms", async (ms) => {
  const heard = [];
  const { file, loop } = await gatewayWith({ r: noting(heard) });
  const { version, value } = await site.store.records.read('reactor-r');
  const lease = { holder: 'another', until: site.now + leaseMs };
  await site.store.records.write('reactor-r', version, JSON.stringify({ ...JSON.parse(value), lease }));
  await file({ title: 'a' });
  site.jump(ms);
  await loop.refresh();
  await pass(leaseMs - 100);
  expect(heard).toEqual([]);
  await pass(1000);
  expect(heard).toEqual(['a']);
});
