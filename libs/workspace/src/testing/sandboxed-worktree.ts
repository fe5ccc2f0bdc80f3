import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { readRecord, writeRecord } from '../files.js';
import { entryFile, lastingFolder } from '../sandbox/folders.js';
import { enterSandbox } from '../sandbox/sandbox.js';
import { commitWork } from '../worktrees/commit.js';
import { open } from './sandbox.js';

const noSettings = { secret: [], hidden: [], readable: [], writable: [], variables: [], clients: [] };

/** An issue's worktree, with a way to run scripts in its sandbox. */
export async function worktreeOf(repository) {
  const { path, branch, gitDir } = await open(repository, 1);
  /** Runs a script, and leaves its sandbox to the caller. */
  const start = async (script, { policy, ...more } = {}) => {
    const request = { repository, path, command: `set -e\n${script}`, env: process.env, keepsCommits: true };
    const { command, env, leave } = await enterSandbox({ ...request, policy: { ...noSettings, ...policy }, ...more });
    const { status, stdout, stderr } = spawnSync('/bin/sh', ['-c', command], { env, encoding: 'utf8' });
    expect({ status, stderr: status ? stderr : '' }).toEqual({ status: 0, stderr: '' });
    return { stdout, leave };
  };
  const run = async (script, more) => {
    const { stdout, leave } = await start(script, more);
    return { stdout, notices: await leave() };
  };
  /** Runs a script as a runner that is then killed. */
  const abandon = async (script) => {
    await start(script);
    const file = entryFile(join(lastingFolder(gitDir), 'work'));
    writeRecord(file, { ...readRecord(file), owner: { pid: process.pid, started: 'earlier' } });
  };
  return { path, branch, gitDir, start, run, abandon, save: () => commitWork(path, branch, 'Save') };
}
