import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stringify } from 'smol-toml';
import { shellWords } from '#workspace/shell-words';

/** What an agent's command is made from, for one run. */
export interface AgentRun {
  /** A fresh UUID. */
  conversation: string;
  scratch: string;
  /** The job's private folder, which the agent is not given. */
  folder: string;
  /** The commands that a worker may run without asking. */
  testCommands: string[];
}

/** A worker's finished run. */
export interface Conversation {
  id: string;
  /** The start of what it printed. */
  opening: string;
  /** Runs a command in the worktree, and resolves to its standard output. */
  ask: (command: string) => Promise<string>;
}

export interface Agent {
  /** For people. It is sent to the server, so it has no arguments, which may hold secrets. */
  name: string;
  isPreset: boolean;
  command: (run: AgentRun) => string;
  /** Gives the command that reopens the conversation, when run in the worktree. */
  reopen?: (conversation: Conversation) => Promise<string | undefined>;
}

type Preset = Required<Pick<Agent, 'reopen'>> & Record<'worker' | 'reviewer', Agent['command']>;

// A worker may edit its worktree and scratch folder, and run the tests. Its other permissions stay as the user has set
// them. A reviewer can only read, whatever the user's settings allow.

const claude: Preset = {
  worker: ({ conversation, scratch, testCommands }) =>
    shellWords([
      ...['claude', '--print', '--permission-mode', 'acceptEdits', '--session-id', conversation, '--add-dir', scratch],
      ...['--settings', JSON.stringify({ permissions: { allow: testCommands.map((test) => `Bash(${test} *)`) } })],
    ]),
  reviewer: () => 'claude --print --tools Read,Grep,Glob --strict-mcp-config --no-session-persistence',
  reopen: async ({ id }) => `claude --resume ${id}`,
};

const codex: Preset = {
  worker: ({ scratch }) => shellWords(['codex', 'exec', '--sandbox', 'workspace-write', '--add-dir', scratch, '-']),
  reviewer: () => `codex exec --sandbox read-only --ephemeral -c 'mcp_servers.dibs={command="true",enabled=false}' -`,
  reopen: async ({ opening }) => {
    const id = /^session id: ([\da-f-]{36})$/m.exec(opening)?.[1];
    return id && `codex resume ${id}`;
  },
};

const gemini: Preset = {
  worker: ({ conversation, scratch, folder, testCommands }) =>
    geminiCommand(
      ['--approval-mode', 'auto_edit', '--session-id', conversation, '--include-directories', scratch],
      testCommands.map((test) => ({ toolName: 'run_shell_command', commandPrefix: test, decision: 'allow' })),
      folder,
    ),
  reviewer: ({ folder }) =>
    geminiCommand(
      ['--allowed-mcp-server-names', 'none'],
      [{ toolName: ['run_shell_command', 'write_file', 'replace'], decision: 'deny' }],
      folder,
    ),
  reopen: async ({ id }) => `gemini --resume ${id}`,
};

/** A worktree lies outside the folder that the user has trusted. `--policy` would drop the user's own rules. */
function geminiCommand(flags: string[], rules: object[], folder: string): string {
  const policy = join(folder, 'gemini-policy.toml');
  writeFileSync(policy, stringify({ rule: rules.map((rule) => ({ ...rule, priority: 900 })) }));
  const prompt = 'Follow the instructions on standard input.';
  return shellWords(['gemini', '--skip-trust', ...flags, '--admin-policy', policy, '--prompt', prompt]);
}

const opencode: Preset = {
  // It may run commands unless the user has said otherwise. A rule for the tests would replace the user's rule.
  worker: ({ conversation, scratch }) => {
    const permissions = process.env.OPENCODE_PERMISSION ?? { external_directory: { [join(scratch, '*')]: 'allow' } };
    return openCodeCommand(permissions, '--title', conversation);
  },
  // The named denials replace the user's rules of the same name, which would outrank the wildcard.
  reviewer: () =>
    openCodeCommand({
      '*': 'deny',
      edit: 'deny',
      bash: 'deny',
      task: 'deny',
      read: { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny' },
      glob: 'allow',
      grep: 'allow',
    }),
  reopen: async ({ id: title, ask }) => {
    const listed = await ask('opencode session list --max-count 30');
    const id = new RegExp(`^(ses_\\w+) +${title.slice(0, 13)}`, 'm').exec(listed)?.[1];
    return id && `opencode --session ${id}`;
  },
};

function openCodeCommand(permissions: object | string, ...flags: string[]): string {
  const text = typeof permissions === 'string' ? permissions : JSON.stringify(permissions);
  return `OPENCODE_PERMISSION=${shellWords([text])} ${shellWords(['opencode', 'run', ...flags])}`;
}

const presets = new Map(Object.entries({ claude, codex, gemini, opencode }));

/** A preset's bare name stands for its non-interactive mode. Anything else is a shell command, taken as it is. */
export function agentFor(text: string, role: 'worker' | 'reviewer'): Agent {
  const name = text.trim();
  const preset = presets.get(name);
  if (preset) return { name, isPreset: true, command: preset[role], reopen: preset.reopen };
  const program = basename(name.split(/\s/)[0]!);
  return { name: /^[\w.+-]{1,40}$/.test(program) ? program : 'command', isPreset: false, command: () => text };
}
