import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt } from '../files.js';
import type { Mounts } from './mounts.js';
import { configHome, dataHome, stateHome, userHome } from './user-folders.js';

// A coding agent keeps its hooks and MCP servers beside its login and conversations. It may write only the latter.

interface Places {
  worktree: string;
  /** Goes when the command ends. */
  run: string;
  /** Goes with the worktree. */
  lasting: string;
}

interface ClientState {
  paths: () => string[];
  open: (mounts: Mounts, places: Places) => void;
}

function made(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

const claudeFolder = (): string => process.env.CLAUDE_CONFIG_DIR || join(userHome(), '.claude');
const claudeFile = (): string => join(process.env.CLAUDE_CONFIG_DIR || userHome(), '.claude.json');
const claudeRecords =
  /^(projects|sessions?(-env)?|shell-snapshots|file-history|history\.jsonl|todos|tasks|plans|debug|statsig|telemetry|backups|ide|(paste-)?cache|.*\.lock)$/;

const claude: ClientState = {
  paths: () => [claudeFolder(), claudeFile(), `${claudeFile()}.backup`],
  open(mounts, { worktree, run }) {
    mounts.layer(made(claudeFolder()), (name) => !claudeRecords.test(name));
    mounts.write(made(join(claudeFolder(), 'projects', worktree.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200))));
    mounts.write(join(claudeFolder(), '.credentials.json'));
    if (!entryAt(claudeFile())) return;
    copyFileSync(claudeFile(), join(run, 'claude.json'));
    mounts.write(claudeFile(), join(run, 'claude.json'));
  },
};

const codexFolder = (): string => process.env.CODEX_HOME || join(userHome(), '.codex');
const codexRecords = /^(\.?tmp|log|cache|shell_snapshots|history\.jsonl|installation_id|.*(\.sqlite|_cache|lock).*)$/;

const codex: ClientState = {
  paths: () => [codexFolder()],
  open(mounts) {
    mounts.layer(made(codexFolder()), (name) => !codexRecords.test(name));
    mounts.write(made(join(codexFolder(), 'sessions')));
    mounts.write(join(codexFolder(), 'auth.json'));
  },
};

const geminiFolder = (): string => join(process.env.GEMINI_CLI_HOME || userHome(), '.gemini');

const gemini: ClientState = {
  paths: () => [geminiFolder()],
  open(mounts) {
    // Its history is git repositories, and tmp/bin has programs.
    mounts.layer(made(geminiFolder()), (name) => !/^(history|projects\.json.*|state\.json)$/.test(name));
    mounts.write(made(join(geminiFolder(), 'tmp')));
    mounts.read(made(join(geminiFolder(), 'tmp', 'bin')));
    mounts.write(join(geminiFolder(), 'oauth_creds.json'));
  },
};

const opencode: ClientState = {
  paths: () => [dataHome(), stateHome(), configHome()].map((folder) => join(folder, 'opencode')),
  open(mounts, { lasting }) {
    const data = made(join(dataHome(), 'opencode'));
    // One database has its conversations, and commands and permissions too.
    mounts.write(data, made(join(lasting, 'opencode')));
    mounts.write(join(data, 'auth.json'));
    mounts.layer(made(join(stateHome(), 'opencode')), () => false);
    mounts.layer(made(join(configHome(), 'opencode')), () => true);
  },
};

const states: Record<string, ClientState> = { claude, codex, gemini, opencode };

/** The coding agents that a shell command starts. */
export function clientsIn(command: string): string[] {
  return Object.keys(states).filter((name) =>
    new RegExp(String.raw`(^|[\s/'";&|(])${name}($|[\s'";&|)])`).test(command),
  );
}

/** Call it before anything is shown, so that the state of all other clients is hidden. */
export function hideOtherClients(mounts: Mounts, used: string[]): void {
  for (const [name, { paths }] of Object.entries(states))
    if (!used.includes(name)) for (const path of paths()) mounts.hide(path);
}

export function openClients(mounts: Mounts, used: string[], places: Places): void {
  for (const name of used) states[name]?.open(mounts, places);
}
