import type { IncomingHttpHeaders } from 'node:http';
import { type RequestId, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { isJsonContentType, SERVER_INFO_META_KEY } from '@modelcontextprotocol/server';
import { isToolName, serverInfo, type ToolResult } from '#contract/mcp/surface';

// Nearly every request is a plain tool call. The SDKs would check each against their schemas several times, and the
// newer would make a server for it, so these skip them. Anything unusual still goes to the SDKs.

export const modernVersion = '2026-07-28';

export interface PlainCall {
  id: RequestId;
  params: { name: string; arguments?: object; _meta?: object };
}

const plainParameters = ['name', 'arguments', '_meta'];

/** What the newer era adds to every result. */
const modernFields = `,"resultType":"complete","_meta":${JSON.stringify({ [SERVER_INFO_META_KEY]: serverInfo })}`;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function isPlainCall(body: unknown): body is PlainCall {
  if (!isRecord(body) || body.jsonrpc !== '2.0' || body.method !== 'tools/call' || !isRecord(body.params)) return false;
  const { name, arguments: args = {}, _meta: meta = {} } = body.params;
  return (
    (typeof body.id === 'string' || Number.isSafeInteger(body.id)) &&
    Object.keys(body).length === 4 &&
    Object.keys(body.params).every((key) => plainParameters.includes(key)) &&
    isToolName(name) &&
    isRecord(args) &&
    isRecord(meta)
  );
}

export function isPlainLegacyCall(body: unknown, protocolVersion: string | undefined): body is PlainCall {
  if (protocolVersion !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(protocolVersion)) return false;
  return (
    isPlainCall(body) && !Object.keys(body.params._meta ?? {}).some((key) => key.startsWith('io.modelcontextprotocol/'))
  );
}

/** For a request whose `_meta` the SDK has checked. */
export function isPlainModernCall(body: unknown, headers: IncomingHttpHeaders): body is PlainCall {
  return (
    isPlainCall(body) &&
    headers['mcp-protocol-version'] === modernVersion &&
    headers['mcp-method'] === 'tools/call' &&
    headers['mcp-name'] === body.params.name &&
    isJsonContentType(headers['content-type'])
  );
}

/** The JSON of the answer. The result is in it twice, and is serialised once. */
export function plainAnswer(era: 'legacy' | 'modern', id: RequestId, { content, isError }: ToolResult): string {
  const result = `"content":${JSON.stringify(content)},"structuredContent":${content[0]!.text}`;
  const rest = (isError ? ',"isError":true' : '') + (era === 'modern' ? modernFields : '');
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{${result}${rest}}}`;
}
