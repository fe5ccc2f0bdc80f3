import { type RequestId, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { isToolName, type ToolResult } from '#contract/mcp/surface';

// Nearly every request of the older era is a plain tool call. The SDKs would check each against their schemas several
// times, so these skip them. Anything unusual still goes to the SDKs.

export interface PlainCall {
  id: RequestId;
  params: { name: string; arguments?: object };
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function isPlainCall(body: unknown, protocolVersion: string | undefined): body is PlainCall {
  if (protocolVersion !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(protocolVersion)) return false;
  if (!isRecord(body) || body.jsonrpc !== '2.0' || body.method !== 'tools/call' || !isRecord(body.params)) return false;
  const { name, arguments: args = {}, _meta: meta = {}, task } = body.params;
  return (
    (typeof body.id === 'string' || Number.isSafeInteger(body.id)) &&
    Object.keys(body).length === 4 &&
    isToolName(name) &&
    task === undefined &&
    isRecord(args) &&
    isRecord(meta) &&
    !Object.keys(meta).some((key) => key.startsWith('io.modelcontextprotocol/'))
  );
}

/** The JSON of the answer. The result is in it twice, and is serialised once. */
export function plainAnswer(id: RequestId, { content, isError }: ToolResult): string {
  const result = `"content":${JSON.stringify(content)},"structuredContent":${content[0]!.text}`;
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{${result}${isError ? ',"isError":true' : ''}}}`;
}
