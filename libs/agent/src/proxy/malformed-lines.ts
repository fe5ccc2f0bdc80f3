import type { Readable, Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { deserializeMessage } from '@modelcontextprotocol/server';
import { type ErrorResponse, jsonRpcCodes, ProtocolError } from '#contract/mcp/protocol-error';

/** The SDK passes over a line that it cannot read, which leaves its sender waiting. This reads along, and answers those. */
export function answerMalformedLines(input: Readable, output: Writable): void {
  const decoder = new StringDecoder();
  let unfinished = '';
  // Not readline, which also ends a line at characters that JSON allows.
  input.on('data', (chunk: Buffer) => {
    const lines = decoder.write(chunk).split('\n');
    lines[0] = unfinished + lines[0]!;
    unfinished = lines.pop()!;
    for (const line of lines) {
      const response = errorResponseTo(line);
      if (response) output.write(`${JSON.stringify(response)}\n`);
    }
  });
}

function errorResponseTo(line: string): ErrorResponse | undefined {
  try {
    if (line.trim() !== '') deserializeMessage(line);
    return undefined;
  } catch (error) {
    // The parser's own message would echo the line, and any token in it.
    if (error instanceof SyntaxError) {
      const message = 'The line is not valid JSON. Send one JSON-RPC message on each line.';
      return new ProtocolError(jsonRpcCodes.parseError, message).responseTo();
    }
    const message = 'The line is not a JSON-RPC 2.0 message. Start `dibs mcp` from an MCP client.';
    return new ProtocolError(jsonRpcCodes.invalidRequest, message).responseTo(JSON.parse(line));
  }
}
