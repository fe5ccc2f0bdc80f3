import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { beginRestore, checkExport, copyEvents } from '#backup/restore';
import { openStore } from '#store/open-store';
import { newMachine } from '../../support/end-to-end.js';
import { startStandIn } from '../../support/eventstoredb/stand-in.js';
import { describeWithPostgres } from '../../support/postgres.js';
import { awkwardText, busyProject } from './busy-project.js';

const source = newMachine();
const [file, laterFile] = ['backup.jsonl', 'later.jsonl'].map((name) => join(source.folder, name));
const refusal = (message) => ({ code: 1, stderr: expect.stringMatching(message) });
let server, project, exported;

beforeAll(async () => {
  server = await source.serve();
  project = await busyProject(server);
  // More than EventStoreDB takes in one append.
  for (let issue = 0; issue < 5; issue++) await project.file({ body: 'word '.repeat(50_000) });
  await project.owner.call('create_project', { prefix: 'EMPTY' });
  exported = await source.json(['export', file]);
  await project.file();
  await source.json(['export', laterFile]);
});

test('an export is private, holds no secret, and verifies with no server', async () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const text = readFileSync(file, 'utf8');
  for (const secret of [server.ownerKey, project.key, project.claimToken]) expect(text).not.toContain(secret);
  expect(text.trimEnd().split('\n').map(JSON.parse)).toHaveLength(exported.events + 2);
  const { ok, heads } = await newMachine().json(['audit', 'verify', file]);
  expect({ ok, heads }).toEqual({ ok: true, heads: exported.heads.toReversed() });
});

test('an export replaces no file unasked, and leaves nothing behind when it fails', async () => {
  const before = readdirSync(source.folder);
  expect(await source.run(['export', file])).toMatchObject(refusal(/--force/));
  expect(await source.run(['export', 'no/such/folder'])).toMatchObject(refusal(/Cannot write/));
  expect(await source.run(['export', 'new', '--store', 'sqlite:typo.db'])).toMatchObject(refusal(/holds no Dibs/));
  expect(readdirSync(source.folder)).toEqual(before);
});

test.each([
  ['a changed event', (text) => text.replace('Half way', 'Half wax'), /event 4 of project-.* does not match/],
  ['a changed header', (text) => text.replace('"createdAt":"2', '"createdAt":"1'), /checksum/],
  ['a removed line', (text) => text.split('\n').toSpliced(3, 1).join('\n'), /event 3 of project-/],
  ['a cut in an event', (text) => text.slice(0, 100_000), /is not event/],
  ['no last line', (text) => text.slice(0, text.lastIndexOf('{"end"')), /last line is missing/],
  ['a second export after it', (text) => text + text, /something follows/],
  ['a newer format', (text) => text.replace('"version":1', '"version":2'), /format 2.*Upgrade/],
  ['nothing in it', () => '', /not a Dibs export/],
])('a file with %s is refused before a store is made', async (_, damage, message) => {
  const machine = newMachine();
  writeFileSync(join(machine.folder, 'damaged'), damage(readFileSync(file, 'utf8')));
  expect(await machine.run(['restore', 'damaged'])).toMatchObject(refusal(message));
  expect(existsSync(machine.home)).toBe(false);
});

function describeTarget(newUrls) {
  async function newTarget() {
    const machine = newMachine();
    const [store, readStore] = await newUrls(machine);
    return { machine, store, readStore, args: ['--store', store, ...(readStore ? ['--read-store', readStore] : [])] };
  }

  test('an installation moves there and back with its heads, keys and claims', async () => {
    const { machine, args } = await newTarget();
    expect((await machine.run(['restore', file, ...args])).stderr).toContain('dibs serve --recover-owner');
    expect((await machine.json(['export', 'again', ...args])).heads).toEqual(exported.heads);
    expect((await machine.json(['restore', 'again'])).heads).toEqual(exported.heads);
    expect(await machine.run(['restore', file, ...args])).toMatchObject(refusal(/is not empty/));

    const moved = await machine.serve([...args, '--recover-owner']);
    const worker = project.agent('worker').at(moved);
    await worker.call('checkpoint', { identifier: project.blocker, note: 'Moved', claimToken: project.claimToken });
    expect((await worker.call('get_issue', { identifier: project.awkward })).issue.body).toBe(awkwardText);
    expect((await worker.call('list_issues', { query: 'word' })).total).toBe(5);
    const noted = exported.heads.flatMap(({ hash }) => ['--expect', hash]);
    expect((await machine.json(['audit', 'verify', ...noted])).ok).toBe(true);
    await moved.stop();
  });

  test('a restore that stopped half way serves nothing, and goes on with the same file only', async () => {
    const { machine, args, store: url, readStore: readStoreUrl } = await newTarget();
    const [store, checked] = [await openStore(url, { readStoreUrl }), await checkExport(file, () => {})];
    await beginRestore(store, checked);
    const append = store.append.bind(store);
    store.append = async (log, events, follows) => {
      await append(log, events.slice(0, 5), follows);
      throw new Error('power cut');
    };
    await expect(copyEvents(store, checked, () => {})).rejects.toThrow('power cut');
    await store.close();

    await expect(machine.serve(args)).rejects.toThrow(/restore into this store has not finished/);
    expect(await machine.run(['restore', laterFile, ...args])).toMatchObject(refusal(/another export/));
    await machine.json(['restore', file, ...args]);
    expect(await machine.json(['audit', 'verify', ...args])).toMatchObject({ heads: exported.heads.toReversed() });
  });
}

describe('into SQLite', () => describeTarget(async ({ folder }) => [`sqlite:${join(folder, 'target.db')}`]));

describeWithPostgres('into a shared store', (cluster) => {
  const standIns = [];
  afterAll(() => standIns.forEach((standIn) => standIn.close()));
  describe('PostgreSQL', () => describeTarget(async () => [await cluster.createDatabase()]));
  describe('the stand-in for EventStoreDB', () =>
    describeTarget(async () => [
      standIns[standIns.push(await startStandIn()) - 1].url,
      await cluster.createDatabase(),
    ]));
});
