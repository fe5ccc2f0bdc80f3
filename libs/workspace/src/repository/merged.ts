import type { Base } from './base.js';
import { askGit, fields, git, tryGit } from './git.js';
import { resolveRef, type Repository } from './repository.js';
import { wasSquashed } from './squashes.js';

const maxPathspecs = 100;
const maxTrialMerges = 50;

interface Snapshot {
  commit: string;
  tree: string;
}

/**
 * Whether all of a branch's or commit's work is in the base: by merge, fast-forward, rebase or squash.
 * True for a branch with no commit of its own; undefined when `ref` names nothing here. Errs only towards false.
 */
export async function isMerged(repository: Repository, ref: string, base: Base): Promise<boolean | undefined> {
  const commit = await resolveRef(repository, ref);
  return commit === undefined ? undefined : (await compareWithBase(repository, commit, base)).merged;
}

/** Also gives the files that `commit` changed since it left the base. */
export async function compareWithBase(
  repository: Repository,
  commit: string,
  base: Base,
): Promise<{ merged: boolean; files: string[] }> {
  if (commit === base.commit) return { merged: true, files: [] };
  const fork = await askGit(repository.mainCheckout, ['merge-base', commit, base.commit]);
  if (fork === commit) return { merged: true, files: [] };
  if (!fork) return { merged: false, files: [] };
  const files = await filesBetween(repository, fork, commit);
  // Commits that cancel each other out are still work that only this branch has.
  const isCopied = async (): Promise<boolean> => files.length > 0 && wasCopiedInto(repository, commit, base, files);
  const isSquashed = (): Promise<boolean> => wasSquashed(repository, commit, { base: base.commit, since: fork });
  return { merged: fork !== base.commit && ((await isSquashed()) || (await isCopied())), files };
}

/** A rename counts as both its names. */
export async function filesBetween(repository: Repository, from: string, to: string): Promise<string[]> {
  const query = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none', from, to, '--'];
  return fields(await git(repository.mainCheckout, query), '\0');
}

/**
 * A squash or rebase leaves a commit in the base to which merging the branch would add nothing. Patch ids would be
 * cheaper, but they ignore white space and change with the lines around an edit.
 */
async function wasCopiedInto(repository: Repository, commit: string, base: Base, files: string[]): Promise<boolean> {
  const candidates = await landingCandidates(repository, commit, base, files);
  if (candidates.length === 0) return false;
  const input = candidates.map((candidate) => `${candidate.commit} ${commit}\n`).join('');
  // In the git folder no .gitattributes applies, whose merge drivers could drop the branch's side.
  const trial = ['--git-dir=.', '--bare', 'merge-tree', '--stdin', '--name-only', '--no-messages'];
  const { ok, stdout } = await tryGit(repository.commonDir, trial, { input });
  if (ok) {
    const results = stdout.split('\0\0');
    return candidates.some(({ tree }, index) => results[index] === `1\0${tree}`);
  }
  // Before git 2.39 there are no trial merges, and only identical files count.
  for (const candidate of candidates) {
    const differing = new Set(await filesBetween(repository, candidate.commit, commit));
    if (!files.some((file) => differing.has(file))) return true;
  }
  return false;
}

/** The base's commits from the point at which it had changed all of `files`. For most unmerged work there are none. */
async function landingCandidates(
  repository: Repository,
  commit: string,
  base: Base,
  files: string[],
): Promise<Snapshot[]> {
  const sample = files.filter((file) => !file.includes('\uFFFD')).slice(0, maxPathspecs);
  const log = await git(repository.mainCheckout, [
    ...['--literal-pathspecs', '-c', 'log.follow=false', 'log', '--no-show-signature', '--no-color', '--reverse'],
    ...['--first-parent', '--diff-merges=first-parent', '--no-renames', '--full-diff', '--name-only', '-z'],
    ...['--format=/%H %T', `${commit}..${base.commit}`, '--', ...(sample.length === files.length ? sample : [])],
  ]);
  const wanted = new Set(files);
  const untouched = new Set(files);
  const candidates = new Set<Snapshot>();
  let current: Snapshot | undefined;
  let firstOfCommit = false;
  for (const field of fields(log, '\0')) {
    // No path starts with a slash.
    if (field.startsWith('/')) {
      const [id = '', tree = ''] = field.slice(1).split(' ');
      current = { commit: id, tree };
      firstOfCommit = true;
      continue;
    }
    const file = firstOfCommit ? field.replace(/^\n/, '') : field;
    firstOfCommit = false;
    untouched.delete(file);
    if (current && untouched.size === 0 && wanted.has(file)) candidates.add(current);
  }
  const all = [...candidates];
  return all.length <= maxTrialMerges ? all : [...all.slice(0, maxTrialMerges / 2), ...all.slice(-maxTrialMerges / 2)];
}
