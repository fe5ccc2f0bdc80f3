import { join } from 'node:path';
import { readIfPresent, replaceFile } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { editBlock } from './line-block.js';

/** Edits one block of the paths that this clone alone ignores. */
export function editExcludes({ commonDir }: Repository, author: string, edit: (patterns: string[]) => string[]): void {
  const path = join(commonDir, 'info', 'exclude');
  const before = readIfPresent(path, 'latin1') ?? '';
  const after = editBlock(before, author, edit);
  if (after !== before) replaceFile(path, Buffer.from(after, 'latin1'));
}

/** A worktree can then have a copy of these files and still be clean. */
export function keepOutOfGit(repository: Repository, files: string[]): void {
  editExcludes(repository, 'dibs bind', (patterns) => [...new Set([...patterns, ...files.map((file) => `/${file}`)])]);
}

export function letIntoGit(repository: Repository): void {
  editExcludes(repository, 'dibs bind', () => []);
}
