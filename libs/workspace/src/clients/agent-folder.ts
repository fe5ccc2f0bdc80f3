import { mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { confinedPath, entryAt, replaceFile } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { editExcludes } from './exclude.js';
import { agentWorktreesFolder } from './table.js';

// A coding agent may edit, test and commit only below the folder in which it was started, so its worktrees go there.

const ownIgnoreFile = '.gitignore';
const keepFile = 'DIBS-WORKTREES.txt';
const keepText = `This folder holds Dibs's worktrees, in ${agentWorktreesFolder}, which git ignores.
Removing it deletes their uncommitted work. Once they are gone, this note can go too.
`;

/** Where an issue's worktree goes for an agent that was started in `start`. */
export function agentWorktreePath(start: string, identifier: string): string {
  return join(confinedPath(start, agentWorktreesFolder), identifier.toLowerCase());
}

/** Makes the folder for an agent's worktrees, unseen by git. */
export function prepareAgentFolder(repository: Repository, start: string): void {
  const folder = confinedPath(start, agentWorktreesFolder);
  // Both are needed: a negation in the repository's .gitignore outranks the first, and git clean deletes the second.
  editExcludes(repository, 'dibs mcp', () => [`**/${agentWorktreesFolder}/`]);
  mkdirSync(folder, { recursive: true });
  if (!entryAt(join(folder, ownIgnoreFile))) replaceFile(join(folder, ownIgnoreFile), '/*\n');
  // A client deletes its own worktree without asking if git shows no change there.
  if (isClientWorktree(repository.root)) replaceFile(join(repository.root, keepFile), keepText);
}

/** Removes that folder if no worktree is left in it. Returns whether it is gone. */
export function clearAgentFolder({ root }: Repository, start: string): boolean {
  const folder = confinedPath(start, agentWorktreesFolder);
  if (!entryAt(folder)) return true;
  if (readdirSync(folder).some((name) => name !== ownIgnoreFile)) return false;
  rmSync(join(folder, ownIgnoreFile), { force: true });
  rmdirSync(folder);
  if (readdirSync(dirname(folder)).length === 0) rmdirSync(dirname(folder));
  if (isClientWorktree(root)) rmSync(join(root, keepFile), { force: true });
  return true;
}

/** Once no agent's worktree is left anywhere. */
export function stopIgnoringAgentFolders(repository: Repository): void {
  editExcludes(repository, 'dibs mcp', () => []);
}

/** Such as `.claude/worktrees/NAME`, which `claude --worktree` makes. */
function isClientWorktree(root: string): boolean {
  return /[\\/]\.(claude|codex|cursor|gemini)[\\/]worktrees[\\/]/.test(root) && !/[\\/]\.dibs[\\/]/.test(root);
}
