import { randomUUID } from 'node:crypto';
import { sendEvents, textOf } from './events.js';

function claudeCodeCall({ dibs, args, shell, cwd, read, write, text, subagent }) {
  if (dibs) return [`mcp__dibs__${dibs}`, args];
  if (shell) return ['Bash', { command: cwd ? `cd '${cwd}' && ${shell}` : shell }];
  if (read) return ['Read', { file_path: read }];
  if (write) return ['Write', { file_path: write, content: text }];
  return ['Agent', { description: 'Work on an issue', prompt: subagent, run_in_background: false }];
}

function openCodeCall({ dibs, args, shell, cwd, read, write, text, subagent }) {
  if (dibs) return [`dibs_${dibs}`, args];
  if (shell) return ['bash', { command: shell, workdir: cwd, description: 'Run a command' }];
  if (read) return ['read', { filePath: read }];
  if (write) return ['write', { filePath: write, content: text }];
  return ['task', { description: 'Work on an issue', prompt: subagent, subagent_type: 'general' }];
}

/** The Messages API, for Claude Code and OpenCode. */
export const anthropic = {
  path: /\/messages(\?|$)/,
  usageLimit: { type: 'error', error: { type: 'rate_limit_error', message: 'Your account is over its rate limit.' } },
  toolsOf: ({ tools = [] }) => tools.map(({ name }) => name),
  turnsOf: ({ messages }) =>
    messages
      .filter(({ role }) => role === 'user')
      .flatMap(({ content }) => (typeof content === 'string' ? [{ text: content }] : content))
      .map((part) => (part.type === 'tool_result' ? { result: textOf(part.content) } : { text: part.text })),

  reply(response, { text, calls }, { body, request }) {
    const callFor = /opencode/i.test(request.headers['user-agent']) ? openCodeCall : claudeCodeCall;
    const blocks = calls?.map((call) => {
      const [name, input] = call.tool ? [call.tool, call.args] : callFor(call);
      const start = { type: 'tool_use', id: `toolu_${randomUUID().replaceAll('-', '')}`, name, input: {} };
      return { start, delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) } };
    }) ?? [{ start: { type: 'text', text: '' }, delta: { type: 'text_delta', text } }];
    const usage = { input_tokens: 100, output_tokens: 10 };
    const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: body.model, usage };
    sendEvents(response, [
      { type: 'message_start', message: { ...message, content: [] } },
      ...blocks.flatMap(({ start, delta }, index) => [
        { type: 'content_block_start', index, content_block: start },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: calls ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]);
  },
};
