import { join } from 'node:path';
import { Refusal, quoted } from '#contract/refusal';
import { entryAt, somePaths } from '../files.js';
import { askGit, type EnvironmentChange, git, listGit, tryGit, withoutHooks } from '../repository/git.js';
import { resolveCommit, shortRef } from '../repository/repository.js';
import { shellWords } from '../shell-words.js';
import { hasStepsLeft, hiddenEdits, operationInProgress, uncommittedChanges } from './changes.js';
import { openConflicts } from './conflicts.js';
import { filtersOf, remedyForFilter } from './filters.js';
import { linkedGitDir } from './link.js';
import { isHalfMade } from './half-made.js';
import { readWorktreeRecord } from './record.js';
import { declaredSubmodules, isLagging, listSubmodules, type Submodule, workInSubmodule } from './submodules.js';

/** A worktree that cannot be committed whole. Nothing was committed, and nothing was lost. */
export class Uncommittable extends Refusal {
  constructor(
    readonly obstacle: 'off-branch' | 'conflicts' | 'left-behind',
    message: string,
    readonly paths: string[] = [],
  ) {
    super('CONFLICT', message);
  }
}

/** Git's options for a commit or merge of Dibs's own: no hooks, and an identity if the user has none. */
export async function asCommitter(folder: string): Promise<string[]> {
  const isKnown = (await tryGit(folder, ['var', 'GIT_COMMITTER_IDENT'])).ok;
  return [...withoutHooks, ...(isKnown ? [] : ['-c', 'user.name=Dibs', '-c', 'user.email=dibs@localhost'])];
}

/**
 * Commits all that a linked worktree holds, which also concludes a merge, or else nothing.
 * `commit` is where the branch then stands, and `added` the files that this call made known to git.
 * Take `path` from `openWorktree` or a listing with a `gitDir`: those know which repository it must belong to.
 */
export async function commitWork(
  path: string,
  branch: string,
  message: string,
  asAuthor?: EnvironmentChange,
): Promise<{ commit: string; added: string[] }> {
  const gitDir = await requireOnBranch(path, branch);
  const conflicts = await openConflicts(path, gitDir);
  if (conflicts.length > 0) {
    const text = `A merge in ${path} has unresolved conflicts: ${somePaths(conflicts)}. Resolve each, and git add it.`;
    throw new Uncommittable('conflicts', text, conflicts);
  }
  if (hasStepsLeft(gitDir)) {
    const text = `A ${operationInProgress(gitDir)} in ${path} has stopped halfway. Finish or abort it.`;
    throw new Uncommittable('left-behind', text);
  }
  const submodules = await listSubmodules(path);
  await requireNothingLeftBehind(path, gitDir, submodules);

  const lagging: string[] = [];
  for (const one of submodules) if (await isLagging(path, one)) lagging.push(`:(exclude,literal)${one.name}`);
  const isSparse = (await askGit(path, ['config', '--bool', 'core.sparseCheckout'])) === 'true';
  await git(path, [...withoutHooks, 'add', '--all', ...(isSparse ? ['--sparse'] : []), '--', '.', ...lagging]);

  const staged = await listGit(path, ['diff-index', '--cached', '-z', '--ignore-submodules=none', 'HEAD', '--']);
  let added = staged.filter((_, index) => index % 2 === 1 && staged[index - 1]!.endsWith(' A'));
  const isMerging = entryAt(join(gitDir, 'MERGE_HEAD')) !== undefined;
  if (isMerging) {
    const theirs = new Set(await listGit(path, ['ls-tree', '-r', '-z', '--name-only', 'MERGE_HEAD']));
    added = added.filter((file) => !theirs.has(file));
  }
  if (staged.length > 0 || isMerging) {
    const commit = ['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'];
    await git(path, [...(await asCommitter(path)), ...commit], { input: message, environment: asAuthor });
  }
  return { commit: (await resolveCommit(path, 'HEAD'))!, added };
}

/** Resolves to the worktree's git folder. */
async function requireOnBranch(path: string, branch: string): Promise<string> {
  const gitDir = linkedGitDir(path);
  if (!gitDir) {
    const next = 'If it is one whose .git file was changed, run git worktree repair in the main checkout';
    throw new Refusal('CONFLICT', `${path} is no linked worktree, so Dibs commits nothing there. ${next}.`);
  }
  const record = readWorktreeRecord(gitDir);
  if (!record || record.borrowed)
    throw new Refusal('CONFLICT', `${path} is no worktree of Dibs's, so it commits nothing there. Commit it yourself.`);
  // Every file that is not yet checked out would be committed as deleted.
  if (isHalfMade(gitDir))
    throw new Refusal('CONFLICT', `${path} is not fully checked out. Run dibs worktree to finish it.`);
  const trouble = await offBranch({ path, gitDir, branch });
  if (trouble) throw new Uncommittable('off-branch', trouble);
  return gitDir;
}

/** Says where a worktree is and how it gets back, unless it is on its branch. */
export async function offBranch({
  path,
  gitDir,
  branch,
}: {
  path: string;
  gitDir: string;
  branch: string;
}): Promise<string | undefined> {
  const head = await askGit(path, ['symbolic-ref', '--quiet', 'HEAD']);
  if (head === `refs/heads/${branch}`) return undefined;
  const operation = operationInProgress(gitDir);
  const first = operation ? `Finish or abort the ${operation} there` : 'See git status there';
  const command = shellWords(['git', '-C', path, 'switch', branch]);
  return `${path} is not on ${branch}, but on ${head ? shortRef(head) : 'no branch'}. ${first}, then run: ${command}`;
}

async function requireNothingLeftBehind(path: string, gitDir: string, submodules: Submodule[]): Promise<void> {
  const paths: string[] = [];
  const sentences: string[] = [];
  const note = (files: string[], sentence: (names: string) => string): void => {
    if (files.length === 0) return;
    for (const file of files) paths.push(file);
    sentences.push(sentence(somePaths(files)));
  };

  const { files, repositories } = await uncommittedChanges(path);
  const declared = submodules.length > 0 ? await declaredSubmodules(path) : new Set<string>();
  const undeclared = submodules.filter(({ name, head }) => head && !declared.has(name));
  note(
    [...repositories, ...undeclared.map(({ name }) => name)],
    (names) =>
      `${names} is a git repository of its own, so only a pointer to it would be committed. Remove its .git, or make it a submodule.`,
  );
  for (const submodule of submodules) {
    const work = !undeclared.includes(submodule) && (await workInSubmodule(submodule));
    if (work) note([submodule.name], (name) => `The submodule ${name} ${work}. Commit and push that, or undo it.`);
  }
  note(
    await hiddenEdits(path),
    (names) => `Git is told to overlook the edits to ${names}. Undo them, or clear that with git update-index.`,
  );
  const copied = new Set(readWorktreeRecord(gitDir)?.copied);
  note(
    files.filter((file) => copied.has(file)),
    (names) => `${names} came from the main checkout's ignored files, and is no longer ignored. Ignore it again.`,
  );
  const present = files.filter((file) => entryAt(join(path, file)));
  for (const [filter, filtered] of await filtersOf(path, present)) {
    const remedy = await remedyForFilter(path, filter);
    if (remedy) note(filtered, (names) => `${names} needs the filter ${quoted(filter)}, but ${remedy}.`);
  }
  if (paths.length > 0)
    throw new Uncommittable(
      'left-behind',
      `The work in ${path} cannot be committed whole. ${sentences.join(' ')}`,
      paths,
    );
}
