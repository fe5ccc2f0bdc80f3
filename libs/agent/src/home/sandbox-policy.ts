import { resolve } from 'node:path';
import type { Repository } from '#workspace/repository/repository';
import { fromHome } from '#workspace/sandbox/user-folders';
import type { SandboxPolicy } from '#workspace/sandbox/policy';
import { readIssueRecord } from '#workspace/worktrees/issue-record';
import { homePath } from './home.js';
import { roleSecretFiles } from './org-settings.js';
import { runnerSettingsOf } from './runner-settings.js';

/**
 * The sandbox for commands that run these issues' code, or undefined for none. `flag` is `--sandbox` or `--no-sandbox`.
 * Without either, work that was done in a sandbox stays in one.
 */
export function sandboxPolicyFor(
  repository: Repository,
  identifiers: string | string[],
  flag?: boolean,
): SandboxPolicy | undefined {
  if (flag === false) return undefined;
  const local = runnerSettingsOf(repository.mainCheckout).sandbox ?? {};
  const wasSandboxed = (identifier: string): boolean => readIssueRecord(repository, identifier)?.sandbox !== undefined;
  if (!flag && !local.always && ![identifiers].flat().some(wasSandboxed)) return undefined;
  const { writable = [], readable = [], hidden = [], variables = [], clients = [] } = local;
  return {
    secret: [homePath(), ...storeFile(), ...roleSecretFiles()],
    writable: writable.map(fromHome),
    readable: readable.map(fromHome),
    hidden: hidden.map(fromHome),
    variables,
    clients,
  };
}

/** An embedded store need not lie in DIBS_HOME. */
function storeFile(): string[] {
  const path = /^sqlite:(?:\/\/)?(.+)/.exec(process.env.DIBS_STORE ?? '')?.[1];
  return path ? ['', '-wal', '-shm'].map((ending) => resolve(path) + ending) : [];
}
