import type { Base } from '../../repository/base.js';
import type { Repository } from '../../repository/repository.js';

/** The commit that is to land for an issue. */
export interface Work {
  repository: Repository;
  identifier: string;
  commit: string;
  base: Base;
  /** The local branch, if it has one. */
  branch?: string;
  /** The worktree, if it is on this machine. */
  worktree?: { path: string; gitDir?: string };
}

/** Why a commit must not go into the base, whatever its tests say. */
export interface Objection {
  reason: 'foreign-work' | 'work-left-behind';
  message: string;
}
