import { tryGit } from '../repository/git.js';
import type { Repository } from '../repository/repository.js';
import { listWorktrees } from './list.js';
import { describeOccupants, withWorktreeLock } from './marks.js';
import { occupantsOf } from './occupancy.js';
import { processesIn } from './processes.js';
import { readWorktreeRecord, writeWorktreeRecord } from './record.js';
import { entryAt, isInside } from '../files.js';

/** Moves a worktree that Dibs made and nobody is in, with all that it holds. Resolves to why it stayed, if it did. */
export function moveWorktree(repository: Repository, from: string, to: string): Promise<string | undefined> {
  return withWorktreeLock(repository, async () => {
    const all = await listWorktrees(repository);
    const worktree = all.find(({ path }) => path === from);
    const record = readWorktreeRecord(worktree?.gitDir);
    if (!worktree?.gitDir || !record) return 'Dibs did not make it';
    const inside = [...occupantsOf(worktree), ...processesIn(from).map(({ pid, name }) => ({ pid, label: name }))];
    const others = inside.filter(({ pid }) => pid !== process.pid);
    if (others.length > 0) return `it is in use by ${describeOccupants(others)}`;
    if (all.some(({ path }) => path !== from && isInside(from, path))) return 'it holds another worktree';
    if (entryAt(to)) return `${to} exists`;

    // What the setup installed may hold the old path, as a Python environment does.
    writeWorktreeRecord(worktree.gitDir, { ...record, setupDone: false });
    const { ok, stderr } = await tryGit(repository.mainCheckout, ['worktree', 'move', '--', from, to]);
    if (ok) return undefined;
    writeWorktreeRecord(worktree.gitDir, record);
    return `git would not move it (${stderr})`;
  });
}
