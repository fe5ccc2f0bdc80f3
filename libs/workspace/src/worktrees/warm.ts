import { statSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, readRecord, rethrowBugs, writeRecord } from '../files.js';
import { git, withoutHooks } from '../repository/git.js';
import type { Repository } from '../repository/repository.js';
import { copyIncludedFiles } from './include.js';
import { homeCheckout } from './list.js';
import { isScratchInUse, type Scratch, type ScratchSlot, withScratchSlot } from './scratch.js';
import { isSetupCurrent, removeLeftovers, type SetupTrace, traceSetup } from './setup-trace.js';

interface SetupRecord extends SetupTrace {
  /** The command, and the state of the user's included files. */
  recipe: string;
}

/** A scratch worktree that keeps what its setup made from one commit to the next, and nothing else. */
export class WarmWorktree {
  private constructor(
    private readonly slot: ScratchSlot,
    public scratch: Scratch,
    /** Absent while the worktree is new. */
    private setup?: SetupRecord,
  ) {}

  /** Checks `commit` out, in the worktree that an earlier user left if that is fit for it. */
  static async open(slot: ScratchSlot, commit: string): Promise<WarmWorktree> {
    const earlier = await slot.find();
    const setup = earlier && readRecord<SetupRecord>(recordIn(earlier));
    if (earlier && setup && (await restore(earlier, setup, commit))) return new WarmWorktree(slot, earlier, setup);
    return new WarmWorktree(slot, await slot.make(commit));
  }

  get path(): string {
    return this.scratch.path;
  }

  get isWarm(): boolean {
    return this.setup !== undefined;
  }

  /** Starts again with nothing but `commit`. */
  async renew(commit: string): Promise<void> {
    this.scratch = await this.slot.make(commit);
    this.setup = undefined;
  }

  /** Takes back a merge that git did not finish. */
  async undoMerge(commit: string): Promise<void> {
    if (entryAt(join(this.path, '.gitmodules'))) return this.renew(commit);
    await git(this.path, [...withoutHooks, 'reset', '--quiet', '--hard', '--no-recurse-submodules', commit]);
  }

  /**
   * Calls `run`, in a new worktree, unless the last setup holds for what is checked out. `run` resolves to whether it
   * succeeded. Call this once after each `open` or `renew`.
   */
  async setUp(command: string | undefined, run: () => Promise<boolean>): Promise<void> {
    if (this.setup) {
      const isSameRecipe = this.setup.recipe === (await this.recipeOf(command));
      if (isSameRecipe && (await isSetupCurrent(this.path, this.setup))) return;
      await this.renew((await git(this.path, ['rev-parse', 'HEAD'])).trim());
    }
    const recipe = await this.recipeOf(command);
    const trace = await traceSetup(this.path, run);
    // A submodule has a checkout of its own, which tests can leave in any state.
    if (!trace || entryAt(join(this.path, '.gitmodules'))) return;
    this.setup = { ...trace, recipe };
    writeRecord(recordIn(this.scratch), this.setup);
  }

  private async recipeOf(command: string | undefined): Promise<string> {
    const { repository } = this.slot;
    const home = await homeCheckout(repository);
    const { copied } = await copyIncludedFiles(repository, this.path);
    const changedAt = (file: string): number | undefined =>
      statSync(join(home, file), { throwIfNoEntry: false })?.mtimeMs;
    return JSON.stringify([command, copied.map((file) => [file, changedAt(file)])]);
  }
}

/**
 * Runs `use` in the worktree that landers keep, at `commit`. A suspended lander loses its lease but keeps that
 * worktree, so its successor gets a spare one.
 */
export function inWarmWorktree<T>(
  repository: Repository,
  { commit, signal }: { commit: string; signal?: AbortSignal },
  use: (worktree: WarmWorktree) => Promise<T>,
): Promise<T> {
  const name = isScratchInUse(repository, 'dibs-landing') ? 'dibs-spare' : 'dibs-landing';
  return withScratchSlot(repository, { name, signal }, async (slot) => use(await WarmWorktree.open(slot, commit)));
}

/** Deletes the worktrees that landers keep, but for one that is in use. Resolves to their paths. */
export async function discardWarmWorktrees(repository: Repository): Promise<string[]> {
  const paths: string[] = [];
  for (const name of ['dibs-landing', 'dibs-spare'] as const) {
    await withScratchSlot(repository, { name, maxWaitMs: 0 }, async (slot) => {
      const scratch = await slot.find();
      await slot.discard();
      if (scratch) paths.push(scratch.path);
    }).catch((error: unknown) => rethrowBugs(error));
  }
  return paths;
}

function recordIn({ gitDir }: Scratch): string {
  return join(gitDir, 'dibs', 'setup.json');
}

/** Resolves to whether it could. A kill or a test may have left anything here. */
async function restore({ path }: Scratch, setup: SetupTrace, commit: string): Promise<boolean> {
  try {
    await git(path, [...withoutHooks, 'checkout', '--quiet', '--force', '--detach', '--no-recurse-submodules', commit]);
    await removeLeftovers(path, setup);
    return true;
  } catch (error) {
    rethrowBugs(error);
    return false;
  }
}
