import { basename, dirname, join, resolve } from 'node:path';
import { Refusal, quoted } from '#contract/refusal';
import { parseIdentifier } from '#contract/vocabulary';
import { git } from '../repository/git.js';
import { whileRefsStand } from '../repository/ref-cache.js';
import { findRepository, listBranches, shortRef, type Repository } from '../repository/repository.js';
import { linkedGitDir } from './link.js';

export interface Worktree {
  path: string;
  /** Absent when the folder is gone. */
  gitDir?: string;
  /** Absent before the first commit. */
  commit?: string;
  /** Absent when detached. */
  branch?: string;
  isMain: boolean;
  locked: boolean;
}

/** Everything this machine has of one issue. */
export interface IssueWork {
  identifier: string;
  worktrees: Worktree[];
  branches: { name: string; commit: string }[];
}

export function requireIdentifier(text: string): { identifier: string; prefix: string } {
  const prefix = parseIdentifier(text)?.prefix;
  if (!prefix) throw new Refusal('INVALID', `${quoted(text)} is no issue identifier. Write one like ACME-27.`);
  return { identifier: text.trim().toUpperCase(), prefix };
}

export function siblingPath({ mainCheckout }: Repository, identifier: string): string {
  const name = basename(mainCheckout).replace(/(.)\.git$/, '$1');
  return join(dirname(mainCheckout), `${name}-${identifier.toLowerCase()}`);
}

export function issueOfBranch(branch: string, prefix: string): string | undefined {
  const [, identifier, found] = /^(([A-Z0-9]+)-\d+)(\/|$)/.exec(branch.toUpperCase()) ?? [];
  return found === prefix.toUpperCase() ? identifier : undefined;
}

/** The branch decides. Off an issue's branch, as during a rebase, the folder's name does. */
function issueOfWorktree(repository: Repository, { branch, path }: Worktree, prefix: string): string | undefined {
  const byBranch = branch && issueOfBranch(branch, prefix);
  if (byBranch) return byBranch;
  const byName = issueOfBranch(/[a-z0-9]+-\d+$/.exec(path)?.[0] ?? '', prefix);
  return byName && path === siblingPath(repository, byName) ? byName : undefined;
}

export async function listWorktrees(repository: Repository): Promise<Worktree[]> {
  const output = await whileRefsStand(repository, 'worktrees', () =>
    git(repository.mainCheckout, ['worktree', 'list', '--porcelain']),
  );
  return output
    .trimEnd()
    .split('\n\n')
    .map((entry, index) => {
      const value = (name: string): string | undefined => new RegExp(`^${name} (.*)$`, 'm').exec(entry)?.[1];
      const [isMain, commit, ref] = [index === 0, value('HEAD'), value('branch')];
      const path = isMain ? repository.mainCheckout : resolve(value('worktree') ?? '');
      return {
        path,
        gitDir: isMain ? repository.commonDir : linkedGitDir(path, repository.commonDir),
        commit: commit && /[^0]/.test(commit) ? commit : undefined,
        branch: ref && shortRef(ref),
        isMain,
        locked: /^locked\b/m.test(entry),
      };
    });
}

/** The issues of a project that have a worktree or a local branch here, by number. */
export async function listIssueWork(repository: Repository, prefix: string): Promise<IssueWork[]> {
  const [worktrees, branches] = await Promise.all([listWorktrees(repository), listBranches(repository)]);
  const issues = new Map<string, IssueWork>();
  const workOf = (identifier: string): IssueWork => {
    const work = issues.get(identifier) ?? { identifier, worktrees: [], branches: [] };
    issues.set(identifier, work);
    return work;
  };
  for (const worktree of worktrees) {
    const identifier = issueOfWorktree(repository, worktree, prefix);
    if (identifier) workOf(identifier).worktrees.push(worktree);
  }
  for (const [ref, commit] of branches) {
    const identifier = ref.startsWith('refs/heads/') && issueOfBranch(shortRef(ref), prefix);
    if (identifier) workOf(identifier).branches.push({ name: shortRef(ref), commit });
  }
  const numberOf = (work: IssueWork): number => Number(work.identifier.split('-')[1]);
  return [...issues.values()].sort((a, b) => numberOf(a) - numberOf(b));
}

export async function findIssueWork(repository: Repository, issue: string): Promise<IssueWork> {
  const { identifier, prefix } = requireIdentifier(issue);
  const all = await listIssueWork(repository, prefix);
  return all.find((work) => work.identifier === identifier) ?? { identifier, worktrees: [], branches: [] };
}

/** The identifier of the issue whose worktree, or checked-out branch, `folder` is in. */
export async function issueOfFolder(folder: string, prefix: string): Promise<string | undefined> {
  const repository = await findRepository(folder);
  if (!repository) return undefined;
  const worktree = (await listWorktrees(repository)).find(({ path }) => path === repository.root);
  return worktree && issueOfWorktree(repository, worktree, prefix);
}
