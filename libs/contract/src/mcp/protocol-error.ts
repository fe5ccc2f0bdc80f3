import type { Refusal } from '../refusal.js';

export const jsonRpcCodes = {
  parseError: -32700,
  invalidRequest: -32600,
  invalidParams: -32602,
  unsupportedProtocolVersion: -32022,
};

export type ErrorResponse = {
  jsonrpc: '2.0';
  id: string | number | null;
  error: { code: number; message: string; data?: object };
};

/** A fault in the message itself, which JSON-RPC reports as an error. A tool's own refusal is a result instead. */
export class ProtocolError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: object,
  ) {
    super(message);
  }

  /** Keeps the refusal's own code, as `data.code`. */
  static from(code: number, refusal: Refusal): ProtocolError {
    return new ProtocolError(code, refusal.message, { code: refusal.code });
  }

  /** The answer to what was received. Its id is null unless that was a request with a usable one. */
  responseTo(received?: unknown): ErrorResponse {
    const { id, method } = (received ?? {}) as { id?: unknown; method?: unknown };
    const isUsable = method !== undefined && (typeof id === 'string' || typeof id === 'number');
    const { code, message, data } = this;
    return { jsonrpc: '2.0', id: isUsable ? id : null, error: { code, message, data } };
  }
}
