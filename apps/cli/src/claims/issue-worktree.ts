import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RepositoryContext } from '#agent/claims/context';
import { storedClaims } from '#agent/claims/held-claim';
import { bindingTo } from '#agent/connection';
import { alignWorktree } from '#agent/delivery/align-worktree';
import { currentFolder, sharedGitFolder } from '#agent/home/bindings';
import { Refusal } from '#contract/refusal';
import { clientNamed } from '#workspace/clients/table';
import { checkClient } from '#workspace/clients/wiring';
import { findBase } from '#workspace/repository/base';
import { type Repository, requireRepository } from '#workspace/repository/repository';
import { issueOfFolder } from '#workspace/worktrees/issue-names';
import { type OpenedWorktree, type OpenRequest, openWorktree } from '#workspace/worktrees/open';
import { installedLaunch } from '../bind/launch.js';
import { printNotice, safeText } from '../terminal/output.js';

/** Refuses, before anything is claimed, a place where no worktree could be made. */
export async function requireWorktreeBase(context: RepositoryContext, base: string | undefined): Promise<Repository> {
  const repository = context.repository ?? (await requireRepository(currentFolder()));
  // A named base may only arrive with the fetch.
  if (base === undefined) await findBase(repository);
  return repository;
}

/** Opens the worktree with the user's setup command, whose output goes to standard error and which Ctrl-C ends. */
export async function openIssueWorktree(context: RepositoryContext, request: OpenRequest): Promise<OpenedWorktree> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  const onOutput = (text: string): void => void process.stderr.write(safeText(text));
  const setup = context.setup ? { command: context.setup, onOutput, signal: interrupted.signal } : undefined;
  const slow = setTimeout(() => printNotice(`Preparing the worktree of ${request.identifier}...`), 1500);
  process.on('SIGINT', interrupt);
  try {
    const opened = await openWorktree(context.repository!, { setup, mayBorrow: true, ...request });
    if (interrupted.signal.aborted) throw new Refusal('CONFLICT', `Interrupted. ${opened.path} stays as it is.`);
    const aligned = opened.source === 'base' ? [] : await alignWorktree(context, request.identifier);
    return { ...opened, warnings: [...opened.warnings, ...aligned, ...wiringWarnings(context, opened.path)] };
  } finally {
    clearTimeout(slow);
    process.off('SIGINT', interrupt);
  }
}

function wiringWarnings({ server, repository }: RepositoryContext, path: string): string[] {
  const { mainCheckout } = repository!;
  const isMissing = (root: string, name: string): boolean =>
    checkClient(root, name, installedLaunch()).state === 'missing';
  return (bindingTo(server, mainCheckout)?.clients ?? [])
    .filter((name) => isMissing(path, name) && !isMissing(mainCheckout, name))
    .map(clientNamed)
    .map(({ title, files }) => {
      const file = files.find((one) => existsSync(join(mainCheckout, one)));
      return `${title} will not find Dibs when started in this worktree. Commit ${file} to the default branch.`;
    });
}

/** The issue that a command is about: the named one, the worktree's, or the only one that this repository's terminals hold. */
export async function issueInHand(context: RepositoryContext, named: string | undefined): Promise<string> {
  const identifier = named ?? (await issueOfFolder(currentFolder(), context.project));
  if (identifier !== undefined) return identifier.trim().toUpperCase();
  const { session } = context.client.options;
  const held = storedClaims(context.server)
    .filter((claim) => claim.identifier.startsWith(`${context.project}-`) && !claim.proxy)
    .filter((claim) => claim.repository === sharedGitFolder(currentFolder()));
  const own = held.filter((claim) => claim.session === session);
  const candidates = (own.length > 0 ? own : held).map((claim) => claim.identifier);
  if (candidates.length === 1) return candidates[0]!;
  const choice = candidates.length > 0 ? `one of ${candidates.join(', ')}` : `one, such as ${context.project}-1`;
  throw new Refusal('INVALID', `This folder is no issue's worktree. Change to one, or name ${choice}.`);
}
