import { basename, dirname, join } from 'node:path';
import { Refusal, quoted } from '#contract/refusal';
import { parseIdentifier } from '#contract/vocabulary';
import { findRepository, type Repository } from '../repository/repository.js';
import { listWorktrees } from './list.js';
import { readWorktreeRecord } from './record.js';

export function requireIdentifier(text: string): { identifier: string; prefix: string } {
  const prefix = parseIdentifier(text)?.prefix;
  if (!prefix) throw new Refusal('INVALID', `${quoted(text)} is no issue identifier. Write one like ACME-27.`);
  return { identifier: text.trim().toUpperCase(), prefix };
}

export function siblingPath({ mainCheckout }: Repository, identifier: string): string {
  const name = basename(mainCheckout).replace(/(.)\.git$/, '$1');
  return join(dirname(mainCheckout), `${name}-${identifier.toLowerCase()}`);
}

/** The issue that a branch's name suggests. That is no evidence of whose work it is. */
export function issueOfBranch(branch: string, prefix: string): string | undefined {
  const [, identifier, found] = /^(?:DIBS\/)?(([A-Z0-9]+)-\d+)(\/|$)/.exec(branch.toUpperCase()) ?? [];
  return found === prefix.toUpperCase() ? identifier : undefined;
}

/** A branch's name comes from the server, and must never lead to the base or to another issue's work. */
export function requireBranchOf(issue: string, branch: string, isWellFormed = true): void {
  const { identifier, prefix } = requireIdentifier(issue);
  if (isWellFormed && issueOfBranch(branch, prefix) === identifier) return;
  const next = 'Use the branch that came with the claim.';
  throw new Refusal('INVALID', `${quoted(branch)} is no branch for ${identifier}. ${next}`);
}

export function issueOfSiblingPath(repository: Repository, path: string, prefix: string): string | undefined {
  const identifier = issueOfBranch(/[a-z0-9]+-\d+$/.exec(path)?.[0] ?? '', prefix);
  return identifier && path === siblingPath(repository, identifier) ? identifier : undefined;
}

/** The issue that a command in `folder` is about, if it names none. Nothing is adopted on these grounds. */
export async function issueOfFolder(folder: string, prefix: string): Promise<string | undefined> {
  const repository = await findRepository(folder);
  const worktree = repository && (await listWorktrees(repository)).find(({ path }) => path === repository.root);
  if (!worktree) return undefined;
  const names = [readWorktreeRecord(worktree.gitDir)?.identifier, worktree.branch];
  const identifier = names.map((name) => issueOfBranch(name ?? '', prefix)).find(Boolean);
  return identifier ?? issueOfSiblingPath(repository, worktree.path, prefix);
}
