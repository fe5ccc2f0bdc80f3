import { fetchRemote, findBase } from '../repository/base.js';
import type { FetchOptions } from '../repository/fetch.js';
import { baseSource, usualDefaults } from '../repository/remotes.js';
import type { Repository } from '../repository/repository.js';
import { isMovedToOtherBase, updateIssueRecord, withIssueBase } from './issue-record.js';

/** The base without its remote, whose name differs between clones. Undefined before the first commit. */
export async function baseBranchName(repository: Repository): Promise<string | undefined> {
  return (await baseSource(repository)).branch ?? (await findBase(repository).catch(() => undefined))?.branch;
}

/** Puts the base that an issue's job has on the server into this clone's record, where `withIssueBase` finds it. */
export async function noteJobBase(
  repository: Repository,
  { identifier, base }: { identifier: string; base?: string | null },
  patience?: FetchOptions,
): Promise<void> {
  if (!base || isMovedToOtherBase(repository, identifier)) return;
  const present = await findBase(withIssueBase(repository, identifier)).catch(() => undefined);
  if (present?.branch === base) return;
  updateIssueRecord(repository, identifier, { chosenBase: await nameHere(repository, base, patience) });
}

/** What `--base` would call the branch in this clone. Empty for the default base, so that a rename is followed. */
async function nameHere(repository: Repository, branch: string, patience?: FetchOptions): Promise<string> {
  const own = await baseSource(repository);
  if (own.chosen && own.branch === branch) return own.chosen;
  if ((await baseBranchName({ ...repository, chosenBase: '' })) === branch) return '';
  const { remote, isGuess } = own.chosen ? own : await baseSource({ ...repository, chosenBase: branch });
  // To name a remote that is only a guess would allow a landing there.
  if (!remote || isGuess) return branch;
  const chosenBase = `${remote}/${branch}`;
  return (await isFormerDefault({ ...repository, chosenBase }, branch, patience)) ? '' : chosenBase;
}

/** Whether the remote has no such branch, and the name is one that default branches have. */
async function isFormerDefault(trial: Repository, branch: string, patience?: FetchOptions): Promise<boolean> {
  const isMissing = async (): Promise<boolean> => !(await findBase(trial).catch(() => undefined));
  if (!(await usualDefaults(trial)).includes(branch) || !(await isMissing())) return false;
  return (await fetchRemote(trial, patience)) === undefined && isMissing();
}
