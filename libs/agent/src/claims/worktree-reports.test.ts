import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Refusal } from '#contract/refusal';
import { noteHandover } from '#workspace/worktrees/inspect';
import { lastReports, possiblyMerged } from '#workspace/worktrees/last-reports';
import { commit, git, issue, localRepository, open, scratchFolder } from '../../../workspace/src/testing/sandbox.js';
import { Notices } from '../proxy/notices.js';
import { Upkeep } from '../proxy/upkeep.js';
import { reportWorktrees } from './worktree-reports.js';

process.env.DIBS_HOME = scratchFolder();

/** ACME-1 is done, and its handover has been reported. */
async function handedOver() {
  const repository = await localRepository();
  const { path } = await open(repository, 1);
  await noteHandover(repository, 'ACME-1', commit(path, { 'b.txt': 'b\n' }));
  const gateway = { isAway: false };
  const call = async (name) => {
    if (name === 'get_issue') return { issue: { status: 'done' } };
    if (gateway.isAway) throw new Refusal('UNAVAILABLE', 'Away.');
    return {};
  };
  const context = { client: { call }, server: 'local', project: 'ACME', repository, isWatched: true };
  await reportWorktrees(context);
  return { context, repository, path, gateway, merge: () => git(repository.root, 'merge', issue(1).branch) };
}

test('a merge is looked for until the server has been told of it', async () => {
  const { context, repository, gateway, merge } = await handedOver();
  expect(await possiblyMerged(repository, 'ACME')).toEqual([]);
  merge();
  gateway.isAway = true;
  await expect(reportWorktrees(context)).rejects.toThrow('Away.');
  expect(await possiblyMerged(repository, 'ACME')).toEqual(['ACME-1']);
  gateway.isAway = false;
  await reportWorktrees(context, ['acme-1']);
  expect(await possiblyMerged(repository, 'ACME')).toEqual([]);
});

test('a handover that is newer than the last report is looked at', async () => {
  const { repository, path } = await handedOver();
  await noteHandover(repository, 'ACME-1', commit(path, { 'c.txt': 'c\n' }));
  expect(await possiblyMerged(repository, 'ACME')).toEqual(['ACME-1']);
});

test('the watcher removes merged work only after a report that follows the closing', async () => {
  const { context, repository, path, gateway, merge } = await handedOver();
  merge();
  await reportWorktrees(context);
  const upkeep = new Upkeep({}, { of: () => undefined }, new Notices());
  gateway.isAway = true;
  await upkeep.seeTo(context, lastReports(repository, 'ACME'));
  expect(existsSync(path)).toBe(true);
  gateway.isAway = false;
  await upkeep.seeTo(context, lastReports(repository, 'ACME'));
  expect(existsSync(path)).toBe(false);
});
