/** One element of `report_worktrees`' argument, ready to send. */
export interface WorktreeReport {
  identifier: string;
  /** Uncommitted or new files, or an unfinished rebase or merge. */
  dirty: boolean;
  /** The newest of the issue's own commits that the base lacks. */
  lastCommitAt?: string;
  /** The newest uncommitted change. */
  lastChangeAt?: string;
  changedFiles: string[];
  /** Nothing here is missing from the base. Also true before any work is done. */
  merged: boolean;
  /** The commit that was handed over, or else the tip. The server takes `merged` as a fact about this one only. */
  commit?: string;
}
