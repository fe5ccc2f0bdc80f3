import { randomUUID } from 'node:crypto';
import { type OutgoingHttpHeaders, request as httpRequest } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { type AgentInfo, headers } from './headers.js';
import type { Input, OperationName, Result } from './operations.js';
import type { Staffing } from './org.js';
import { type ErrorBody, Refusal } from './refusal.js';
import type { CallSource } from './repositories.js';

export interface ClientOptions extends CallSource {
  url: string;
  key: string;
  project?: string | undefined;
  session?: string | undefined;
  agent?: AgentInfo;
  /** A runner's workers, by which the org chart's work is offered to it. */
  staffing?: Staffing;
  /** Room that a result must leave for each of its grants, which a proxy adds to. */
  grantRoomBytes?: number;
  /** For a caller that repeats a call itself. By default each call gets a new one. */
  idempotencyKey?: string;
  /** How long to keep trying while the gateway is away or overloaded. The default, 0, tries once. */
  retryMs?: number;
  /** Is told of each failure after which the call is tried again. */
  onRetry?: (cause: Refusal) => void;
  /** Gives the address before each try, for a server that may come back on another port. */
  locate?: () => Promise<string>;
}

/** The gateway did not answer, so a write may or may not have been applied. */
export class Unreachable extends Refusal {
  constructor(url: string, cause: string) {
    super(
      'UNAVAILABLE',
      `No Dibs server answers at ${url} (${cause}). Start one with \`dibs serve\`, or check DIBS_URL.`,
    );
  }
}

/** Whether the same call may succeed later. */
export function mayPass(error: unknown): error is Refusal {
  return error instanceof Refusal && (error.code === 'UNAVAILABLE' || error.code === 'OVERLOADED');
}

/** Longer than the longest wait of a pull. */
const answerTimeoutMs = 58_000;

/** A typed client for the HTTP API. Each call carries an idempotency key, so trying again is always safe. */
export class DibsClient {
  constructor(readonly options: ClientOptions) {}

  with(changes: Partial<ClientOptions>): DibsClient {
    return new DibsClient({ ...this.options, ...changes });
  }

  /** Rejects with a Refusal, or with the signal's reason. */
  async call<Name extends OperationName>(name: Name, input: Input<Name>, signal?: AbortSignal): Promise<Result<Name>> {
    const body = JSON.stringify(input);
    const sent = this.headers();
    const giveUpAt = performance.now() + (this.options.retryMs ?? 0);
    for (let pauseMs = 50; ; pauseMs = Math.min(2 * pauseMs, 1000)) {
      try {
        return (await this.post(name, body, sent, signal)) as Result<Name>;
      } catch (error) {
        signal?.throwIfAborted();
        if (!mayPass(error) || performance.now() + pauseMs > giveUpAt) throw error;
        this.options.onRetry?.(error);
        await delay(pauseMs, undefined, { signal });
      }
    }
  }

  private headers(): OutgoingHttpHeaders {
    const { key, project, repository, rootCommit, session, agent = {}, grantRoomBytes, staffing } = this.options;
    const { idempotencyKey = randomUUID() } = this.options;
    const sent: OutgoingHttpHeaders = { 'content-type': 'application/json', [headers.idempotencyKey]: idempotencyKey };
    if (!/^[!-~]*$/.test(key))
      throw new Refusal('UNAUTHORIZED', 'The key has characters that no key has. Check DIBS_KEY.');
    sent.authorization = `Bearer ${key}`;
    if (session !== undefined) sent[headers.session] = session;
    if (grantRoomBytes !== undefined) sent[headers.grantRoom] = grantRoomBytes;
    if (staffing !== undefined) sent[headers.staffing] = JSON.stringify(staffing);
    for (const [name, value] of Object.entries({ ...agent, project, repository, rootCommit })) {
      // A header holds 255 characters, and an escape must not be cut in two.
      const encoded = encodeURIComponent(Buffer.from(String(value)).toString())
        .slice(0, 250)
        .replace(/%.?$/, '');
      if (value !== undefined) sent[headers[name as keyof typeof headers]] = encoded;
    }
    return sent;
  }

  private async post(name: string, body: string, sent: OutgoingHttpHeaders, signal?: AbortSignal): Promise<unknown> {
    const url = (await this.options.locate?.()) ?? this.options.url;
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new Refusal(
        'INVALID',
        `${JSON.stringify(url)} is not a server's URL. Write it like http://127.0.0.1:7437.`,
      );
    }
    const request = url.startsWith('https:') ? (await import('node:https')).request : httpRequest;
    const options = { method: 'POST', headers: sent, signal, timeout: answerTimeoutMs };
    const { status, text } = await new Promise<{ status: number; text: string }>((resolve, reject) => {
      const fail = (error: NodeJS.ErrnoException): void => reject(new Unreachable(url, error.code ?? error.message));
      const outgoing = request(`${url.replace(/\/+$/, '')}/api/v1/${name}`, options, (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
        response.on('error', fail).on('end', () => resolve({ status: response.statusCode!, text }));
      });
      outgoing
        .on('timeout', () => outgoing.destroy(new Error('timed out')))
        .on('error', fail)
        .end(body);
    });

    const answer = parsed(text);
    if (status === 200 && answer) return answer;
    if (typeof answer?.error?.code === 'string') throw Refusal.fromBody(answer as ErrorBody);
    throw new Unreachable(url, `something else answered with HTTP ${status}`);
  }
}

function parsed(text: string): Partial<ErrorBody> | undefined {
  try {
    return JSON.parse(text) as Partial<ErrorBody>;
  } catch {
    return undefined;
  }
}
