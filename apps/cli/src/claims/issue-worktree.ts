import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '#contract/refusal';
import { clientNamed } from '#workspace/clients/table';
import { checkClient } from '#workspace/clients/wiring';
import { findBase } from '#workspace/repository/base';
import { type Repository, requireRepository } from '#workspace/repository/repository';
import { issueOfFolder } from '#workspace/worktrees/list';
import { type OpenedWorktree, type OpenRequest, openWorktree } from '#workspace/worktrees/open';
import { installedLaunch } from '../bind/launch.js';
import { bindingTo } from '../connection.js';
import { currentFolder, sharedGitFolder } from '../home/bindings.js';
import { printNotice, safeText } from '../terminal/output.js';
import { storedClaims } from './held-claim.js';
import type { Site } from './site.js';

/** Refuses, before anything is claimed, a place where no worktree could be made. */
export async function requireWorktreeBase(site: Site, base: string | undefined): Promise<Repository> {
  const repository = site.repository ?? (await requireRepository(currentFolder()));
  // A named base may only arrive with the fetch.
  if (base === undefined) await findBase(repository);
  return repository;
}

/** Opens the worktree with the user's setup command, whose output goes to standard error and which Ctrl-C ends. */
export async function openIssueWorktree(site: Site, request: OpenRequest): Promise<OpenedWorktree> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  const onOutput = (text: string): void => void process.stderr.write(safeText(text));
  const setup = site.setup ? { command: site.setup, onOutput, signal: interrupted.signal } : undefined;
  const slow = setTimeout(() => printNotice(`Preparing the worktree of ${request.identifier}...`), 1500);
  process.on('SIGINT', interrupt);
  try {
    const opened = await openWorktree(site.repository!, { setup, mayBorrow: true, ...request });
    if (interrupted.signal.aborted) throw new Refusal('CONFLICT', `Interrupted. ${opened.path} stays as it is.`);
    return { ...opened, warnings: [...opened.warnings, ...wiringWarnings(site, opened.path)] };
  } finally {
    clearTimeout(slow);
    process.off('SIGINT', interrupt);
  }
}

function wiringWarnings({ server, repository }: Site, path: string): string[] {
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
export async function issueInHand(site: Site, named: string | undefined): Promise<string> {
  const identifier = named ?? (await issueOfFolder(currentFolder(), site.project));
  if (identifier !== undefined) return identifier.trim().toUpperCase();
  const { session } = site.client.options;
  const held = storedClaims(site.server)
    .filter((claim) => claim.identifier.startsWith(`${site.project}-`) && !claim.proxy)
    .filter((claim) => claim.repository === sharedGitFolder(currentFolder()));
  const own = held.filter((claim) => claim.session === session);
  const candidates = (own.length > 0 ? own : held).map((claim) => claim.identifier);
  if (candidates.length === 1) return candidates[0]!;
  const choice = candidates.length > 0 ? `one of ${candidates.join(', ')}` : `one, such as ${site.project}-1`;
  throw new Refusal('INVALID', `This folder is no issue's worktree. Change to one, or name ${choice}.`);
}
