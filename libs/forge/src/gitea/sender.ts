import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiRequest, Query, Sender } from '../http/api.js';
import { unless } from '../http/api.js';
import type { Answer } from '../http/faults.js';
import { Wire } from '../http/wire.js';
import type { ForgeOptions } from '../port.js';

/** Gitea's default for its largest page. A server may be set to less. */
export const pageSize = 50;

export class GiteaSender implements Sender {
  private readonly wire: Wire;
  readonly #token: string;

  constructor(
    token: string,
    private readonly options: ForgeOptions,
  ) {
    this.#token = token;
    this.wire = new Wire(options);
  }

  pageQuery(page: number): Query {
    return { page, limit: pageSize };
  }

  async send(request: ApiRequest): Promise<Answer & { secret: string }> {
    if (request.isRead) {
      const first = await this.sendOnce(request).catch(unless(['outage'], null));
      if (first && (first.status < 500 || first.headers['retry-after'])) return first;
      // If the wait is cut short, the request that follows says so.
      await sleep(this.options.retryDelayMs ?? 1000, null, { signal: this.options.signal }).catch(() => {});
    }
    return this.sendOnce(request);
  }

  tail(url: string, maxBytes: number): Promise<Response> {
    return this.wire.tail(url, { headers: this.headers() }, maxBytes);
  }

  private async sendOnce({ method, url, body }: ApiRequest): Promise<Answer & { secret: string }> {
    const response = await this.wire.fetch(url, { method, headers: this.headers(), body: JSON.stringify(body) });
    const headers = Object.fromEntries(response.headers);
    return { status: response.status, headers, data: jsonOrText(await response.text()), secret: this.#token };
  }

  private headers(): Record<string, string> {
    const json = 'application/json';
    return { authorization: `token ${this.#token}`, accept: json, 'content-type': json, 'user-agent': 'dibs' };
  }
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
