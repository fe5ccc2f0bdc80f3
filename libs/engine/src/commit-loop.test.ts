import { describe, expect, jest, test } from '@jest/globals';
import { NewerEventVersion } from '#domain/project/envelope';
import { systemActor } from '#domain/model/log-state';
import { AppendConflict, OutcomeUnknown, StoreUnavailable } from '#store/port';
import { chainHash } from './hashing.js';
import { MemorySnapshots } from './testing/memory-store.js';
import { gate, log, Site } from './testing/site.js';

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** Holds the next append at the store's door. */
function holdNextAppend(store) {
  const [arrival, release, append] = [gate(), gate(), store.append.bind(store)];
  jest.spyOn(store, 'append').mockImplementationOnce(async (...args) => {
    arrival.open();
    const failure = await release.opened;
    if (failure) throw failure;
    return append(...args);
  });
  return { arrived: arrival.opened, release: release.open };
}

describe('a batch', () => {
  test('commits calls that come together in one append, chained by their hashes', async () => {
    const site = new Site();
    const one = await site.gateway();
    const append = jest.spyOn(site.store, 'append');
    expect(await times(3, () => one.file())).toEqual(['ACME-1', 'ACME-2', 'ACME-3']);
    expect(append).toHaveBeenCalledTimes(1);
    await one.file();
    const stored = site.store.events.get(log);
    expect(stored.reduce((hash, { json }) => chainHash(hash, json), '')).toBe(stored[3].hash);
  });

  test('answers only after the commit', async () => {
    const site = new Site();
    const one = await site.gateway();
    const held = holdNextAppend(site.store);
    const answered = jest.fn();
    const filing = one.file().then(answered);
    await held.arrived;
    await new Promise(setImmediate);
    expect(answered).not.toHaveBeenCalled();
    held.release();
    await filing;
    expect(answered).toHaveBeenCalledWith('ACME-1');
  });

  test('keeps nothing of a decision that fails halfway, and all of its neighbours', async () => {
    const site = new Site();
    const one = await site.gateway();
    const outcomes = await Promise.allSettled([one.file(), one.file({ blockedBy: ['ACME-9'] }), one.file()]);
    expect(outcomes).toMatchObject([{ value: 'ACME-1' }, { reason: { code: 'NOT_FOUND' } }, { value: 'ACME-2' }]);
    expect(site.events()).toHaveLength(2);
  });

  test('holds at most 256 calls', async () => {
    const site = new Site();
    const one = await site.gateway();
    const append = jest.spyOn(site.store, 'append');
    await times(600, () => one.file());
    expect(append.mock.calls.map(([, events]) => events.length)).toEqual([256, 256, 88]);
  });

  test("is cut at the store's byte limit, in order, and a call over that limit is refused", async () => {
    const site = new Site({ maxAppendBytes: 5000 });
    const one = await site.gateway();
    const append = jest.spyOn(site.store, 'append');
    const outcomes = await Promise.allSettled(
      [2000, 2000, 2000, 6000, 10].map((size) => one.file({ body: 'x'.repeat(size) })),
    );
    expect(outcomes.map(({ value, reason }) => value ?? reason.code)).toEqual([
      'ACME-1',
      'ACME-2',
      'ACME-3',
      'TOO_LARGE',
      'ACME-4',
    ]);
    expect(append.mock.calls.map(([, events]) => events.length)).toEqual([2, 2]);
  });

  test('skips a call whose caller has gone', async () => {
    const site = new Site();
    const one = await site.gateway();
    await expect(one.file({}, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    expect(site.events()).toEqual([]);
  });

  test('is refused at once behind 20,000 others', async () => {
    const { loop } = await new Site({ exclusive: true }).gateway();
    const waiting = times(20_000, () => loop.refresh());
    await expect(loop.refresh()).rejects.toMatchObject({ code: 'OVERLOADED' });
    await waiting;
  });

  test('hides its events from a task that asks for committed state', async () => {
    const site = new Site();
    const one = await site.gateway();
    const held = holdNextAppend(site.store);
    const filing = one.file().catch(() => 'failed');
    await held.arrived;
    const count = one.loop.whenCommitted(() => one.loop.state.issueCount);
    held.release(new StoreUnavailable('down'));
    expect([await filing, await count]).toEqual(['failed', 0]);
  });
});

describe('two gateways', () => {
  test('never hand out one issue twice: the loser decides again', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    await times(2, () => one.file());
    await two.loop.refresh();
    const held = holdNextAppend(site.store);
    const slow = one.call('next_issue');
    await held.arrived;
    const quick = await two.call('next_issue', {}, { session: 'two' });
    held.release();
    expect([quick, await slow].map(({ grant }) => grant.issue.summary.identifier)).toEqual(['ACME-1', 'ACME-2']);
  });

  test('give no refusal or empty answer from stale state', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    await one.file();
    expect(await two.call('check_claim', { identifier: 'ACME-1' })).toMatchObject({ state: 'unclaimed' });
    await one.file();
    await one.call('next_issue');
    expect((await two.call('next_issue')).grant.issue.summary.identifier).toBe('ACME-2');
  });

  test('answer a read although the other never stops writing', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    jest.spyOn(site.store, 'headWithHash').mockImplementation(async (name) => {
      if (name === log) await one.file();
      return site.store.events.get(name).at(-1);
    });
    expect(await two.call('check_claim', { identifier: 'ACME-1' })).toMatchObject({ state: 'unclaimed' });
  });

  test('catch up through a store that gives short pages', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    await times(10, () => one.file());
    const read = site.store.read.bind(site.store);
    site.store.read = (name, after) => read(name, after, 3);
    expect(await two.call('check_claim', { identifier: 'ACME-10' })).toMatchObject({ state: 'unclaimed' });
    expect((await site.gateway()).loop.head.position).toBe(10);
  });

  test('give up as overloaded when every append loses', async () => {
    const site = new Site();
    const one = await site.gateway();
    jest.spyOn(site.store, 'append').mockRejectedValue(new AppendConflict(log, 0, 1));
    await expect(one.file()).rejects.toMatchObject({ code: 'OVERLOADED' });
    expect(one.loop.state.issueCount).toBe(0);
  });

  describe.each([0, 1, 3])('load the log again if the store has lost an event, and %d took its place', (others) => {
    async function afterLoss() {
      const site = new Site();
      const one = await site.gateway();
      await one.file();
      await one.file({ title: 'Lost' }, { receiptKey: 'lost' });
      await one.engine.snapshots.save(one.loop);
      site.store.events.get(log).pop();
      const two = await site.gateway({ snapshots: new MemorySnapshots() });
      await times(others, () => two.file());
      return { site, one };
    }

    test('before a write, which keeps the chain whole', async () => {
      const { site, one } = await afterLoss();
      expect(await one.file({ title: 'Lost' }, { receiptKey: 'lost' })).toBe(`ACME-${others + 2}`);
      const events = site.store.events.get(log);
      expect(events.reduce((hash, { json }) => chainHash(hash, json), '')).toBe(events.at(-1).hash);
      expect(await one.engine.isReady()).toBe(true);
    });

    test('before a read, and say so', async () => {
      const { site, one } = await afterLoss();
      const [lost, reloaded] = [one.loop.head, jest.fn()];
      one.engine.on('reloaded', reloaded);
      await one.loop.refresh();
      expect(one.loop.head).toEqual(await site.store.headWithHash(log));
      expect(one.loop.state.issueCount).toBe(others + 1);
      expect(reloaded.mock.calls).toEqual([[log, lost]]);
    });
  });

  test('load the directory again if the store has lost a member', async () => {
    const site = new Site();
    const add = ({ engine: { directory } }, name) =>
      directory.submit({
        decide: () =>
          directory.state.record('members', { type: 'MemberAdded', data: { name, role: 'member' } }, systemActor),
      });
    const one = await site.gateway();
    await add(one, 'lost');
    site.store.events.get('directory').pop();
    await add(await site.gateway(), 'kept');
    expect((await one.engine.currentDirectory(true)).workers()).toEqual(['owner', 'kept']);
  });

  test('stop at an event of a newer Dibs, and say that they are not ready', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    await one.file();
    const [event] = site.store.events.get(log);
    event.json = event.json.replace(/"v":\d+/, '"v":999');
    event.hash = chainHash('', event.json);
    expect(await two.engine.isReady()).toBe(true);
    await expect(two.file()).rejects.toThrow(NewerEventVersion);
    expect(await two.engine.isReady()).toBe(false);
  });

  test('stop at an event that does not fit the log, and name it', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    await one.file();
    const [event] = site.store.events.get(log);
    event.json = event.json.replace('IssueCreated', 'LeaseRenewed');
    event.hash = chainHash('', event.json);
    await expect(two.file()).rejects.toThrow(`Event 1 of the log ${log} cannot be applied. The store may be damaged`);
    expect(await two.engine.isReady()).toBe(false);
  });
});

describe('after a lost answer', () => {
  test('an append that landed is acknowledged, and not made twice', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    const append = site.store.append.bind(site.store);
    jest.spyOn(site.store, 'append').mockImplementationOnce(async (...args) => {
      await append(...args);
      await two.file();
      throw new OutcomeUnknown('lost');
    });
    expect(await one.file()).toBe('ACME-1');
    expect(site.events()).toHaveLength(2);
  });

  test('an append that did not land is sent again', async () => {
    const site = new Site();
    const one = await site.gateway();
    jest.spyOn(site.store, 'append').mockRejectedValueOnce(new OutcomeUnknown('lost'));
    expect(await one.file()).toBe('ACME-1');
    expect(site.events()).toHaveLength(1);
  });

  test('a call is decided again if another gateway filled its position, even with the same words', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    const held = holdNextAppend(site.store);
    const filing = one.file();
    await held.arrived;
    await two.file();
    held.release(new OutcomeUnknown('lost'));
    expect(await filing).toBe('ACME-2');
  });

  test('an append that landed but cannot be read yet is not taken for lost', async () => {
    const site = new Site();
    const one = await site.gateway();
    const append = site.store.append.bind(site.store);
    jest.spyOn(site.store, 'append').mockImplementationOnce(async (...args) => {
      await append(...args);
      throw new OutcomeUnknown('lost');
    });
    jest.spyOn(site.store, 'readAt').mockResolvedValueOnce([]);
    expect(await one.file()).toBe('ACME-1');
    expect(site.events()).toHaveLength(1);
  });

  test('only the calls that were sent are in doubt, and a repeat finds the one that landed', async () => {
    const site = new Site();
    const one = await site.gateway();
    const append = site.store.append.bind(site.store);
    let unsent;
    const spy = jest.spyOn(site.store, 'append').mockRejectedValue(new StoreUnavailable('down'));
    spy.mockImplementationOnce(async (...args) => {
      await append(...args);
      unsent = one.file().catch((error) => error);
      throw new OutcomeUnknown('lost');
    });
    await expect(one.file({}, { receiptKey: 'k' })).rejects.toThrow(OutcomeUnknown);
    expect(await unsent).toBeInstanceOf(StoreUnavailable);
    spy.mockRestore();
    expect(await one.file({}, { receiptKey: 'k' })).toBe('ACME-1');
    expect(site.events()).toHaveLength(1);
  });
});

describe('a repeated write', () => {
  const repeat = { receiptKey: 'k' };

  test('is applied once: in one batch, on another gateway, and after a restart', async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    const answers = await Promise.all([one.file({}, repeat), one.file({}, repeat), two.file({}, repeat)]);
    answers.push(await (await site.gateway()).file({}, repeat));
    expect(answers).toEqual(Array(4).fill('ACME-1'));
    expect(site.events()).toHaveLength(1);
  });

  test('is known for an hour, and then forgotten', async () => {
    const site = new Site();
    const one = await site.gateway();
    await one.file({}, repeat);
    await one.file({}, { receiptKey: 'other' });
    site.pass(3_600_000);
    expect(await one.file({}, repeat)).toBe('ACME-1');
    site.pass(1);
    expect(await one.file({}, repeat)).toBe('ACME-3');
    expect(one.loop.receipts.size).toBe(1);
  });

  test('is decided afresh if the first was refused, or its append failed', async () => {
    const site = new Site();
    const one = await site.gateway();
    await expect(one.call('claim_issue', { identifier: 'ACME-1' }, repeat)).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
    await one.file();
    jest.spyOn(site.store, 'append').mockRejectedValueOnce(new StoreUnavailable('down'));
    await expect(one.call('claim_issue', { identifier: 'ACME-1' }, repeat)).rejects.toThrow(StoreUnavailable);
    expect((await one.call('claim_issue', { identifier: 'ACME-1' }, repeat)).grant.claimIn).toBe(2);
  });
});
