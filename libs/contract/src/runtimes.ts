/** A program that works on issues, known by the name that it gives over MCP or in the Dibs-Runtime header. */
interface Runtime {
  pattern: RegExp;
  title: string;
  /** The command that reopens a conversation. Its id follows directly. */
  resume?: string;
  /** Its next shell command starts in the folder where the last one ended. */
  keepsFolder?: true;
}

const runtimes: Runtime[] = [
  { pattern: /^claude(?![a-z]|.(ai|desktop))/i, title: 'Claude Code', resume: 'claude --resume ', keepsFolder: true },
  { pattern: /^codex(?![a-z])/i, title: 'Codex', resume: 'codex resume ' },
  { pattern: /^cursor(?![a-z])/i, title: 'Cursor', resume: 'agent --resume=' },
  { pattern: /^gemini(?![a-z])/i, title: 'Gemini CLI', resume: 'gemini --resume ' },
  { pattern: /^grok(?![a-z])/i, title: 'Grok', resume: 'grok --resume ' },
  { pattern: /^opencode(?![a-z])/i, title: 'OpenCode', resume: 'opencode --session ' },
  { pattern: /^pi(?![a-z])/i, title: 'Pi', resume: 'pi --session ' },
  { pattern: /^visual studio code/i, title: 'VS Code' },
  { pattern: /^cli$/, title: 'Command line' },
  { pattern: /^dibs-run$/, title: 'Runner' },
  { pattern: /^dash$/, title: 'Dash' },
];

export function knownRuntime(name: string): Runtime | undefined {
  return runtimes.find(({ pattern }) => pattern.test(name));
}

/** For people: "Codex" for `codex-mcp-client`. */
export function runtimeTitle(name: string): string {
  return knownRuntime(name)?.title ?? name;
}
