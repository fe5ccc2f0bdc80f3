import { join } from 'node:path';

/** It has the caches of the worktree's sandboxes and a folder for each that is open, and goes with the worktree. */
export const lastingFolder = (gitDir: string): string => join(gitDir, 'dibs', 'sandbox');
export const entryFile = (run: string): string => join(run, 'entry.json');
