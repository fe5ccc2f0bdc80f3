import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import type { Repository } from '#workspace/repository/repository';
import { discardWarmWorktrees } from '#workspace/worktrees/warm';
import { bindingTo, chosenServer, clientFor, personKey, whoHas } from '../connection.js';
import { currentFolder, sharedGitFolder } from '../home/bindings.js';
import { readKeystore, type ServerName } from '../home/keystore.js';
import {
  projectName,
  readRunnerSettings,
  runnerSettingsOf,
  runnerKey,
  runnerKeyLabel,
  saveTestCommand,
  updateRunnerSettings,
} from '../home/runner-settings.js';

// What `dibs bind --deliver` keeps on this machine.

export interface Delivering {
  server: ServerName;
  project: string;
  runnerKey: string;
}

/**
 * Marks the repository as one that this machine delivers from, and keeps a runner key. `caller` names the project, and
 * has a person's or a runner's key. Without `verify` the test command stays as it is. Resolves to that command.
 */
export async function keepDelivery(
  { mainCheckout }: Repository,
  { caller, server, verify }: { caller: DibsClient; server: ServerName; verify?: string },
): Promise<string | undefined> {
  const key = await runnerKey(caller, server);
  const name = projectName(server, caller.options.project!);
  if (verify !== undefined) await saveTestCommand(mainCheckout, verify);
  await updateRunnerSettings((settings) => {
    settings.keys[name] = key;
    (settings.delivering ??= {})[sharedGitFolder(mainCheckout)!] = name;
  });
  return runnerSettingsOf(mainCheckout).verify;
}

/** The test command and the key stay, since `dibs run` uses them too. */
export async function forgetDelivery(repository: Repository): Promise<void> {
  await discardWarmWorktrees(repository);
  const gitFolder = sharedGitFolder(repository.mainCheckout)!;
  if (readRunnerSettings().delivering?.[gitFolder] === undefined) return;
  await updateRunnerSettings(({ delivering }) => void delete delivering?.[gitFolder]);
}

/** The runner key goes with the machine's last binding to its project. Resolves to a warning if it stays valid. */
export async function dropRunnerKey({ server, project, runnerKey: key }: Delivering): Promise<string[]> {
  const bindings = Object.values(readKeystore().bindings ?? {});
  if (bindings.some((other) => other.server === server && other.project === project)) return [];
  await updateRunnerSettings(({ keys }) => void delete keys[projectName(server, project)]);
  try {
    const runner = await whoHas(server, key);
    const person = personKey(server);
    if (!runner || !person || person === key) return [];
    const client = clientFor(server, person);
    const { name } = (await client.call('list_keys', {})).keys.find(({ id }) => id === runner.keyId) ?? {};
    // A key that the user brought along may serve elsewhere too.
    if (name?.startsWith(runnerKeyLabel)) await client.call('revoke_key', { id: runner.keyId });
    return [];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [
      `This machine's runner key is still valid. ${error.message} Then find it with \`dibs key list\`, and revoke it.`,
    ];
  }
}

/** Undefined unless the repository around `folder` is bound for delivery on this machine. It runs no git. */
export function deliveringFrom(folder: string = currentFolder()): Delivering | undefined {
  const server = chosenServer(folder);
  const project = bindingTo(server, folder)?.project;
  if (project === undefined) return undefined;
  const name = projectName(server, project);
  const { delivering, keys } = readRunnerSettings();
  const key = keys[name];
  return key && delivering?.[sharedGitFolder(folder)!] === name ? { server, project, runnerKey: key } : undefined;
}
