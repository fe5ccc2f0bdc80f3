import { ForgeFault } from '../port.js';
import type { ForgeOptions } from '../port.js';

const maxAnswerBytes = 64 * 1024 * 1024;

/** Sends single requests. It follows no redirect, so a credential goes only where it was addressed. */
export class Wire {
  constructor(private readonly options: ForgeOptions) {}

  /** Resolves once the whole answer is here, so that one that stalls or breaks off is an outage too. */
  readonly fetch = (url: string, init: RequestInit = {}): Promise<Response> =>
    this.exchange(url, init, (chunks, bytes) => {
      if (bytes > maxAnswerBytes) throw new Error('its answer is over 64 MB');
      return chunks;
    });

  /** As `fetch`, but keeps only the last `maxBytes` of an answer of any length. */
  tail(url: string, init: RequestInit, maxBytes: number): Promise<Response> {
    return this.exchange(url, init, (chunks) => [Buffer.concat(chunks).subarray(-maxBytes)]);
  }

  private async exchange(
    url: string,
    init: RequestInit,
    keep: (chunks: Uint8Array[], bytesSoFar: number) => Uint8Array[],
  ): Promise<Response> {
    const { fetch: send = fetch, timeoutMs = 20_000, signal } = this.options;
    const ending = new AbortController();
    const stop = (): void => ending.abort(new Error('Dibs stopped waiting'));
    const timer = setTimeout(() => ending.abort(new Error(`it took over ${timeoutMs / 1000} s`)), timeoutMs);
    signal?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
    try {
      const response = await send(url, { ...init, redirect: 'manual', signal: ending.signal });
      let chunks: Uint8Array[] = [];
      let bytes = 0;
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        bytes += chunk.length;
        chunks.push(chunk);
        chunks = keep(chunks, bytes);
      }
      return new Response(bytes > 0 ? Buffer.concat(chunks) : null, {
        status: response.status,
        headers: response.headers,
      });
    } catch (error) {
      if (error instanceof ForgeFault) throw error;
      const { message, cause } = error as Error & { cause?: { message?: string; code?: string } };
      throw new ForgeFault(
        'outage',
        `${new URL(url).host} did not answer: ${cause?.message || cause?.code || message}.`,
      );
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
    }
  }
}
