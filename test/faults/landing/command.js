import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scripts } from './world.js';

/** Only a guard against hangs. */
const limitMs = 240_000;

/** Gives the command a process group of its own, and tells the scripts its id. */
const wrapper = ['setsid', 'sh', '-c', 'export FAULT_PID=$$; exec "$@"', 'sh'];

/**
 * Runs `dibs` once with the planned faults. `notes` is a folder for this command alone, and `teammate` is
 * `{ at, push }`. Resolves to `{ code, stdout, stderr, struck, hung }`, where `struck` says where a kill fell.
 */
export async function runCommand(machine, world, { args, cwd, notes, kill, remote = [], teammate }) {
  mkdirSync(notes, { recursive: true });
  const env = {
    ...world.env,
    PATH: `${join(scripts, 'path')}:${world.env.PATH}`,
    DIBS_SESSION: 'person',
    FAULT_NOTES: notes,
    FAULT_REMOTE: remote.join(' '),
    FAULT_TEAMMATE: teammate?.at ?? 'never',
    ...(kill && killVariables(kill)),
  };
  const { child, exited } = machine.spawn(args, { cwd, env, wrapper });
  child.stdin.end();
  const strike = (where, isGroup) => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    writeFileSync(join(notes, 'struck'), where);
    process.kill(isGroup ? -child.pid : child.pid, 'SIGKILL');
  };

  let hung = false;
  let failure;
  const timer = setTimeout(() => {
    hung = true;
    strike('', true);
  }, limitMs);
  const watchers = [
    watch(notes, (_, name) => {
      if (name !== 'push-now' || existsSync(join(notes, 'pushed'))) return;
      try {
        teammate.push();
      } catch (error) {
        failure = error;
      }
      writeFileSync(join(notes, 'pushed'), '');
    }),
  ];
  if (kill?.at === 'a removal') watchers.push(watchRemovals(world, (where) => strike(where, kill.isGroup)));
  const { signal, ...result } = await exited;
  clearTimeout(timer);
  for (const watcher of watchers) watcher.close();
  if (failure) throw failure;
  const struck = signal === 'SIGKILL' && !hung ? readFileSync(join(notes, 'struck'), 'utf8').trim() : undefined;
  return { ...result, struck, hung };
}

function killVariables({ at, nth, when, depth, isGroup, lingers }) {
  return {
    FAULT_AT: at,
    FAULT_NTH: String(nth),
    FAULT_WHEN: when,
    FAULT_DEPTH: String(depth),
    FAULT_SIGN: isGroup ? '-' : '',
    FAULT_LINGER: lingers ? '2' : '0.05',
  };
}

/** Calls `notice` when a worktree begins to lose files that nobody edits, whether to git or to the product itself. */
function watchRemovals(world, notice) {
  const watched = new Map();
  const watchNewWorktrees = () => {
    for (const { act, path } of world.journal()) {
      if (act !== 'setup' || watched.has(path)) continue;
      try {
        watched.set(path, watchRemoval(path, notice));
      } catch (error) {
        if (error.code !== 'ENOENT') throw error;
      }
    }
  };
  watchNewWorktrees();
  const journal = watch(world.path('journal'), watchNewWorktrees);
  return { close: () => [journal, ...watched.values()].forEach((watcher) => watcher.close()) };
}

function watchRemoval(worktree, notice) {
  const sources = join(worktree, 'src');
  // A descriptor follows a folder that is renamed before it is deleted.
  const folder = openSync(worktree);
  const watcher = watch(sources, (_, name) => {
    if (/^[az]\d\d/.test(name) && !existsSync(join(sources, name)))
      notice(fstatSync(folder).nlink > 0 ? 'inside a removal' : 'after a removal');
  });
  return { close: () => watcher.once('close', () => closeSync(folder)).close() };
}
