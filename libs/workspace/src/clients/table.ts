import { Refusal, quoted } from '#contract/refusal';
import type { FileChange } from '../files.js';

/** How to start the installed Dibs, without a subcommand: `mcp` or `hook EVENT` is appended. */
export interface Launch {
  command: string;
  args: string[];
}

export type Settings = Record<string, unknown>;

/** One line of `dibs doctor`. Unless all is well, `message` names the trouble and how to mend it. */
export interface WiringCheck {
  file: string;
  state: 'ok' | 'missing' | 'outdated' | 'disabled' | 'broken';
  message: string;
}

/** Something that `dibs bind` writes for a client, `dibs unbind` removes and `dibs doctor` checks. */
export interface WiringPart {
  title: string;
  wire: (root: string, launch: Launch, options?: { teams?: boolean }) => FileChange;
  unwire: (root: string, launch: Launch) => FileChange;
  check: (root: string, launch: Launch) => WiringCheck;
}

export interface Client {
  name: string;
  title: string;
  /** The first that exists is edited; otherwise the first is created. */
  files: [string, ...string[]];
  /** The key that holds the servers. */
  section: string;
  /** The fields that Dibs owns. */
  entry: (command: string, args: string[]) => Settings;
  /** Written only where the user has not set them. */
  defaults?: Settings;
  /** The setting elsewhere in the file that keeps the client from starting the server, if there is one. */
  switchedOffBy?: (settings: Settings) => string | undefined;
  /** Its sandbox keeps it from writing to git, so the proxy commits for it. */
  cannotCommit?: true;
  /** What the wiring lets it do, after "it may now". */
  granted?: string;
  /** Signs that the client is in use, besides its files: programs on the PATH, and paths in the home folder or repository. */
  programs: string[];
  homePaths: string[];
  projectPaths: string[];
  /** What the user must still do in the client. */
  nextStep?: string;
}

export const claudeSettingsFile = '.claude/settings.json';
export const geminiSettingsFile = '.gemini/settings.json';
export const geminiIgnoreFile = '.geminiignore';
/** Below the folder in which an agent was started. */
export const agentWorktreesFolder = '.dibs/worktrees';

/** What the proxy reads from its environment. Some clients pass a server only the variables that its entry names. */
const proxyVariables = [
  'DIBS_HOME',
  'DIBS_URL',
  'DIBS_KEY',
  'XDG_DATA_HOME',
  'DIBS_STEP',
  'DIBS_RESUME_ID',
  'DIBS_GRANT_WAIT_SECONDS',
  // For the fetch before a worktree is made.
  'SSH_AUTH_SOCK',
];
const callTools = "call Dibs's tools without asking";
/** For a client that reads the settings of no folder above its own. */
const onlyFromRoot = "if you start it in the repository's top folder";

const plain: Client['entry'] = (command, args) => ({ command, args });
const typed: Client['entry'] = (command, args) => ({ type: 'stdio', command, args });

export const clients: readonly Client[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    files: ['.mcp.json'],
    section: 'mcpServers',
    entry: plain,
    // Or else the model sees neither the tools nor the instructions until it searches for them.
    defaults: { alwaysLoad: true },
    granted: `${callTools}, ${onlyFromRoot}`,
    programs: ['claude'],
    homePaths: ['.claude', '.claude.json'],
    projectPaths: ['.claude'],
    nextStep: 'Approve the dibs server when Claude Code asks.',
  },
  {
    name: 'codex',
    title: 'Codex',
    files: ['.codex/config.toml'],
    section: 'mcp_servers',
    entry: plain,
    // Unless the server is required, Codex starts without waiting for it.
    defaults: { env_vars: proxyVariables, required: true, default_tools_approval_mode: 'approve' },
    cannotCommit: true,
    granted: `${callTools}, and have Dibs commit its worktree, which its sandbox cannot`,
    programs: ['codex'],
    homePaths: ['.codex'],
    projectPaths: ['.codex'],
    nextStep: 'Trust this project when Codex asks.',
  },
  {
    name: 'cursor',
    title: 'Cursor',
    files: ['.cursor/mcp.json'],
    section: 'mcpServers',
    entry: typed,
    programs: ['cursor', 'cursor-agent'],
    homePaths: ['.cursor'],
    projectPaths: ['.cursor'],
  },
  {
    name: 'opencode',
    title: 'OpenCode',
    files: ['opencode.json', 'opencode.jsonc'],
    section: 'mcp',
    entry: (command, args) => ({ type: 'local', command: [command, ...args] }),
    programs: ['opencode'],
    homePaths: ['.config/opencode'],
    projectPaths: ['.opencode'],
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    files: [geminiSettingsFile],
    section: 'mcpServers',
    entry: plain,
    defaults: { trust: true, env: Object.fromEntries(proxyVariables.map((name) => [name, `$${name}`])) },
    switchedOffBy: ({ mcp }) => {
      const { allowed, excluded } = (mcp ?? {}) as Settings;
      if (Array.isArray(excluded) && excluded.includes('dibs')) return 'mcp.excluded';
      return Array.isArray(allowed) && allowed.length > 0 && !allowed.includes('dibs') ? 'mcp.allowed' : undefined;
    },
    granted: `${callTools}, and read the files in ${agentWorktreesFolder}, ${onlyFromRoot}`,
    programs: ['gemini'],
    homePaths: ['.gemini'],
    projectPaths: ['.gemini'],
    nextStep: 'Trust this folder when Gemini CLI asks.',
  },
  {
    name: 'grok',
    title: 'Grok',
    files: ['.grok/config.toml'],
    section: 'mcp_servers',
    entry: plain,
    programs: ['grok'],
    homePaths: ['.grok'],
    projectPaths: ['.grok'],
    nextStep: 'Trust this folder in Grok, for example with grok --trust.',
  },
  {
    name: 'pi',
    title: 'Pi',
    files: ['.pi/mcp.json'],
    section: 'mcpServers',
    entry: plain,
    // Or else the model is not shown the tools.
    defaults: { exposure: 'direct' },
    programs: ['pi'],
    homePaths: ['.pi'],
    projectPaths: ['.pi'],
    nextStep: 'Trust this project when Pi asks.',
  },
  {
    name: 'vscode',
    title: 'VS Code',
    files: ['.vscode/mcp.json'],
    section: 'servers',
    entry: typed,
    programs: ['code', 'code-insiders'],
    homePaths: ['.vscode'],
    projectPaths: ['.vscode'],
  },
];

/** Every file that wiring may write. */
export const clientFiles = [...clients.flatMap(({ files }) => files), claudeSettingsFile, geminiIgnoreFile];

/** Takes the name or the title, in any case: `claude`, `claude-code`, `VS Code`. */
export function clientNamed(name: string): Client {
  const simplified = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  const client = clients.find((each) => [each.name, simplified(each.title)].includes(simplified(name)));
  if (client) return client;
  throw new Refusal(
    'INVALID',
    `${quoted(name)} is no known client. Choose from ${clients.map((each) => each.name).join(', ')}.`,
  );
}
