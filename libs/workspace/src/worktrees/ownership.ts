import { basename, join } from 'node:path';
import { readIfPresent } from '../files.js';
import { listBranches, shortRef, type Repository } from '../repository/repository.js';
import { type IssueRecord, readIssueRecord, recordedIssues, updateIssueRecord } from './issue-record.js';
import { registeredGitDir } from './link.js';
import { issueOfBranch, issueOfSiblingPath, requireIdentifier, siblingPath } from './issue-names.js';
import { listWorktrees, type Worktree } from './list.js';
import { readWorktreeRecord } from './record.js';

// This file alone decides which branches and worktrees are an issue's. A name that looks right is never enough.

export interface IssueWorktree extends Worktree {
  /** Made by Dibs, or as a grant says. Otherwise it is the user's own checkout, which has the issue's branch. */
  isDibs: boolean;
  /** The branch that Dibs made it for, where that is on record. */
  madeFor?: string;
}

/** Everything this machine has of one issue. */
export interface IssueWork {
  identifier: string;
  worktrees: IssueWorktree[];
  branches: { name: string; commit: string }[];
  handedOver?: string;
}

/** Git cannot have both `acme-1` and `acme-1/fix`. Where the user has the first, the issue's branch takes the second name. */
export function branchNamesFor(branchField: string): [usual: string, spare: string] {
  return [branchField, `dibs/${branchField}`];
}

/** Records those local branches that someone made by hand, or an earlier Dibs did, under an issue's own `branch`. */
export async function recognizeBranches(
  repository: Repository,
  prefix: string,
  branchFieldOf: (identifier: string) => Promise<string | undefined>,
  only?: string[],
): Promise<void> {
  const local = [...(await listBranches(repository)).keys()].filter((ref) => ref.startsWith('refs/heads/'));
  const names = new Set(local.map(shortRef));
  for (const identifier of new Set([...names].flatMap((name) => issueOfBranch(name, prefix) ?? []))) {
    if (only && !only.includes(identifier)) continue;
    if (names.has(readIssueRecord(repository, identifier)?.branch ?? '')) continue;
    const field = await branchFieldOf(identifier);
    const branch = field && branchNamesFor(field).find((name) => names.has(name));
    if (branch) updateIssueRecord(repository, identifier, { branch });
  }
}

/** The issues of a project that have a worktree, a local branch or a handed-over commit here, by number. */
export async function listIssueWork(repository: Repository, prefix: string): Promise<IssueWork[]> {
  const records = recordedIssues(repository, prefix).map(
    (one) => [one, readIssueRecord(repository, one) ?? {}] as const,
  );
  const all = await collect(repository, prefix, new Map(records));
  const numberOf = (work: IssueWork): number => Number(work.identifier.split('-')[1]);
  return all
    .filter(({ worktrees, branches, handedOver }) => worktrees.length + branches.length > 0 || handedOver)
    .sort((a, b) => numberOf(a) - numberOf(b));
}

/** `branch` is the issue's as the server has it now, which outranks the record. */
export async function findIssueWork(repository: Repository, issue: string, branch?: string): Promise<IssueWork> {
  const { identifier, prefix } = requireIdentifier(issue);
  const record = { ...readIssueRecord(repository, identifier), ...(branch && { branch }) };
  const all = await collect(repository, prefix, new Map([[identifier, record]]));
  return all.find((work) => work.identifier === identifier)!;
}

async function collect(
  repository: Repository,
  prefix: string,
  records: Map<string, IssueRecord>,
): Promise<IssueWork[]> {
  const [worktrees, branches] = await Promise.all([listWorktrees(repository), listBranches(repository)]);
  const issues = new Map<string, IssueWork>();
  const workOf = (identifier: string): IssueWork => {
    const { handedOver } = records.get(identifier) ?? {};
    const work = issues.get(identifier) ?? { identifier, worktrees: [], branches: [], handedOver };
    issues.set(identifier, work);
    return work;
  };
  const addBranch = (work: IssueWork, name: string | undefined): void => {
    const commit = branches.get(`refs/heads/${name}`);
    if (name && commit && !work.branches.some((branch) => branch.name === name)) work.branches.push({ name, commit });
  };

  for (const [identifier, { branch }] of records) addBranch(workOf(identifier), branch);
  for (const worktree of worktrees) {
    const owner = ownerOf(repository, worktree, prefix, records);
    if (!owner) continue;
    const { identifier, isDibs, madeFor, inherited } = owner;
    workOf(identifier).worktrees.push({ ...worktree, isDibs, madeFor });
    addBranch(workOf(identifier), inherited);
  }
  return [...issues.values()];
}

interface Owner extends Pick<IssueWorktree, 'isDibs' | 'madeFor'> {
  identifier: string;
  /** The branch of a worktree that version 0.1 made, which may have any slug. */
  inherited?: string;
}

function ownerOf(
  repository: Repository,
  { path, branch, isMain, gitDir: usable }: Worktree,
  prefix: string,
  records: Map<string, IssueRecord>,
): Owner | undefined {
  const gitDir = usable ?? (isMain ? undefined : registeredGitDir(repository.commonDir, path));
  const record = isMain ? undefined : readWorktreeRecord(gitDir);
  if (record?.identifier) {
    const identifier = issueOfBranch(record.identifier, prefix);
    return identifier === undefined ? undefined : { identifier, isDibs: true, madeFor: record.branch };
  }
  const checkedOut = branch ?? (gitDir && branchInRebase(gitDir));
  const suggested = checkedOut ? issueOfBranch(checkedOut, prefix) : undefined;
  if (record && !record.borrowed) {
    // Version 0.1 also left records in checkouts that it had merely adopted. Git's folder keeps the name of one that it made.
    const wasMoved = suggested !== undefined && basename(gitDir!).endsWith(`-${suggested.toLowerCase()}`);
    const identifier = issueOfSiblingPath(repository, path, prefix) ?? (wasMoved ? suggested : undefined);
    if (identifier) return { identifier, isDibs: true, inherited: suggested === identifier ? checkedOut : undefined };
  }
  for (const [identifier, { branch: own, making }] of records) {
    const isOnBranch = own !== undefined && checkedOut === own;
    if (making === path && (isOnBranch || !checkedOut)) return { identifier, isDibs: true };
    if (isOnBranch) return { identifier, isDibs: !isMain && path === siblingPath(repository, identifier) };
  }
  return undefined;
}

function branchInRebase(gitDir: string): string | undefined {
  const ref = ['rebase-merge', 'rebase-apply']
    .map((name) => readIfPresent(join(gitDir, name, 'head-name')))
    .find(Boolean);
  return ref && shortRef(ref.trim());
}
