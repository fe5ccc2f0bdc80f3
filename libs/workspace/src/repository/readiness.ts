import { Refusal } from '#contract/refusal';
import { asCommitter } from '../worktrees/commit.js';
import { remedyForFilter } from '../worktrees/filters.js';
import { type Base, fetchRemote, findBase } from './base.js';
import { askGit, tryGit } from './git.js';
import { baseSource, pushRemote } from './remotes.js';
import type { Repository } from './repository.js';

/** Refuses a repository in which no work could be committed, before any is begun. Resolves to warnings. */
export async function checkReadiness(repository: Repository): Promise<string[]> {
  const offline = await fetchRemote(repository);
  const base = await findBase(repository);
  await requireSigning(repository, base);
  const warnings = offline ? [offline] : [];
  const { remote } = await baseSource(repository);
  if (remote && !base.remote && !offline)
    warnings.push(`${remote} has no branch ${base.name}, so the base is your local one, and no landing is pushed.`);

  const search = ['cat-file', 'blob', `${base.commit}:.gitattributes`];
  const attributes = (await tryGit(repository.mainCheckout, search, { networkTimeoutMs: 10_000 })).stdout;
  for (const filter of new Set(attributes.match(/(?<=^[^#\n]*\sfilter=)\S+/gm))) {
    const remedy = await remedyForFilter(repository.mainCheckout, filter);
    if (remedy) warnings.push(`${remedy}, or work on the files with filter=${filter} will be held.`);
  }
  return warnings;
}

async function requireSigning({ mainCheckout }: Repository, base: Base): Promise<void> {
  if ((await askGit(mainCheckout, ['config', '--bool', 'commit.gpgSign'])) !== 'true') return;
  const trial = ['commit-tree', '-S', '-m', 'A trial signature', `${base.commit}^{tree}`];
  const { ok, stderr } = await tryGit(mainCheckout, [...(await asCommitter(mainCheckout)), ...trial]);
  if (ok) return;
  const next = 'Unlock or mend the signing key, or turn commit.gpgSign off';
  throw new Refusal('INVALID', `commit.gpgSign is on, but git cannot sign a commit. ${next}. Git said: ${stderr}`);
}

/** A push to someone else's branch, as in a fork's clone, or to one remote among equals must be asked for by name. */
export async function requireLandingAllowed(repository: Repository, base: Base): Promise<void> {
  if (!base.remote) return;
  const { chosen, isGuess } = await baseSource(repository);
  if (isGuess) {
    const cause = `No remote is called origin, and ${base.branch} tracks none, so Dibs cannot tell where to land`;
    throw new Refusal('INVALID', `${cause}. Name the remote, as in --base ${base.name}.`);
  }
  const own = await pushRemote(repository);
  if (base.remote === own || chosen) return;
  const next = `To land there, say --base ${base.name}. For a pull request, use dibs run --pr`;
  throw new Refusal('INVALID', `The base is ${base.name}, but your branches are pushed to ${own}. ${next}.`);
}
