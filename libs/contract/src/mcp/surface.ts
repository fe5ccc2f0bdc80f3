import { nearest } from '../arguments.js';
import { inputSchemaOf } from '../input-schema.js';
import { type OperationName, operations } from '../operations.js';
import { quoted, Refusal } from '../refusal.js';
import { version } from '../version.js';
import { instructions, prompts } from './guidance.js';
import { jsonRpcCodes, ProtocolError } from './protocol-error.js';

// What an MCP server for Dibs answers, in the shapes that both protocol eras share.

export const serverInfo = { name: 'dibs', version };
export const serverOptions = { capabilities: { tools: {}, prompts: {} }, instructions };

const toolNames = (Object.keys(operations) as OperationName[]).filter((name) => operations[name].tool);

export function isToolName(name: unknown): name is OperationName {
  return toolNames.includes(name as OperationName);
}

/** These overwrite or take away what others rely on: the fields of an issue, a link or a claim. */
const destructiveTools: OperationName[] = ['save_issue', 'remove_relation', 'release_issue'];

function annotationsOf(name: OperationName): { readOnlyHint?: true; destructiveHint?: boolean; openWorldHint: false } {
  // A tool that does not say so is taken to reach outside systems, and Codex then asks for approval of each call.
  const openWorldHint = false;
  if (!operations[name].writes) return { readOnlyHint: true, openWorldHint };
  return { destructiveHint: destructiveTools.includes(name), openWorldHint };
}

/** Every model pays for the tool list in each conversation, so it leaves out what only a page needs. */
function toolSchemaOf(name: OperationName): { type: 'object' } {
  const schema = inputSchemaOf(name);
  const properties = Object.entries(schema.properties!).filter(([argument]) => argument !== 'seenRevision');
  return { ...schema, properties: Object.fromEntries(properties) } as { type: 'object' };
}

export const toolList = {
  tools: toolNames.map((name) => ({
    name,
    description: operations[name].description,
    inputSchema: toolSchemaOf(name),
    annotations: annotationsOf(name),
  })),
};

export const promptList = { prompts: prompts.map(({ name, description }) => ({ name, description })) };

export type PromptResult = {
  description: string;
  messages: { role: 'user'; content: { type: 'text'; text: string } }[];
};

export function promptResult(name: string): PromptResult {
  const prompt = prompts.find((candidate) => candidate.name === name);
  if (!prompt) {
    const message = `There is no prompt ${quoted(name)}. Use ${prompts.map((known) => known.name).join(' or ')}.`;
    throw new ProtocolError(jsonRpcCodes.invalidParams, message);
  }
  return {
    description: prompt.description,
    messages: [{ role: 'user', content: { type: 'text', text: prompt.text } }],
  };
}

export type ToolResult = {
  content: { type: 'text'; text: string }[];
  structuredContent: Record<string, unknown>;
  isError?: true;
};

export interface ToolCall {
  name: string;
  arguments?: object;
}

/** Runs a tool by name, and puts its result or its refusal into MCP's shape. An unknown name is a protocol error. */
export async function toolResult(
  { name, arguments: args }: ToolCall,
  run: (name: OperationName, args: object | undefined) => Promise<object>,
): Promise<ToolResult> {
  if (!isToolName(name)) {
    const message = `There is no tool ${quoted(name)}. Did you mean ${nearest(name, toolNames)}?`;
    throw ProtocolError.from(jsonRpcCodes.invalidParams, new Refusal('NOT_FOUND', message));
  }
  try {
    return carrying(await run(name, args && withoutClientArguments(args)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...carrying(error.toBody()), isError: true };
  }
}

/** Gemini CLI adds `wait_for_previous` to every schema, to order its own calls, and then sends it along. */
function withoutClientArguments(args: object): object {
  if (!('wait_for_previous' in args)) return args;
  return Object.fromEntries(Object.entries(args).filter(([name]) => name !== 'wait_for_previous'));
}

function carrying(value: object): ToolResult {
  return {
    content: [{ type: 'text', text: JSON.stringify(value) }],
    structuredContent: value as Record<string, unknown>,
  };
}
