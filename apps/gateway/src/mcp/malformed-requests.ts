import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { jsonRpcCodes, ProtocolError } from '#contract/mcp/protocol-error';
import { quoted, Refusal } from '#contract/refusal';
import { parseBody } from '../http/body.js';
import { modernVersion } from './plain-calls.js';

const supportedVersions = [modernVersion, ...SUPPORTED_PROTOCOL_VERSIONS];

export function parseMessage(body: unknown): unknown {
  try {
    return parseBody(body);
  } catch (error) {
    throw error instanceof Refusal ? ProtocolError.from(jsonRpcCodes.parseError, error) : error;
  }
}

export function notARequest(): ProtocolError {
  const message = 'The body is not a JSON-RPC 2.0 request. Use an MCP client, or POST /api/v1/OPERATION.';
  return ProtocolError.from(jsonRpcCodes.invalidRequest, new Refusal('INVALID', message));
}

/** For the older era, whose SDK server never sees the headers. */
export function requireKnownVersion(requested: string | undefined): void {
  if (requested === undefined || supportedVersions.includes(requested)) return;
  throw new ProtocolError(
    jsonRpcCodes.unsupportedProtocolVersion,
    `MCP-Protocol-Version ${quoted(requested)} is not supported. Send one of: ${supportedVersions.join(', ')}.`,
    { supported: supportedVersions, requested: requested.slice(0, 80) },
  );
}
