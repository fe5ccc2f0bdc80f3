import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, namesIn, readRecord, rethrowBugs, writeRecord } from '../files.js';
import { type Base, findBase } from '../repository/base.js';
import type { Repository } from '../repository/repository.js';
import type { SandboxPolicy } from '../sandbox/policy.js';
import { requireIdentifier } from './issue-names.js';

const maxBaseCommits = 20;
const keptMs = 30 * 24 * 60 * 60 * 1000;

/** The commit that an earlier holder left: handed over for review, or named in a checkpoint. */
export interface EarlierWork {
  commit: string;
  machine?: string;
  isReview: boolean;
}

/** What this clone knows of an issue, and its evidence of which work is the issue's. It outlives the worktree. */
export interface IssueRecord {
  /** The local branch, which the issue's `branch` field named. */
  branch?: string;
  /** Where Dibs last began to make a worktree, until that has a record of its own. */
  making?: string;
  /** What `--base` of this command, or of `dibs bind`, named when the work began, or what its job has. Empty for the default base. */
  chosenBase?: string;
  /** The base's commits that the branch began at or took in. They are not its own, even if the base drops them. */
  baseCommits?: string[];
  /** The issues that it waited for, whose branches it may build on. Absent until a runner has worked on it here. */
  dependsOn?: string[];
  /** The stash entries that were not this issue's when a worker started. */
  otherStashes?: string[];
  /** The commit that was handed over from here, or for a review here. */
  handedOver?: string;
  /** From the last grant, until a worktree has been opened with it. */
  earlier?: EarlierWork;
  /** The commit of someone else's at which Dibs last put the branch. */
  received?: string;
  /** The commit that Dibs last pushed from here. */
  pushed?: string;
  /** A push that no remote has answered yet. */
  owedPush?: { branch: string; commit: string };
  /** The work cannot land without the latest base, until the worktree has taken that in. */
  needsBase?: true;
  /** What the blockers of the last grant handed over, until the worktree is known to have it. */
  blockerCommits?: string[];
  /** The files in which Dibs's last merge of the base left conflicts. */
  conflicts?: string[];
  /** The commit for which a review took the worktree off its branch. */
  detachedAt?: string;
  /** The sandbox of its last job. Its code, and the hooks that may run that, stay in one. */
  sandbox?: SandboxPolicy;
}

const folderOf = ({ commonDir }: Repository): string => join(commonDir, 'dibs', 'issues');
const fileOf = (repository: Repository, identifier: string): string =>
  join(folderOf(repository), `${requireIdentifier(identifier).identifier.toLowerCase()}.json`);

export function pushLockOf(repository: Repository, identifier: string): string {
  return fileOf(repository, identifier).replace(/json$/, 'push');
}

export function readIssueRecord(repository: Repository, identifier: string): IssueRecord | undefined {
  return readRecord<IssueRecord>(fileOf(repository, identifier));
}

export function recordedIssues(repository: Repository, prefix: string): string[] {
  const identifiers = namesIn(folderOf(repository)).map((file) => /^(\w+-\d+)\.json$/.exec(file)?.[1]?.toUpperCase());
  return identifiers.flatMap((identifier) => (identifier?.startsWith(`${prefix.toUpperCase()}-`) ? identifier : []));
}

export function updateIssueRecord(repository: Repository, identifier: string, change: IssueRecord): void {
  const before = readIssueRecord(repository, identifier) ?? {};
  const after = { ...before, ...change };
  if (JSON.stringify(after) !== JSON.stringify(before)) writeRecord(fileOf(repository, identifier), after);
}

export function noteBaseCommit(repository: Repository, identifier: string, commit: string): void {
  const earlier = readIssueRecord(repository, identifier)?.baseCommits ?? [];
  updateIssueRecord(repository, identifier, { baseCommits: [...new Set([...earlier, commit])].slice(-maxBaseCommits) });
}

export function isIssueRecordOld(repository: Repository, identifier: string): boolean {
  return (entryAt(fileOf(repository, identifier))?.mtimeMs ?? 0) < Date.now() - keptMs;
}

export function eraseIssueRecord(repository: Repository, identifier: string): void {
  rmSync(fileOf(repository, identifier), { force: true });
  rmSync(pushLockOf(repository, identifier), { force: true, recursive: true });
}

export function isMovedToOtherBase({ chosenBase, namedIssue }: Repository, identifier: string): boolean {
  return Boolean(chosenBase) && namedIssue === identifier;
}

/** Work keeps the base that was chosen for it, unless this command names both the issue and another base. */
export function withIssueBase(repository: Repository, identifier: string): Repository {
  if (isMovedToOtherBase(repository, identifier)) return repository;
  const chosenBase = readIssueRecord(repository, identifier)?.chosenBase ?? repository.chosenBase;
  return chosenBase === repository.chosenBase ? repository : { ...repository, chosenBase };
}

/** The base that an issue's work is measured against. A chosen branch may since have been merged and deleted. */
export async function baseOfIssue(repository: Repository, identifier: string): Promise<Base> {
  const own = withIssueBase(repository, identifier);
  return own === repository ? findBase(own) : findBase(own).catch(() => findBase(repository));
}

/** The commit of each issue's base, unless that is gone. Most issues have the same, which is looked up once. */
export async function baseCommitsOf(repository: Repository, identifiers: string[]): Promise<Map<string, string>> {
  const known = new Map<string | undefined, Base | void>();
  const commits = new Map<string, string>();
  for (const identifier of identifiers) {
    const { chosenBase } = withIssueBase(repository, identifier);
    if (!known.has(chosenBase)) known.set(chosenBase, await baseOfIssue(repository, identifier).catch(rethrowBugs));
    const base = known.get(chosenBase);
    if (base) commits.set(identifier, base.commit);
  }
  return commits;
}
