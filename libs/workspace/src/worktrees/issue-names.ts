import { basename, dirname, join } from 'node:path';
import { Refusal, quoted } from '#contract/refusal';
import { parseIdentifier } from '#contract/vocabulary';
import { readIfPresent } from '../files.js';
import { askGit } from '../repository/git.js';
import { findRepository, type Repository } from '../repository/repository.js';
import { linkedGitDir } from './link.js';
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
  return repository && issueOfCheckout(repository, prefix);
}

/** The same for the checkout from which `repository` was found. */
export async function issueOfCheckout(repository: Repository, prefix: string): Promise<string | undefined> {
  const { root, mainCheckout, commonDir } = repository;
  const gitDir = root === mainCheckout ? commonDir : linkedGitDir(root, commonDir);
  if (!gitDir) return undefined;
  const head = /^ref: refs\/heads\/(.*)/.exec(readIfPresent(join(gitDir, 'HEAD')) ?? '')?.[1];
  // Where git keeps its refs in tables, the file names no branch.
  const branch = head === '.invalid' ? await askGit(root, ['branch', '--show-current']) : head;
  const names = [readWorktreeRecord(gitDir)?.identifier, branch];
  const identifier = names.map((name) => issueOfBranch(name ?? '', prefix)).find(Boolean);
  return identifier ?? issueOfSiblingPath(repository, root, prefix);
}
