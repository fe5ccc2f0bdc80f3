import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stringify } from 'smol-toml';
import { shellWords } from '#workspace/shell-words';
import { ClaudeReport } from '../usage/claude.js';
import { CodexReport } from '../usage/codex.js';
import { GeminiReport } from '../usage/gemini.js';
import { OpenCodeReport } from '../usage/opencode.js';
import type { Measure, Report, Usage } from '../usage/report.js';

/** What an agent's command is made from, for one run. */
export interface AgentRun {
  /** A fresh UUID, or with `resumes` the id that the agent gave its conversation. */
  conversation: string;
  resumes?: boolean;
  /** Its share of the run's budget. */
  maxCostUsd?: number;
  scratch: string;
  /** The job's private folder, which the agent is not given. */
  folder: string;
  /** The commands that a worker may run without asking. */
  testCommands: string[];
  /** It runs in Dibs's sandbox. */
  isSandboxed?: boolean;
}

export interface Agent {
  /** For people. It is sent to the server, so it has no arguments, which may hold secrets. */
  name: string;
  isPreset: boolean;
  command: (run: AgentRun) => string;
  /** Gives the command that reopens a conversation, when run in the worktree. */
  reopen?: (conversation: string) => string;
  /** It takes the id that it is given for its conversation. Others choose their own. */
  takesId?: boolean;
  stopSignal?: NodeJS.Signals;
  /** It stops by itself at `maxCostUsd`, and tells its cost only then. */
  stopsAtCost?: boolean;
  /** What it says of its own usage. */
  reports?: Measure[];
  /** Reads one run's output. `earlier` is what was counted of the conversation that it resumes. */
  newReport?: (earlier: Usage) => Report;
}

type Preset = Required<Pick<Agent, 'reopen' | 'reports' | 'newReport'>> &
  Pick<Agent, 'takesId' | 'stopSignal' | 'stopsAtCost'> &
  Record<'worker' | 'reviewer', Agent['command']>;

// A worker may edit its worktree and scratch folder, and run the tests. Its other permissions stay as the user has set
// them. A reviewer can only read, whatever the user's settings allow.

const claude: Preset = {
  worker: ({ conversation, resumes, maxCostUsd, scratch, testCommands }) =>
    claudeCommand(maxCostUsd, [
      ...[
        '--permission-mode',
        'acceptEdits',
        resumes ? '--resume' : '--session-id',
        conversation,
        '--add-dir',
        scratch,
      ],
      ...['--settings', JSON.stringify({ permissions: { allow: testCommands.map((test) => `Bash(${test} *)`) } })],
    ]),
  reviewer: ({ maxCostUsd }) =>
    claudeCommand(maxCostUsd, ['--tools', 'Read,Grep,Glob', '--strict-mcp-config', '--no-session-persistence']),
  reopen: (conversation) => `claude --resume ${conversation}`,
  takesId: true,
  stopsAtCost: true,
  reports: ['tokens', 'costUsd'],
  newReport: (earlier) => new ClaudeReport(earlier),
};

/** It tells its cost only at the end, so it has to stop by itself. */
function claudeCommand(maxCostUsd: number | undefined, flags: string[]): string {
  const cap = maxCostUsd === undefined ? [] : ['--max-budget-usd', Math.max(maxCostUsd, 1e-6).toFixed(6)];
  return shellWords(['claude', '--print', ...flags, '--output-format', 'stream-json', '--verbose', ...cap]);
}

const codexWithoutDibs = ['-c', 'mcp_servers.dibs={command="true",enabled=false}'];

const codex: Preset = {
  worker: ({ conversation, resumes, scratch, isSandboxed }) =>
    shellWords([
      ...['codex', 'exec', '--sandbox', 'workspace-write', '--add-dir', scratch, '--json'],
      // The server has no key there, and Codex would not start without it.
      ...(isSandboxed ? codexWithoutDibs : []),
      ...(resumes ? ['resume', conversation, '-'] : ['-']),
    ]),
  reviewer: () =>
    shellWords(['codex', 'exec', '--sandbox', 'read-only', '--ephemeral', '--json', ...codexWithoutDibs, '-']),
  reopen: (conversation) => `codex resume ${conversation}`,
  reports: ['tokens'],
  newReport: (earlier) => new CodexReport(earlier),
};

const gemini: Preset = {
  worker: ({ conversation, resumes, scratch, folder, testCommands }) =>
    geminiCommand(
      [
        '--approval-mode',
        'auto_edit',
        resumes ? '--resume' : '--session-id',
        conversation,
        '--include-directories',
        scratch,
      ],
      testCommands.map((test) => ({ toolName: 'run_shell_command', commandPrefix: test, decision: 'allow' })),
      folder,
    ),
  reviewer: ({ folder }) =>
    geminiCommand(
      ['--allowed-mcp-server-names', 'none'],
      [{ toolName: ['run_shell_command', 'write_file', 'replace'], decision: 'deny' }],
      folder,
    ),
  reopen: (conversation) => `gemini --resume ${conversation}`,
  takesId: true,
  // Given time to clean up, it drops the conversation that was under way.
  stopSignal: 'SIGKILL',
  reports: ['tokens'],
  newReport: () => new GeminiReport(),
};

/** A worktree lies outside the folder that the user has trusted. `--policy` would drop the user's own rules. */
function geminiCommand(flags: string[], rules: object[], folder: string): string {
  const policy = join(folder, 'gemini-policy.toml');
  writeFileSync(policy, stringify({ rule: rules.map((rule) => ({ ...rule, priority: 900 })) }));
  const prompt = 'Follow the instructions on standard input.';
  return shellWords([
    'gemini',
    '--skip-trust',
    ...flags,
    '--output-format',
    'stream-json',
    '--admin-policy',
    policy,
    '--prompt',
    prompt,
  ]);
}

const opencode: Preset = {
  // It may run commands unless the user has said otherwise. A rule for the tests would replace the user's rule.
  worker: ({ conversation, resumes, scratch }) => {
    const permissions = process.env.OPENCODE_PERMISSION ?? { external_directory: { [join(scratch, '*')]: 'allow' } };
    return openCodeCommand(permissions, resumes ? '--session' : '--title', conversation);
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
  reopen: (conversation) => `opencode --session ${conversation}`,
  reports: ['tokens', 'costUsd'],
  newReport: () => new OpenCodeReport(),
};

function openCodeCommand(permissions: object | string, ...flags: string[]): string {
  const text = typeof permissions === 'string' ? permissions : JSON.stringify(permissions);
  const output = ['--format', 'json', '--print-logs', '--log-level', 'ERROR'];
  return `env OPENCODE_PERMISSION=${shellWords([text])} ${shellWords(['opencode', 'run', ...flags, ...output])}`;
}

const presets = new Map(Object.entries({ claude, codex, gemini, opencode }));

/** A preset's bare name stands for its non-interactive mode. Anything else is a shell command, taken as it is. */
export function agentFor(text: string, role: 'worker' | 'reviewer'): Agent {
  const name = text.trim();
  const preset = presets.get(name);
  if (preset) {
    const { worker, reviewer, ...traits } = preset;
    // With no shell above it, a stopped agent has time to end its tools and to save its conversation.
    return { name, isPreset: true, command: (run) => `exec ${preset[role](run)}`, ...traits };
  }
  const program = basename(name.split(/\s/)[0]!);
  return { name: /^[\w.+-]{1,40}$/.test(program) ? program : 'command', isPreset: false, command: () => text };
}
