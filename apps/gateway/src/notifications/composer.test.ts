import { expect, test } from '@jest/globals';
import { parseArguments } from '#contract/arguments';
import { approveLanding, confirmLanding, recordLanding } from '#domain/delivery/landings';
import { startLanding } from '#domain/delivery/lease';
import { importIssues } from '#domain/imports/imports';
import { CallSecrets } from '#engine/hashing';
import { Site } from '#engine/testing/site';
import { Composer, noticesOf } from './composer.js';

const commit = 'a'.repeat(40);

async function project(settings = {}) {
  const site = new Site();
  const gateway = await site.gateway();
  const { call, loop, engine } = gateway;
  await call('change_settings', settings);
  const composer = new Composer(site.store, loop, 'ch-0', 'https://dibs.test/', engine.directory.state);
  const caller = { member: 'owner', role: 'owner', keyId: 'key', kind: 'person', session: 'key:one', agent: {} };
  const context = {
    project: loop.state,
    caller,
    roster: engine.directory.state,
    tokens: new CallSecrets('secret', 'one'),
  };
  let told = 0;
  /** The events since the last batch. */
  const batch = () => site.events().slice(told, (told = site.events().length));
  const compose = async (events = batch()) =>
    (await composer.compose(events.flatMap(noticesOf))).map(({ notification }) => notification);
  return {
    ...gateway,
    site,
    batch,
    compose,
    kinds: async (events?) => (await compose(events)).map(({ kind }) => kind),
    decide: (decision, name, args) => loop.submit({ decide: () => decision(context, parseArguments(name, args)) }),
    finish: async (identifier, fields) => {
      await call('claim_issue', { identifier });
      await call('save_issue', { identifier, ...fields });
    },
  };
}

test('a review, a hold, a lapse and a completion are each told, with the same ids when repeated', async () => {
  const { site, file, call, finish, meetDeadlines, batch, compose } = await project({ reviewBy: 'session' });
  await finish(await file({ title: 'Cart' }), { status: 'review', handoff: 'See the branch' });
  await finish(await file(), { status: 'blocked', note: 'No access' });
  await finish(await file(), { status: 'done' });
  await call('claim_issue', { identifier: await file() });
  site.pass(3_600_000);
  await meetDeadlines();

  const events = batch();
  const told = await compose(events);
  expect(told).toMatchObject([
    { kind: 'review', title: 'Cart', text: 'See the branch', url: 'https://dibs.test/p/ACME/inbox?issue=ACME-1' },
    { kind: 'held', text: 'No access', by: 'owner' },
    { kind: 'done' },
    { kind: 'lapsed' },
  ]);
  expect(new Set(told.map(({ id }) => id)).size).toBe(4);
  expect(await compose(events.slice(events.findIndex(({ type }) => type === 'IssueParked')))).toEqual(told.slice(1));
});

test('a landing is told of only where a person must approve it, and the queue drains when only that is left', async () => {
  const { file, call, finish, decide, kinds } = await project({ delivery: 'land' });
  await finish(await file(), { status: 'done', commit });
  expect(await kinds()).toEqual([]);
  await decide(confirmLanding, 'confirm_landing', { issues: [{ identifier: 'ACME-1', commit }] });
  expect(await kinds()).toEqual(['done', 'drained']);

  await call('change_settings', { mergeApproval: 'person' });
  await finish(await file(), { status: 'done', commit });
  expect(await kinds()).toEqual(['approval', 'drained']);
  await finish(await file(), { status: 'done', commit });
  await decide(approveLanding, 'approve', { identifier: 'ACME-3', commit });
  expect(await kinds()).toEqual([]);
});

test('a stuck landing is told once, however often it is tried, and an outage is not', async () => {
  const { file, decide, finish, compose } = await project({ delivery: 'land' });
  await finish(await file(), { status: 'done', commit });
  const { tokenAt } = await decide(startLanding, 'start_landing', {});
  const landingToken = new CallSecrets('secret', 'one').at(tokenAt);
  const tried = (attempt) =>
    decide(recordLanding, 'record_landing', { landingToken, issues: [{ identifier: 'ACME-1', commit }], ...attempt });
  const refusedPush = async () => {
    await tried({ outcome: 'passed', mergeCommit: commit });
    await tried({ outcome: 'waiting', reason: 'base-protected', message: 'Allow the push.' });
    return compose();
  };
  await tried({ outcome: 'waiting', reason: 'remote-away' });
  expect(await compose()).toEqual([]);
  expect(await refusedPush()).toMatchObject([{ kind: 'held', identifier: 'ACME-1', text: 'Allow the push.' }]);
  expect(await refusedPush()).toEqual([]);
});

test('a queue drains once, by the last event that ended any work', async () => {
  const { file, call, finish, batch, kinds, compose } = await project();
  const [first, second] = [await file(), await file()];
  await finish(first, { status: 'done' });
  const earlier = batch();
  await finish(second, { status: 'blocked', note: 'Later' });
  expect(await kinds(earlier)).toEqual(['done']);
  expect(await compose()).toMatchObject([{ kind: 'held' }, { kind: 'drained', openIssues: 1 }]);
  await call('save_issue', { identifier: second, status: 'canceled', note: 'Never' });
  expect(await kinds()).toEqual([]);
});

test('an import is one summary, which lists what needs a person first', async () => {
  const { decide, compose } = await project();
  const row = (_, key) => ({ key: `${key}`, id: `${key}`, title: 'Old', status: key < 30 ? 'done' : 'blocked' });
  const issues = Array.from({ length: 32 }, row).map((one) => ({ ...one, priority: 'low', work: true }));
  await decide(importIssues, 'import_issues', { importId: 'i', format: 'beads', issues });
  const [summary, ...others] = await compose();
  expect([summary.kind, summary.counts, others]).toEqual(['summary', { held: 2, done: 30 }, []]);
  expect(summary.notices.map(({ kind }) => kind)).toEqual([...Array(2).fill('held'), ...Array(8).fill('done')]);
});
