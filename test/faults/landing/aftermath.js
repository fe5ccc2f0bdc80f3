// What a kill leaves behind: processes and git's lock files.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const patienceMs = 60_000;

/** The processes that descend from this world's commands, known by a variable that they inherit. */
function processesOf(world) {
  return readdirSync('/proc').flatMap((name) => {
    try {
      const isOurs =
        /^\d+$/.test(name) && readFileSync(`/proc/${name}/environ`).includes(`FAULT_WORLD=${world.folder}\0`);
      return isOurs ? [{ pid: Number(name), command: readFileSync(`/proc/${name}/cmdline`, 'utf8') }] : [];
    } catch {
      // It has just ended, or is another user's.
      return [];
    }
  });
}

/** Returns the command lines of those that it ended. */
export function endProcesses(world) {
  return processesOf(world).flatMap(({ pid, command }) => {
    try {
      process.kill(pid, 'SIGKILL');
      return [command.replaceAll('\0', ' ').trim()];
    } catch {
      return [];
    }
  });
}

/** Resolves to the command lines of those that did not end by themselves. */
export async function awaitProcesses(world) {
  const deadline = Date.now() + patienceMs;
  while (Date.now() < deadline) {
    if (processesOf(world).length === 0) return [];
    await sleep(50);
  }
  return endProcesses(world);
}

/**
 * Does what git tells a person to do after a crash. Dibs cannot know whose a lock on a shared file is, so those always
 * go. A lock inside one of its own worktrees is its own to deal with, and goes only with `inWorktreesToo`.
 */
export function removeLocks(world, inWorktreesToo) {
  const query = ['rev-parse', '--path-format=absolute', '--git-common-dir', '--git-dir'];
  const [shared, usersOwn] = world.git(world.checkout, ...query).split('\n');
  const locks = world.run(shared, ['find', shared, '-name', '*.lock', '-type', 'f']).split('\n').filter(Boolean);
  const isInWorktree = (path) => path.startsWith(`${shared}/worktrees/`) && !path.startsWith(`${usersOwn}/index`);
  const removed = locks.filter((path) => inWorktreesToo || !isInWorktree(path));
  for (const path of removed) rmSync(path);
  return removed.map((path) => path.slice(shared.length + 1));
}
