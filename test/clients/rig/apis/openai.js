import { randomUUID } from 'node:crypto';
import { sendEvents, textOf } from './events.js';

/** Codex has one tool, which runs JavaScript that calls the others. */
function scriptFor({ dibs, args, shell, cwd, read, write, text }) {
  if (read) return scriptFor({ shell: `cat '${read}'` });
  if (dibs) return `text((await tools.mcp__dibs__${dibs}(${JSON.stringify(args)})).content[0].text)`;
  if (shell) {
    const options = { cmd: shell, workdir: cwd, login: false, yield_time_ms: 30_000 };
    return `text((await tools.exec_command(${JSON.stringify(options)})).output)`;
  }
  const patch = `*** Begin Patch\n*** Add File: ${write}\n${text.trimEnd().replace(/^/gm, '+')}\n*** End Patch`;
  return `text(await tools.apply_patch(${JSON.stringify(patch)}))`;
}

function itemFor(call) {
  const ids = { id: `call_${randomUUID()}`, call_id: `call_${randomUUID()}` };
  if (call.tool)
    return {
      ...ids,
      type: 'function_call',
      name: call.tool,
      namespace: call.namespace,
      arguments: JSON.stringify(call.args),
    };
  return {
    ...ids,
    type: 'custom_tool_call',
    name: 'exec',
    input: `// @exec: {"yield_time_ms": 120000}\n${scriptFor(call)}`,
  };
}

/** The Responses API, for Codex. */
export const openai = {
  path: /\/responses$/,
  usageLimit: { error: { type: 'usage_limit_reached', message: 'Used up for now.', plan_type: 'plus' } },
  toolsOf: ({ tools = [], input }) => [...tools, ...input.flatMap((item) => item.tools ?? [])].map(({ name }) => name),
  turnsOf: ({ input }) =>
    input.flatMap((item) => {
      if (item.type?.endsWith('call_output')) return { result: textOf(item.output) };
      return item.role === 'user' || item.type === 'agent_message' ? { text: textOf(item.content) } : [];
    }),

  reply(response, { text, calls }) {
    const id = `resp_${randomUUID()}`;
    const message = { type: 'message', role: 'assistant', id: `msg_${randomUUID()}` };
    const items = calls?.map(itemFor) ?? [{ ...message, content: [{ type: 'output_text', text }] }];
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    sendEvents(response, [
      { type: 'response.created', response: { id } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage } },
    ]);
  },
};
