import { sendEvents } from './events.js';

function callFor({ dibs, args, shell, cwd, read, write, text, subagent, tool }) {
  if (tool) return { name: tool, args };
  // Gemini CLI adds this argument to every tool, and passes it on.
  if (dibs) return { name: `mcp_dibs_${dibs}`, args: { ...args, wait_for_previous: true } };
  if (read) return { name: 'read_file', args: { file_path: read } };
  if (shell) return { name: 'run_shell_command', args: { command: shell, dir_path: cwd } };
  if (write) return { name: 'write_file', args: { file_path: write, content: text } };
  return { name: 'invoke_agent', args: { agent_name: 'generalist', prompt: subagent } };
}

/** What its router, which picks a model before each prompt, takes for an answer. */
const routing = JSON.stringify({ reasoning: '', complexity_reasoning: '', model_choice: 'pro', complexity_score: 90 });

/** The Gemini API, for Gemini CLI. */
export const gemini = {
  path: /:(streamG|g)enerateContent/,
  usageLimit: {
    error: {
      code: 429,
      status: 'RESOURCE_EXHAUSTED',
      message: 'Used up for today.',
      details: [
        { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId: 'RequestsPerDay' }] },
      ],
    },
  },
  toolsOf: ({ tools = [] }) =>
    tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
  turnsOf: ({ contents }) =>
    contents
      .filter(({ role }) => role === 'user')
      .flatMap(({ parts }) => parts)
      .map(({ text, functionResponse: { response } = {} }) =>
        response ? { result: response.output ?? response.error ?? JSON.stringify(response) } : { text },
      ),

  reply(response, { text, calls }, { body, tools, request }) {
    // A subagent ends with a tool call.
    if (tools.includes('complete_task')) calls ??= [{ tool: 'complete_task', args: { result: { response: text } } }];
    const wantsJson = body.generationConfig?.responseMimeType === 'application/json';
    const parts = calls?.map((call) => ({ functionCall: callFor(call) })) ?? [{ text: wantsJson ? routing : text }];
    const answer = {
      candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
    };
    if (request.url.includes(':stream')) sendEvents(response, [answer]);
    else response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  },
};
