// `node --expose-gc write-history.js STORE OPEN CLOSED` fills the project ACME, and prints what that cost as JSON.
import { randomBytes } from 'node:crypto';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { claimIssue } from '#domain/claims/claims';
import { saveIssue } from '#domain/issues/save-issue';
import { atOnce } from '#domain/model/steps';
import { Engine } from '#engine/engine';
import { CallSecrets } from '#engine/hashing';
import { openStore } from '#store/open-store';
import { openViewDatabase } from '#views/open-views';
import { SqlSnapshots } from '#views/snapshots';
import { seededRandom } from '../support/seeded-random.js';
import { millisecondsOf } from './measure.js';

const [file, open, closed] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
const store = await openStore(`sqlite:${file}`);
const { db } = await openViewDatabase(`sqlite:${file}.views`);
const engine = new Engine(store, Date.now, new SqlSnapshots(db));
await engine.load();
const { loop } = await engine.queue('ACME');
const caller = { member: 'owner', role: 'owner', keyId: 'key', kind: 'person', session: 'key:bench', agent: {} };
const context = { project: loop.state, caller, roster: engine.directory.state, tokens: new CallSecrets('bench', '') };

// Titles of six words out of 5,000, some far more common than others.
const random = seededRandom(1);
const words = Array.from({ length: 5000 }, () =>
  Array.from({ length: 6 }, () => String.fromCharCode(97 + random() * 26)).join(''),
);
const title = () => Array.from({ length: 6 }, () => words[Math.floor(random() ** 2 * words.length)]).join(' ');
const fileIssue = (fields) => atOnce(saveIssue(context, { title: title(), ...fields })).issue.summary.identifier;

function finishIssue(index) {
  const blockedBy = index % 4 === 0 ? [] : [`ACME-${loop.state.issueCount}`];
  const identifier = fileIssue({ body: 'Done long ago.', blockedBy });
  atOnce(claimIssue(context, { identifier }));
  if (index % 4 === 0) atOnce(saveIssue(context, { identifier, note: 'Started.' }));
  atOnce(saveIssue(context, { identifier, status: 'done', note: 'Finished.' }));
}

async function repeat(count, decide) {
  for (let start = 0; start < count; start += 1000) {
    const indexes = Array.from({ length: Math.min(1000, count - start) }, (_, offset) => start + offset);
    await loop.submit({ decide: () => indexes.forEach(decide) });
    if (start % 20_000 === 0) await engine.snapshots.archive(loop);
  }
}

async function memoryInUse() {
  // Buffers are freed some time after the collection that finds them unused.
  for (let pass = 0; pass < 3; pass++) await sleep(50).then(globalThis.gc);
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

const before = await memoryInUse();
await repeat(closed, finishIssue);
await repeat(open, () => fileIssue({ body: randomBytes(1024).toString('hex') }));
await engine.snapshots.archive(loop);
const bytesPerIssue = ((await memoryInUse()) - before) / (closed || open);

const stalls = monitorEventLoopDelay({ resolution: 1 });
stalls.enable();
await sleep(10);
const snapshotMs = await millisecondsOf(() => engine.snapshots.save(loop));
await sleep(10);
console.log(
  JSON.stringify({ events: loop.head.position, bytesPerIssue, snapshotMs, longestStallMs: stalls.max / 1e6 }),
);
await engine.stop();
await db.destroy();
await store.close();
