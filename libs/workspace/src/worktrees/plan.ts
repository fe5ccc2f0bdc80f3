import { readdirSync } from 'node:fs';
import { Refusal, quoted } from '#contract/refusal';
import { entryAt } from '../files.js';
import { defaultRemote, findBase } from '../repository/base.js';
import { tryGit } from '../repository/git.js';
import { isAncestor, listBranches, shortRef, type Repository } from '../repository/repository.js';
import { shellWords } from '../shell-words.js';
import { findIssueWork, issueOfBranch, requireIdentifier, siblingPath, type IssueWork, type Worktree } from './list.js';
import { describeOccupants } from './marks.js';
import { occupantsOf } from './occupancy.js';
import { ownLineage, processesIn } from './processes.js';

export interface WorktreeRequest {
  identifier: string;
  /** The grant's branch. Where the issue already has one under another slug, that one is used. */
  branch: string;
  /** Where a new branch starts. Default: the repository's base. */
  base?: string;
  /** Where a new worktree goes. Default: beside the main checkout. */
  path?: string;
  /** A process that works for the same claim, so that its mark is no obstacle. */
  companionPid?: number;
}

export interface WorktreePlan {
  path: string;
  branch: string;
  source: 'worktree' | 'local-branch' | 'remote-branch' | 'base';
  /** Where a new branch starts. */
  startCommit?: string;
  /** Arguments to git in the main checkout, one call each. */
  steps: string[][];
  /** The same steps and a `cd`, for a POSIX shell in any folder. */
  command: string;
  warnings: string[];
}

type Decision = Omit<WorktreePlan, 'command'>;

/** Decides how an issue gets its worktree, without changing or fetching anything. Refuses one that another agent is in. */
export async function planWorktree(repository: Repository, request: WorktreeRequest): Promise<WorktreePlan> {
  const { identifier, prefix } = requireIdentifier(request.identifier);
  // The server's own branch names are plain enough to need no git.
  const wellFormed =
    /^\w[\w-]*\/[\w-]+$/.test(request.branch) ||
    (await tryGit(repository.mainCheckout, ['check-ref-format', `refs/heads/${request.branch}`])).ok;
  if (!wellFormed || issueOfBranch(request.branch, prefix) !== identifier) {
    throw new Refusal(
      'INVALID',
      `${quoted(request.branch)} is no branch for ${identifier}. Use the branch that came with the claim.`,
    );
  }
  const decision = await decide(repository, await findIssueWork(repository, identifier), request);
  const enter = decision.steps.length > 0 ? [['cd', repository.mainCheckout]] : [];
  const commands = [...enter, ...decision.steps.map((step) => ['git', ...step]), ['cd', decision.path]];
  return { ...decision, command: commands.map(shellWords).join(' && ') };
}

async function decide(repository: Repository, work: IssueWork, request: WorktreeRequest): Promise<Decision> {
  const present = work.worktrees.filter(({ gitDir }) => gitDir);
  const existing = present.find(({ branch }) => branch === request.branch) ?? present[0];
  const remotes = await remoteBranches(repository, work.identifier);
  const local = preferring(existing?.branch ?? request.branch, work.branches);
  const remote = preferring(local?.name ?? request.branch, remotes);
  const branch = local?.name ?? remote?.name ?? request.branch;
  const newer =
    local && remote?.name === local.name && !(await isAncestor(repository.mainCheckout, remote.commit, local.commit));
  const behind = newer
    ? [`${shortRef(remote.ref)} has commits that ${branch} lacks. Merge them before you go on.`]
    : [];
  const unusedBase =
    request.base !== undefined && (existing ?? local ?? remote)
      ? [`${work.identifier} resumes its earlier work, so ${quoted(request.base)} was not used as its base.`]
      : [];

  if (existing) {
    const warnings = [...checkReusable(existing, branch, request), ...behind, ...unusedBase];
    return { path: existing.path, branch, source: 'worktree', steps: [], warnings };
  }

  const path = request.path ?? siblingPath(repository, work.identifier);
  requireFree(path);
  const forget = work.worktrees.map((missing) => ['worktree', 'remove', forgettablePath(missing)]);
  const add = ['worktree', 'add', '--quiet'];
  if (local) {
    const steps = [...forget, [...add, path, branch]];
    const catchesUp = newer && (await isAncestor(repository.mainCheckout, local.commit, remote.commit));
    if (catchesUp) steps.push(['-C', path, 'merge', '--quiet', '--ff-only', remote.ref]);
    return { path, branch, source: 'local-branch', steps, warnings: [...(catchesUp ? [] : behind), ...unusedBase] };
  }
  if (remote) {
    const steps = [...forget, [...add, '-b', branch, path, remote.ref]];
    return { path, branch, source: 'remote-branch', steps, warnings: unusedBase };
  }
  const { commit, ...base } = await findBase(repository, request.base);
  const start = base.branch ? `refs/${base.remote ? 'remotes' : 'heads'}/${base.name}` : commit;
  // The base must not become the upstream that a push would go to.
  const steps = [...forget, [...add, '--no-track', '-b', branch, path, start]];
  return { path, branch, source: 'base', startCommit: commit, steps, warnings: [] };
}

function preferring<T extends { name: string }>(name: string, branches: T[]): T | undefined {
  return branches.find((branch) => branch.name === name) ?? branches[0];
}

async function remoteBranches(
  repository: Repository,
  identifier: string,
): Promise<{ ref: string; name: string; commit: string }[]> {
  const remote = await defaultRemote(repository);
  if (!remote) return [];
  const start = `refs/remotes/${remote}/`;
  const { prefix } = requireIdentifier(identifier);
  return [...(await listBranches(repository))]
    .map(([ref, commit]) => ({ ref, commit, name: ref.slice(start.length) }))
    .filter(({ ref, name }) => ref.startsWith(start) && issueOfBranch(name, prefix) === identifier);
}

/** A marked agent refuses the reuse. An unmarked process, such as a forgotten terminal, is only worth a warning. */
function checkReusable(worktree: Worktree, branch: string, { companionPid = process.pid }: WorktreeRequest): string[] {
  const own = ownLineage().add(companionPid);
  const agents = occupantsOf(worktree).filter(({ pid }) => !own.has(pid));
  if (agents.length > 0) {
    const message = `${describeOccupants(agents)} is still working in ${worktree.path}. Stop it, or take another issue.`;
    throw new Refusal('CONFLICT', message, { occupants: agents });
  }
  const others = processesIn(worktree.path).flatMap(({ pid, name }) => (own.has(pid) ? [] : [{ pid, label: name }]));
  return [
    ...(others.length > 0 ? [`Also running in ${worktree.path}: ${describeOccupants(others)}.`] : []),
    ...(worktree.branch === branch
      ? []
      : [`${worktree.path} is not on ${branch}. See git status there before you edit.`]),
  ];
}

function requireFree(path: string): void {
  const entry = entryAt(path);
  if (!entry || (entry.isDirectory() && readdirSync(path).length === 0)) return;
  throw new Refusal('CONFLICT', `${path} exists and is not this issue's worktree. Move it away, then try again.`);
}

/** Git's note of a deleted worktree can go, unless someone locked it or it alone points at a commit. */
function forgettablePath({ path, locked, branch }: Worktree): string {
  if (!locked && branch) return path;
  throw new Refusal(
    'CONFLICT',
    `The worktree ${path} is missing, and is ${locked ? 'locked' : 'on no branch'}. Restore it, or drop it with git worktree remove.`,
  );
}
