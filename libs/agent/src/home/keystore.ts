import type { CallSource } from '#contract/repositories';
import type { ProcessRef } from '#workspace/worktrees/processes';
import { ensureHome, homePath, readHomeFile, writeHomeFile } from './home.js';

const fileName = 'keystore.json';
const keystoreVersion = 1;

/** A server's URL, or `local` for the one that runs from this DIBS_HOME, whose port may change. */
export type ServerName = string;
export const localServerName = 'local';

export interface Binding extends CallSource {
  server: ServerName;
  project: string;
  /** The agent key of this repository. */
  key: string;
  /** Set where `dibs bind` made the key, which is then no other repository's, and ends with the binding. */
  ownKeyId?: string;
  clients: string[];
  /** The user's shell command for each new worktree. */
  setup?: string;
}

export interface StoredClaim {
  server: ServerName;
  identifier: string;
  branch: string;
  token: string;
  /** Tokens of this same claim from before it was moved, or taken again after a lapse. */
  earlierTokens: string[];
  session: string;
  savedAt: string;
  /** The git folder of the repository in which it was claimed. */
  repository?: string;
  inWave?: boolean;
  isReview?: boolean;
  /** The `dibs mcp` and the `dibs next --shell` that renew it, or did. */
  proxy?: ProcessRef;
  shell?: ProcessRef;
  /** The coding agent that started the proxy, and its conversation. */
  window?: ProcessRef;
  resumeId?: string;
}

export interface Keystore {
  version: number;
  /** An owner's person key for the server that runs from this DIBS_HOME. */
  localOwnerKey?: string;
  /** Person keys by server, the newest last. */
  logins?: Record<ServerName, string>;
  /** By the git folder that a repository's worktrees share. */
  bindings?: Record<string, Binding>;
  claims?: StoredClaim[];
  /** The conversation that each open window of a coding agent is in, which changes with /clear and /resume. */
  windows?: (ProcessRef & { resumeId: string })[];
  /** The latest issues that an idle teammate was told to take, each with that teammate. */
  nudges?: string[];
}

export const keystorePath = (): string => homePath(fileName);

export function readKeystore(): Readonly<Keystore> {
  return readHomeFile<Keystore>(fileName, keystoreVersion) ?? { version: keystoreVersion };
}

/** Many agents' processes write the keystore, so each change is made under a lock. */
export async function updateKeystore<Answer>(change: (keystore: Keystore) => Answer): Promise<Answer> {
  ensureHome();
  const unlock = await lockKeystore();
  try {
    const keystore: Keystore = structuredClone(readKeystore());
    const answer = change(keystore);
    writeHomeFile(fileName, keystore);
    return answer;
  } finally {
    try {
      await unlock();
    } catch {
      // It was taken over as stale.
    }
  }
}

let lockfile: typeof import('proper-lockfile') | undefined;

async function lockKeystore(): Promise<() => Promise<void> | void> {
  const { lock, lockSync } = (lockfile ??= await import('proper-lockfile'));
  const options = { realpath: false, stale: 5000, onCompromised: () => undefined };
  try {
    // It is nearly always free, and this way saves five trips to another thread.
    return lockSync(keystorePath(), options);
  } catch {
    return lock(keystorePath(), {
      ...options,
      retries: { retries: 200, minTimeout: 5, maxTimeout: 100, randomize: true },
    });
  }
}
