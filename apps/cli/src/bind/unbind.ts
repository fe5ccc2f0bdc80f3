import { orNothing } from '#agent/claims/worktree-reports';
import { clientFor, personKey, whoHas } from '#agent/connection';
import { deliveringFrom, dropRunnerKey, forgetDelivery } from '#agent/delivery/delivering';
import { currentFolder, findBinding, saveBinding } from '#agent/home/bindings';
import type { Binding } from '#agent/home/keystore';
import { Refusal } from '#contract/refusal';
import { clearAgentFolder, stopIgnoringAgentFolders } from '#workspace/clients/agent-folder';
import { letIntoGit } from '#workspace/clients/exclude';
import { wiringPartsOf } from '#workspace/clients/parts';
import { agentWorktreesFolder } from '#workspace/clients/table';
import { saveChosenBase } from '#workspace/repository/base';
import { type Repository, requireRepository } from '#workspace/repository/repository';
import { listWorktrees } from '#workspace/worktrees/list';
import { type OutputOptions, printResult, printWarnings } from '../terminal/output.js';
import { installedLaunch, wiredRoot } from './launch.js';

export async function unbind(options: OutputOptions): Promise<void> {
  const repository = await requireRepository(currentFolder());
  const root = wiredRoot(repository);
  const binding = findBinding(root);
  if (!binding) return printResult(options, { unbound: false }, () => `${root} is not bound.`);

  const files = binding.clients.flatMap(wiringPartsOf).map(({ unwire }) => unwire(root, installedLaunch()));
  letIntoGit(repository);
  await orNothing(removeAgentFolder(repository, root));
  const warnings = [
    ...files.flatMap(({ outcome, message }) => (outcome === 'skipped' ? [message!] : [])),
    ...(await revokeKeyOf(binding)),
  ];
  const delivering = deliveringFrom(root);
  await forgetDelivery(repository);
  await saveBinding(root, undefined);
  await saveChosenBase(repository, '');
  if (delivering) warnings.push(...(await dropRunnerKey(delivering)));
  printWarnings(warnings);
  printResult(
    options,
    { unbound: true, project: binding.project, files, warnings },
    () =>
      `Unbound ${root}. The project ${binding.project} and the worktrees stay.${delivering ? ' This machine no longer pushes or lands its work.' : ''}`,
  );
}

/** While a worktree is left in it, it stays, and stays ignored. */
async function removeAgentFolder(repository: Repository, root: string): Promise<void> {
  const isInUse = (await listWorktrees(repository)).some(({ path }) =>
    path.replaceAll('\\', '/').includes(`/${agentWorktreesFolder}/`),
  );
  if (clearAgentFolder(repository, root) && !isInUse) stopIgnoringAgentFolders(repository);
}

/** Revokes a key that `dibs bind` made. Resolves to a warning if it stays valid. */
export async function revokeKeyOf({ server, key, ownKeyId }: Binding): Promise<string[]> {
  if (ownKeyId === undefined) return [];
  try {
    if (await whoHas(server, key))
      await clientFor(server, personKey(server) ?? key).call('revoke_key', { id: ownKeyId });
    return [];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [`The old key is still valid. ${error.message} Then run \`dibs key revoke ${ownKeyId}\`.`];
  }
}
