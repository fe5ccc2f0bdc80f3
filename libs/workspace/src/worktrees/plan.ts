import { Refusal, quoted } from '#contract/refusal';
import { entryAt, namesIn } from '../files.js';
import { findBase } from '../repository/base.js';
import { tryGit } from '../repository/git.js';
import { baseSource, pushRemote } from '../repository/remotes.js';
import { isAncestor, listBranches, shortRef, type Repository } from '../repository/repository.js';
import { shellWords } from '../shell-words.js';
import { gitCryptFolder } from './checkout.js';
import { holdsFiles } from './discard.js';
import { trashOf } from './link.js';
import { readIssueRecord, withIssueBase } from './issue-record.js';
import { unsavedFiles } from './leftovers.js';
import { isHalfMade } from './half-made.js';
import { requireBranchOf, requireIdentifier, siblingPath } from './issue-names.js';
import { type Worktree } from './list.js';
import { describeOccupants } from './marks.js';
import { occupantsOf } from './occupancy.js';
import { branchNamesFor, findIssueWork, type IssueWork, type IssueWorktree } from './ownership.js';
import { ownLineage, processesIn } from './processes.js';
import { lacksCommit, type Start, startFor } from './start.js';

export interface WorktreeRequest {
  identifier: string;
  /** The grant's branch. */
  branch: string;
  /** Where a new branch starts. Default: the repository's base. */
  base?: string;
  /** Where a new worktree goes. Default: beside the main checkout. */
  path?: string;
  /** A process that works for the same claim, so that its mark is no obstacle. */
  companionPid?: number;
  /** For a person's own claim: a linked worktree of theirs that has the issue's branch will do. */
  mayBorrow?: boolean;
}

export interface WorktreePlan {
  path: string;
  branch: string;
  source: 'worktree' | 'local-branch' | 'remote-branch' | 'base';
  /** Where a new branch starts, if that is the base. */
  startCommit?: string;
  /** The earlier holder's commit, if the branch is put there. */
  received?: string;
  /** The worktree that is reused. */
  existing?: IssueWorktree;
  /** Missing worktrees, which git must forget first. */
  forget: string[];
  /** The arguments of `git worktree add`, for a new one. */
  add?: string[];
  /** The same steps and a `cd`, for a POSIX shell in any folder. */
  command: string;
  warnings: string[];
}

type Decision = Omit<WorktreePlan, 'command'>;
type Tip = { ref: string; commit: string };

/** Decides how an issue gets its worktree, without changing or fetching anything. Refuses one that another agent is in. */
export async function planWorktree(repository: Repository, request: WorktreeRequest): Promise<WorktreePlan> {
  const { identifier } = requireIdentifier(request.identifier);
  // The server's own branch names are plain enough to need no git.
  const wellFormed =
    /^\w[\w-]*\/[\w-]+$/.test(request.branch) ||
    (await tryGit(repository.mainCheckout, ['check-ref-format', `refs/heads/${request.branch}`])).ok;
  requireBranchOf(identifier, request.branch, wellFormed);
  const decision = await decide(withIssueBase(repository, identifier), { ...request, identifier });
  return { ...decision, command: commandFor(repository, identifier, decision) };
}

function commandFor(repository: Repository, identifier: string, decision: Decision): string {
  const { path, existing, forget, add, received } = decision;
  const isBeyondGit = existing
    ? received !== undefined || isHalfMade(existing.gitDir!)
    : gitCryptFolder(repository) !== undefined ||
      forget.some((missing) => entryAt(missing) ?? entryAt(trashOf(missing)));
  if (isBeyondGit)
    return `cd ${shellWords([repository.root])} && worktree=$(dibs worktree ${identifier}) && cd "$worktree"`;
  const steps = [...forget.map((missing) => ['remove', missing]), ...(add ? [['add', '--quiet', ...add]] : [])];
  const enter = steps.length > 0 ? [['cd', repository.mainCheckout]] : [];
  return [...enter, ...steps.map((step) => ['git', 'worktree', ...step]), ['cd', path]].map(shellWords).join(' && ');
}

async function decide(repository: Repository, request: WorktreeRequest): Promise<Decision> {
  const { identifier } = request;
  const { work, branch, remote } = await locate(repository, request);
  const local = work.branches.find(({ name }) => name === branch);
  const present = work.worktrees.filter(({ gitDir, commit }) => gitDir && commit);
  const existing = present.find((worktree) => worktree.branch === branch) ?? present[0];
  const { mainCheckout } = repository;

  const isNewer = local && remote && !(await isAncestor(mainCheckout, remote.commit, local.commit));
  const catchesUp = isNewer && !existing && (await isAncestor(mainCheckout, local.commit, remote.commit));
  const fromRemote = !local || catchesUp ? remote : undefined;
  const tip = (fromRemote ?? local)?.commit;
  let start: Start = { warnings: [] };
  const earlier = readIssueRecord(repository, identifier)?.earlier;
  if (earlier) {
    const situation = {
      identifier,
      branch,
      tip,
      isRemote: !local || Boolean(catchesUp),
      base: await findBase(repository),
    };
    start = await startFor(repository, earlier, situation);
    // The last holder may have pushed more after their last checkpoint.
    if (start.commit && !earlier.isReview && remote && (await isAncestor(mainCheckout, start.commit, remote.commit)))
      start.commit = remote.commit;
  }
  const warnings = [...start.warnings];
  if (isNewer && !catchesUp && !start.commit)
    warnings.push(`${shortRef(remote.ref)} has commits that ${branch} lacks. Merge them before you go on.`);
  if (request.base !== undefined && (existing ?? tip ?? start.commit))
    warnings.push(`${identifier} resumes its earlier work, so ${quoted(request.base)} was not used as its base.`);

  if (existing) {
    requireUsable(existing, branch, request);
    warnings.push(...checkReusable(existing, branch, request));
    const received = start.commit && (await canMove(existing, branch)) ? start.commit : undefined;
    if (start.commit && !received) warnings.push(lacksCommit(branch, start.commit));
    return { path: existing.path, branch, source: 'worktree', existing, received, forget: [], warnings };
  }

  const path = request.path ?? siblingPath(repository, identifier);
  const forget = work.worktrees.map(forgettablePath);
  if (!forget.includes(path)) requireFree(path);
  for (const missing of forget.filter((one) => !entryAt(one) && !entryAt(trashOf(one))))
    warnings.push(`${missing} was missing. If you moved it, copy its uncommitted changes over, and run no git there.`);
  const received = start.commit;
  const common = { path, branch, forget, received, warnings };
  if (local) {
    const target = received ?? fromRemote?.ref;
    return {
      ...common,
      source: 'local-branch',
      add: target ? ['--no-track', '-B', branch, path, target] : [path, branch],
    };
  }
  const resumed = received ?? fromRemote?.ref;
  if (resumed) return { ...common, source: 'remote-branch', add: ['-b', branch, path, resumed] };
  const { commit, ...base } = await findBase(repository, request.base);
  const ref = base.branch ? `refs/${base.remote ? 'remotes' : 'heads'}/${base.name}` : commit;
  // The base must not become the upstream that a push would go to.
  return { ...common, source: 'base', startCommit: commit, add: ['--no-track', '-b', branch, path, ref] };
}

/** The issue's branch under the name that it has or can have here, and what there is of it. */
async function locate(
  repository: Repository,
  { identifier, branch: field }: WorktreeRequest,
): Promise<{ work: IssueWork; branch: string; remote?: Tip }> {
  const refs = await listBranches(repository);
  const remotes = [await pushRemote(repository), (await baseSource(repository)).remote].filter(Boolean);
  const remoteRefs = (name: string): string[] => remotes.map((remote) => `refs/remotes/${remote}/${name}`);
  const isLocal = (name: string): boolean => refs.has(`refs/heads/${name}`);
  const isRemote = (name: string): boolean => remoteRefs(name).some((ref) => refs.has(ref));

  const names = branchNamesFor(field);
  const [usual, spare] = names;
  const stem = identifier.toLowerCase();
  const isBlocked = isLocal(stem) || (isRemote(stem) && !isRemote(usual));
  const name = names.find(isLocal) ?? (isBlocked || isRemote(spare) ? spare : usual);
  const found = await findIssueWork(repository, identifier, name);
  // A project that was made anew counts from 1 again, and so finds worktrees of issues that are gone.
  const worktrees = found.worktrees.filter(({ madeFor }) => madeFor === undefined || names.includes(madeFor));
  const branch = found.branches[0]?.name ?? name;
  const ref = [branch, ...names].flatMap(remoteRefs).find((candidate) => refs.has(candidate));
  return {
    work: { ...found, worktrees },
    branch,
    remote: ref === undefined ? undefined : { ref, commit: refs.get(ref)! },
  };
}

function requireUsable({ path, isDibs, isMain }: IssueWorktree, branch: string, { mayBorrow }: WorktreeRequest): void {
  if (isDibs || (mayBorrow && !isMain)) return;
  const next = 'Switch it to another branch, or work there yourself after dibs claim --no-worktree';
  throw new Refusal(
    'CONFLICT',
    `${branch} is checked out in ${path}, your own checkout, where Dibs never works. ${next}.`,
  );
}

async function canMove({ path, gitDir, isDibs, branch: current }: IssueWorktree, branch: string): Promise<boolean> {
  return isDibs && current === branch && (isHalfMade(gitDir!) || (await unsavedFiles(path)).length === 0);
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
  if (!entry || (entry.isDirectory() && namesIn(path).length === 0)) return;
  throw new Refusal('CONFLICT', `${path} exists and is not this issue's worktree. Move it away, then try again.`);
}

/** Git's note of a deleted worktree can go, unless someone locked it or it alone points at a commit. */
function forgettablePath({ path, locked, branch, commit }: Worktree): string {
  if (holdsFiles(path) || entryAt(path)?.isDirectory() === false) {
    const next = 'Run git worktree repair, or move it away';
    throw new Refusal('CONFLICT', `${path} has lost its link to the repository or to its branch. ${next}.`);
  }
  if (!locked && (branch || !commit)) return path;
  throw new Refusal(
    'CONFLICT',
    `The worktree ${path} is missing, and is ${locked ? 'locked' : 'on no branch'}. Restore it, or drop it with git worktree remove.`,
  );
}
