import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { processRef } from '#workspace/worktrees/processes';
import { SharedWatch } from './shared-watch.js';

let folder, now;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'dibs-watch-'));
  now = 1_000_000;
  jest.spyOn(Date, 'now').mockImplementation(() => now);
});
afterEach(() => {
  jest.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

/** Another process has just ended a pass. */
function watched(state = {}) {
  const watch = new SharedWatch(folder, ['key']);
  watch.takeTurn();
  watch.note({ watcher: processRef(process.ppid), reportedAtMs: now, reportMs: 1000, ...state });
  return watch;
}

test.each([
  ['is frozen', 18_000],
  ['was last seen before the clock was set back', -3_600_000],
])('a watcher keeps its turn, and is taken over once it %s', (_, laterMs) => {
  const watch = watched();
  now += 16_000;
  expect(watch.takeTurn()).toBe(false);
  expect(watch.waitMs()).toBeLessThan(3001);
  now += laterMs - 16_000;
  expect([watch.takeTurn(), watch.read().watcher]).toEqual([true, processRef()]);
});

test('a watcher that has ended is taken over at once', () => {
  const watch = watched({ watcher: { pid: process.ppid, started: 'earlier' } });
  expect(watch.isReportFresh()).toBe(false);
  expect(watch.takeTurn()).toBe(true);
});

test('a watcher does not stand in for the proxies of another key', () => {
  watched();
  expect(new SharedWatch(folder, ['other key']).takeTurn()).toBe(true);
});

test.each([
  [{ isStill: false }, 15],
  [{ isStill: true, reportMs: 100 }, 15],
  [{ isStill: true, reportMs: 300 }, 30],
  [{ isStill: true, reportMs: 5000 }, 60],
])('after %j the next report is due in %d seconds', (state, seconds) => {
  const watch = watched(state);
  const start = now;
  do now += 15_000;
  while (!watch.isReportDue());
  expect(now - start).toBe(seconds * 1000);
});

test('a pull does not rest on a report that stillness has let grow old, and ends the stillness', () => {
  const watch = watched({ isStill: true });
  now += 15_000;
  expect(watch.isReportFresh()).toBe(true);
  now += 10_000;
  watch.note({ seenAtMs: now });
  expect([watch.isReportFresh(), watch.isReportDue()]).toEqual([false, false]);
  watch.endStillness();
  expect(watch.isReportDue()).toBe(true);
});
