import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import type { CallSource } from '#contract/repositories';
import { rootCommitOf } from '#workspace/repository/root-commit';
import { sharedGitFolder } from './home/bindings.js';
import { type Binding, readKeystore, updateKeystore } from './home/keystore.js';

/** A repository of the project. It has a folder if it is bound on this machine. */
export interface OtherRepository extends CallSource {
  folder?: string;
}

export function areUnrelated(one: CallSource, other: CallSource): boolean {
  return one.rootCommit !== undefined && other.rootCommit !== undefined && one.rootCommit !== other.rootCommit;
}

export interface OtherRepositories {
  /** Those that are bound to the project on this machine, and those that its open issues know, which may be clones. */
  others: OtherRepository[];
  /** A server of release 0.1.0 knows nothing of repositories. */
  isServerTooOld: boolean;
}

export async function otherRepositories(
  client: DibsClient,
  { server, project }: Pick<Binding, 'server' | 'project'>,
  root: string,
): Promise<OtherRepositories> {
  const others: OtherRepository[] = [];
  for (const [gitFolder, binding] of Object.entries(readKeystore().bindings ?? {})) {
    if (binding.server !== server || binding.project !== project || gitFolder === sharedGitFolder(root)) continue;
    const other = await boundRepository(gitFolder, binding);
    if (other) others.push(other);
  }
  const known = await knownToServer(client.with({ project }));
  return { others: [...others, ...(known ?? [])], isServerTooOld: known === undefined };
}

/** Undefined if it has been removed since. */
async function boundRepository(gitFolder: string, binding: Binding): Promise<OtherRepository | undefined> {
  if (!existsSync(gitFolder)) return undefined;
  const folder = basename(gitFolder) === '.git' ? dirname(gitFolder) : gitFolder;
  const rootCommit =
    binding.rootCommit ?? (await rootCommitOf({ root: folder, mainCheckout: folder, commonDir: gitFolder }));
  // It was bound before its first commit, or by release 0.1.0. From now on its issues say where they were filed.
  if (rootCommit !== binding.rootCommit) {
    await updateKeystore(({ bindings }) => {
      if (bindings?.[gitFolder]) bindings[gitFolder].rootCommit = rootCommit;
    });
  }
  return { repository: binding.repository, rootCommit, folder };
}

async function knownToServer(client: DibsClient): Promise<OtherRepository[] | undefined> {
  try {
    const { repositories } = await client.call('list_repositories', {});
    return repositories.map(({ name, rootCommit }) => ({
      repository: name ?? undefined,
      rootCommit: rootCommit ?? undefined,
    }));
  } catch (error) {
    if (error instanceof Refusal && error.code === 'NOT_FOUND') return undefined;
    throw error;
  }
}
