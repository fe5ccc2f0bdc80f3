import { join } from 'node:path';
import { fetchRemote } from '../repository/base.js';
import { type FetchOptions, reachCommit } from '../repository/fetch.js';
import { tryGit } from '../repository/git.js';
import { hasHook, hooksFolder } from '../repository/hooks.js';
import { baseSource } from '../repository/remotes.js';
import { type Repository, resolveCommit, resolveRef } from '../repository/repository.js';
import { clearStaleRefLocks, clearStaleWorktreeLocks, gitHasLeft } from '../repository/stale-locks.js';
import { leaveAbandonedSandboxes } from '../sandbox/abandoned.js';
import { withHook } from '../sandbox/hooks.js';
import { checkOutFiles, moveHead, registerWorktree } from './checkout.js';
import { discardWorktree } from './discard.js';
import { copyIncludedFiles } from './include.js';
import { readIssueRecord, updateIssueRecord, withIssueBase } from './issue-record.js';
import { isHalfMade } from './half-made.js';
import { requireIdentifier } from './issue-names.js';
import { homeCheckout, listWorktrees } from './list.js';
import { withMarkLock, withWorktreeLock, type Occupant } from './marks.js';
import { markOccupied } from './occupancy.js';
import { planWorktree, type WorktreePlan, type WorktreeRequest } from './plan.js';
import { maySignal, processRef } from './processes.js';
import {
  freePortRange,
  readWorktreeRecord,
  updateWorktreeRecord,
  writeWorktreeRecord,
  type PortRange,
} from './record.js';
import { runSetup, type Setup, type SetupResult } from './setup.js';

export interface OpenRequest extends WorktreeRequest {
  /** Who will be in the worktree. Default: this process, for as long as it lives. */
  occupant?: Occupant;
  /** Runs at each opening until it has once succeeded. */
  setup?: Setup;
  /** Default true. */
  fetch?: boolean;
  /** For each wait on a remote. */
  patience?: Pick<FetchOptions, 'timeoutMs' | 'signal'>;
}

export interface OpenedWorktree extends Pick<WorktreePlan, 'path' | 'branch' | 'source' | 'warnings'> {
  gitDir: string;
  ports: PortRange;
  /** Variables for a shell or worker in the worktree. */
  env: Record<string, string>;
  /** Present when the setup command ran. Its failure is a warning, and the worktree stays. */
  setup?: SetupResult;
}

/**
 * Makes or reuses an issue's worktree, and marks it occupied. Also completes one that an agent made by hand, or that
 * a killed process left half-made. Several can be opened at once: only registering them takes turns.
 */
export async function openWorktree(given: Repository, request: OpenRequest): Promise<OpenedWorktree> {
  const { identifier } = requireIdentifier(request.identifier);
  const repository = withIssueBase(given, identifier);
  const offline = request.fetch === false ? undefined : await fetchFor(repository, { ...request, identifier });
  const { plan, gitDir } = await withWorktreeLock(repository, () => enter(repository, { ...request, identifier }));
  const { path, branch, source } = plan;
  const { ports } = readWorktreeRecord(gitDir)!;
  const env = worktreeEnvironment({ identifier, branch, path, ports, home: await homeCheckout(repository) });

  const prepare = async (): Promise<OpenedWorktree> => {
    const warnings = [...(offline ? [offline] : []), ...plan.warnings];
    warnings.push(...(await complete(repository, identifier, plan, gitDir)));
    const setup = request.setup && (await setUp(request.setup, path, gitDir, env));
    if (setup && !setup.ok)
      warnings.push(`The setup command failed in ${path}. Mend it, and run it there or claim the issue again.`);
    return { path, gitDir, branch, source, ports, env, setup, warnings };
  };
  return withMarkLock(join(gitDir, 'dibs', 'preparing'), prepare);
}

export function worktreeEnvironment(facts: {
  identifier: string;
  branch: string;
  path: string;
  home: string;
  ports: PortRange;
}): Record<string, string> {
  return {
    DIBS_ISSUE: facts.identifier,
    DIBS_BRANCH: facts.branch,
    DIBS_WORKTREE: facts.path,
    DIBS_MAIN_CHECKOUT: facts.home,
    DIBS_PORT_FIRST: String(facts.ports.first),
    DIBS_PORT_LAST: String(facts.ports.last),
    PORT: String(facts.ports.first),
  };
}

async function fetchFor(repository: Repository, request: OpenRequest): Promise<string | undefined> {
  const { identifier, base, patience } = request;
  const earlier = readIssueRecord(repository, identifier)?.earlier;
  const everything = base !== undefined && !(await resolveRef(repository, base));
  const offline = await fetchRemote(repository, { ...patience, identifier, everything });
  if (earlier && !offline) await reachCommit(repository, earlier.commit, patience);
  return offline;
}

/** Afterwards the worktree is on record as the issue's, though it may have no files yet. */
async function enter(repository: Repository, request: OpenRequest): Promise<{ plan: WorktreePlan; gitDir: string }> {
  const { identifier } = request;
  // The git of a killed Dibs may still be registering it.
  if (readIssueRecord(repository, identifier)?.making) await gitHasLeft([repository.mainCheckout]);
  const plan = await planWithSandboxesLeft(repository, request);
  const { path, branch, existing, add } = plan;
  updateIssueRecord(repository, identifier, {
    branch,
    chosenBase: (await baseSource(repository)).chosen ?? repository.chosenBase,
    ...(add && { making: path }),
  });
  if (plan.startCommit && request.base === undefined)
    updateIssueRecord(repository, identifier, { baseCommits: [plan.startCommit] });

  await clearStaleRefLocks(repository, [`refs/heads/${branch}`]);
  for (const missing of plan.forget) await discardWorktree(repository, missing);
  const gitDir = existing?.gitDir ?? (await registerWorktree(repository, path, add!));
  markOccupied(gitDir, request.occupant ?? { pid: process.pid, label: 'dibs' });
  const borrowed = existing?.isDibs === false || undefined;
  if (!readWorktreeRecord(gitDir)) {
    writeWorktreeRecord(gitDir, {
      ...(borrowed ? {} : { identifier, branch }),
      ports: freePortRange(path, await listWorktrees(repository)),
      startCommit: request.base === undefined ? undefined : plan.startCommit,
      unfinished: isHalfMade(gitDir) || undefined,
      needsFiles: true,
    });
  }
  if (borrowed) updateWorktreeRecord(gitDir, { borrowed });
  updateIssueRecord(repository, identifier, { making: undefined });
  return { plan, gitDir };
}

/** What comes out of a killed runner's sandbox may change the plan. */
async function planWithSandboxesLeft(repository: Repository, request: OpenRequest): Promise<WorktreePlan> {
  const first = await planWorktree(repository, request);
  const notices = first.existing && (await leaveAbandonedSandboxes(repository, first.existing));
  if (!notices) return first;
  const plan = await planWorktree(repository, request);
  return { ...plan, warnings: [...notices, ...plan.warnings] };
}

/** Each step is on record until it is done, and can be done again. Resolves to warnings. */
async function complete(
  repository: Repository,
  identifier: string,
  plan: WorktreePlan,
  gitDir: string,
): Promise<string[]> {
  const { path, existing, received } = plan;
  const warnings: string[] = [];
  if (existing?.isDibs !== false) {
    await clearStaleWorktreeLocks(path, gitDir);
    if (isHalfMade(gitDir)) {
      warnings.push(...(await checkOutFiles(repository, identifier, { path, gitDir })));
      if (readWorktreeRecord(gitDir)?.needsFiles)
        warnings.push(...(await runCheckoutHook(repository, identifier, path)));
    }
  }
  if (existing && received) await moveHead({ path, gitDir }, received);
  if (received) updateIssueRecord(repository, identifier, { received });
  // While it is out of reach, each opening tries again.
  const earlier = readIssueRecord(repository, identifier)?.earlier;
  if (earlier && (await resolveCommit(path, earlier.commit)))
    updateIssueRecord(repository, identifier, { earlier: undefined });
  if (readWorktreeRecord(gitDir)?.needsFiles) {
    const { copied, warnings: failures } = await copyIncludedFiles(repository, path);
    warnings.push(...failures);
    updateWorktreeRecord(gitDir, { needsFiles: undefined, copied });
  }
  return warnings;
}

/** As `git worktree add` would, with the user's own copy of the hook. */
async function runCheckoutHook(repository: Repository, identifier: string, path: string): Promise<string[]> {
  const hooks = await hooksFolder(repository, await homeCheckout(repository));
  if (!hasHook(hooks.path, 'post-checkout')) return [];
  const commit = (await resolveCommit(path, 'HEAD'))!;
  const run = ['hook', 'run', '--ignore-missing', 'post-checkout', '--', '0'.repeat(commit.length), commit, '1'];
  const { sandbox } = readIssueRecord(repository, identifier) ?? {};
  const { ok, stderr } = await withHook(
    repository,
    { name: 'post-checkout', hooksPath: hooks.path, path, sandbox },
    (hooksPath) => tryGit(path, ['-c', `core.hooksPath=${hooksPath}`, ...run]),
  );
  return ok ? [] : [`The post-checkout hook failed in ${path}: ${stderr}`];
}

async function setUp(
  setup: Setup,
  path: string,
  gitDir: string,
  env: Record<string, string>,
): Promise<SetupResult | undefined> {
  const { setupDone, setupProcess } = readWorktreeRecord(gitDir)!;
  if (setupDone) return undefined;
  if (maySignal(setupProcess)) process.kill(-setupProcess.pid, 'SIGKILL');
  const result = await runSetup(setup, path, env, (pid) =>
    updateWorktreeRecord(gitDir, { setupProcess: processRef(pid) }),
  );
  updateWorktreeRecord(gitDir, { setupDone: result.ok, setupProcess: undefined });
  return result;
}
