import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, freemem, totalmem } from 'node:os';
import { join } from 'node:path';
import { readRecord, writeRecord } from '#workspace/files';
import { isRunning, type ProcessRef, processRef } from '#workspace/worktrees/processes';
import { withLock } from './lock.js';

/** Shared by all runners on a machine. */
export interface Budget {
  jobs: number;
  /** No job starts while less than this is free. */
  freeMemoryMb: number;
}

export const defaultBudget: Budget = { jobs: Math.max(4, availableParallelism()), freeMemoryMb: 512 };

/** One job's share of the budget. It is written before the claim, so it is also what a later runner resumes from. */
export interface Slot {
  /** The job's agent session. */
  session: string;
  /** Which repository, server and project it is for. */
  site: string;
  runner: ProcessRef;
  identifier?: string;
  claimToken?: string;
  /** The leader of the process group that it last started. */
  command?: ProcessRef;
}

export class Admission {
  private readonly slotFolder: string;

  /** `budget` is asked each time, so that a change reaches runners that are already going. */
  constructor(
    private readonly folder: string,
    private readonly site: string,
    private readonly budget: () => Budget,
  ) {
    this.slotFolder = join(folder, 'slots');
    mkdirSync(this.slotFolder, { recursive: true, mode: 0o700 });
  }

  /** A dead runner's slot at this site that `wanted` accepts, or else a new one, or else why there is no room. */
  admit(wanted: (orphan: Slot) => boolean): Promise<{ slot: Slot; isOrphan: boolean } | { full: string }> {
    return withLock(join(this.folder, 'lock'), () => {
      const { jobs, freeMemoryMb } = this.budget();
      const slots = this.slots();
      const free = availableMemoryMb();
      const live = slots.filter(({ runner }) => isRunning(runner));
      if (live.length >= jobs) return { full: `this machine's budget of ${jobs} jobs is in use (--machine-jobs)` };
      if (free < freeMemoryMb) return { full: `less than ${freeMemoryMb} MB of memory is free (--min-free-memory)` };
      const orphan = slots.find((slot) => slot.site === this.site && !live.includes(slot) && wanted(slot));
      const slot = { session: `run-${randomUUID().slice(0, 13)}`, site: this.site, ...orphan, runner: processRef() };
      this.save(slot);
      return { slot, isOrphan: orphan !== undefined };
    });
  }

  hasOrphans(): boolean {
    return this.slots().some(({ site, runner }) => site === this.site && !isRunning(runner));
  }

  save(slot: Slot): void {
    writeRecord(this.pathOf(slot), slot);
  }

  free(slot: Slot): void {
    rmSync(this.pathOf(slot), { force: true });
  }

  private pathOf({ session }: Slot): string {
    return join(this.slotFolder, `${session}.json`);
  }

  private slots(): Slot[] {
    const files = readdirSync(this.slotFolder).filter((file) => file.endsWith('.json'));
    return files.flatMap((file) => readRecord<Slot>(join(this.slotFolder, file)) ?? []);
  }
}

function availableMemoryMb(): number {
  // On macOS, Node counts as used the caches that the system would give up.
  const level = process.platform === 'darwin' && spawnSync('sysctl', ['-n', 'kern.memorystatus_level']).stdout;
  const percent = level ? Number(level.toString()) : 0;
  return (percent > 0 ? (totalmem() * percent) / 100 : freemem()) / 2 ** 20;
}
