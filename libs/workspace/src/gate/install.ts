import { renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal, quoted } from '#contract/refusal';
import {
  confinedPath,
  entryAt,
  explainFailure,
  isInside,
  readIfPresent,
  realTarget,
  replaceFile,
  type FileChange,
} from '../files.js';
import { git } from '../repository/git.js';
import { hooksFolder } from '../repository/hooks.js';
import type { Repository } from '../repository/repository.js';
import { blockEnd, hookBlock, workflow, workflowHeader } from './scripts.js';

const workflowFile = '.github/workflows/check-commit-message.yml';
const movedHook = 'commit-msg.before-dibs';
const installedBlock = new RegExp(`^# >>> dibs commit gate, format (\\d+)\\n[^]*?^${blockEnd}\\n`, 'm');
const shellShebang = /^#!.*[/ ](ba|da|k|z)?sh( .*)?\n/;

/** Installs the commit-msg hook and the GitHub workflow. Safe to repeat, also with another prefix. */
export async function installGate(
  repository: Repository,
  projectPrefix: string,
): Promise<{ hook: FileChange; workflow: FileChange }> {
  const prefix = projectPrefix.trim().toUpperCase();
  if (!/^[A-Z][A-Z0-9]{1,9}$/.test(prefix)) {
    throw new Refusal(
      'INVALID',
      `${quoted(projectPrefix)} is no project prefix. Use 2 to 10 letters or digits, a letter first.`,
    );
  }
  const hooks = await hooksFolder(repository, repository.root);
  const hookFile = join(outsideHuskysOwn(hooks.path), 'commit-msg');
  return {
    hook: await orSkipped(hookFile, () => installHook(repository, hookFile, prefix)),
    workflow: await orSkipped(join(repository.root, workflowFile), async () => installWorkflow(repository, prefix)),
  };
}

async function orSkipped(file: string, install: () => Promise<Omit<FileChange, 'file'>>): Promise<FileChange> {
  try {
    return { file, ...(await install()) };
  } catch (error) {
    return { file, outcome: 'skipped', message: explainFailure(file, error) };
  }
}

/** Husky regenerates `.husky/_`, whose hooks run the user's from the folder above. */
function outsideHuskysOwn(folder: string): string {
  return basename(folder) === '_' && basename(dirname(folder)) === '.husky' ? dirname(folder) : folder;
}

async function installHook(repository: Repository, file: string, prefix: string): Promise<Omit<FileChange, 'file'>> {
  const folder = realTarget(dirname(file));
  if (!folder || entryAt(folder)?.isDirectory() === false) {
    throw new Refusal(
      'INVALID',
      `Git's hooks are off: ${dirname(file)} is no folder. Change core.hooksPath, then try again.`,
    );
  }
  const inGitFolder = isInside(repository.commonDir, folder);
  const shared = !inGitFolder && !isInside(repository.root, folder) && !isInside(repository.mainCheckout, folder);
  if (shared) await git(repository.root, ['config', '--local', 'dibs.gatePrefix', prefix]);

  const entry = entryAt(file);
  // Read byte for byte, so that a hook in any encoding survives.
  const before = entry?.isFile() ? readIfPresent(file, 'latin1') : undefined;
  const underHusky = basename(folder) === '.husky';
  const runs = underHusky || process.platform === 'win32' || Boolean((entry?.mode ?? 0) & 0o100);
  const block = hookBlock(shared ? undefined : prefix);
  const notes = shared
    ? ['Other repositories may share this hook. It checks only those that set dibs.gatePrefix.']
    : inGitFolder
      ? []
      : ['Commit the hook, so that other worktrees get it.'];

  let after = before === undefined ? undefined : withBlock(file, before, block, { runs, underHusky });
  if (after !== undefined && after === before && runs) return { outcome: 'unchanged' };
  if (after === undefined && entry) {
    const moved = join(folder, movedHook);
    if (entryAt(moved))
      throw new Refusal('CONFLICT', `Both ${file} and ${moved} exist. Keep one of them, then try again.`);
    renameSync(file, moved);
    notes.push(`The earlier hook is now ${movedHook}, and runs after the check if it is executable.`);
    after = `#!/bin/sh\n${block}earlier="$(dirname "$0")/${movedHook}"\nif [ -x "$earlier" ]; then exec "$earlier" "$@"; fi\n`;
  }
  const mode = entry?.isFile() ? entry.mode | 0o100 : 0o755;
  replaceFile(file, Buffer.from(after ?? `#!/bin/sh\n${block}`, 'latin1'), mode);
  return { outcome: 'written', message: notes.join(' ') || undefined };
}

/** The block goes first, since a hook may end in `exit` or `exec`. Undefined for a hook that cannot hold it. */
function withBlock(
  file: string,
  hook: string,
  block: string,
  { runs, underHusky }: { runs: boolean; underHusky: boolean },
): string | undefined {
  const installed = installedBlock.exec(hook);
  if (installed) {
    requireKnownFormat(file, installed[1]);
    return hook.replace(installedBlock, () => block);
  }
  const shebang = shellShebang.exec(hook)?.[0] ?? (underHusky ? '' : undefined);
  return runs && shebang !== undefined ? shebang + block + hook.slice(shebang.length) : undefined;
}

function installWorkflow({ root }: Repository, prefix: string): Omit<FileChange, 'file'> {
  const path = confinedPath(root, workflowFile);
  const before = readIfPresent(path)?.replaceAll('\r\n', '\n');
  if (before === workflow(prefix)) return { outcome: 'unchanged' };
  if (before !== undefined && !before.startsWith(workflowHeader)) {
    requireKnownFormat(workflowFile, /^# Written by dibs gate install, format (\d+)/.exec(before)?.[1]);
    throw new Refusal(
      'CONFLICT',
      `${workflowFile} is your own, so it was left as it is. Remove it to get the one from Dibs.`,
    );
  }
  replaceFile(path, workflow(prefix));
  return { outcome: 'written', message: 'Commit the workflow to check pull requests.' };
}

function requireKnownFormat(file: string, format: string | undefined): void {
  if (Number(format) > 1) throw new Refusal('INVALID', `${file} was written by a newer Dibs. Upgrade Dibs.`);
}
