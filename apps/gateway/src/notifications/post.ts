import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, STATUS_CODES } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { LookupFunction } from 'node:net';
import { Refusal } from '#contract/refusal';
import { version } from '#contract/version';
import { RetryLater, SwitchOff } from '#engine/reactors/reactor';
import { checkedIpsOf } from './address.js';

const patienceSeconds = 15;

export interface Post {
  url: URL;
  headers?: Record<string, string>;
  body: string;
}

/** Resolves once the address has taken it. A rejection's message holds neither the address nor what it answered. */
export async function send(post: Post, stop: AbortSignal): Promise<void> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), patienceSeconds * 1000);
  try {
    requireSuccess(
      await answerTo(post, AbortSignal.any([stop, limit.signal])).catch((error: NodeJS.ErrnoException) => {
        if (error instanceof Refusal) throw new Error('Its name now leads to a link-local address');
        if (limit.signal.aborted) throw new Error(`It did not answer within ${patienceSeconds} seconds`);
        throw new Error(`It cannot be reached (${error.code ?? error.name})`);
      }),
    );
  } finally {
    clearTimeout(timer);
  }
}

async function answerTo({ url, headers, body }: Post, signal: AbortSignal): Promise<IncomingMessage> {
  signal.throwIfAborted();
  const ips = await Promise.race([checkedIpsOf(url), once(signal, 'abort').then(() => [])]);
  signal.throwIfAborted();
  // It connects to what was checked, so a name cannot resolve one way for the check and another for the request.
  const lookup: LookupFunction = (_name, { all }, found) =>
    all ? found(null, ips) : found(null, ips[0]!.address, ips[0]!.family);
  const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'user-agent': `Dibs/${version}`, ...headers },
    agent: false,
    lookup,
    signal,
  });
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const hangUp = (): void => reject(Object.assign(new Error(), { code: 'ECONNRESET' }));
    request.on('response', resolve).on('error', reject).on('close', hangUp).end(body);
  });
  // Only the status and the headers count, and a body could be endless.
  request.destroy();
  return response;
}

function requireSuccess({ statusCode = 0, headers }: IncomingMessage): void {
  if (statusCode >= 200 && statusCode < 300) return;
  const problem = `It answered ${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim();
  if (statusCode === 410) throw new SwitchOff(problem);
  if (statusCode >= 300 && statusCode < 400) throw new Error(`${problem}, and redirects are not followed`);
  const asked = headers['retry-after'] ?? '';
  const waitMs = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  throw waitMs > 0 ? new RetryLater(problem, waitMs) : new Error(problem);
}
