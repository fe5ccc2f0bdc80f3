import { Octokit } from 'octokit';
import type { ApiRequest, Query, Sender } from '../http/api.js';
import type { Answer } from '../http/faults.js';
import { Wire } from '../http/wire.js';
import { ForgeFault, isFault } from '../port.js';
import type { ForgeOptions } from '../port.js';

export interface TokenSource {
  token(): Promise<string>;
  /** Drops a token that GitHub refused, where another can be made. */
  discard?(): void;
}

// Later versions no longer give a pull request's merge commit.
const apiVersion = '2022-11-28';
const clientErrors = Array.from({ length: 100 }, (_, index) => 400 + index);
const graphqlStatuses: Record<string, number> = {
  RATE_LIMITED: 429,
  RATE_LIMIT: 429,
  NOT_FOUND: 404,
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
};

export class GitHubSender implements Sender {
  /** Tries once more after an outage. */
  private readonly reader: Octokit;
  /** Keeps writes apart, and never repeats one. */
  private readonly writer: Octokit;

  constructor(
    root: string,
    private readonly tokens: TokenSource,
    options: ForgeOptions,
  ) {
    const baseUrl = new URL(root).origin;
    const request = { fetch: new Wire(options).fetch, log: { warn: () => {} } };
    const common = { baseUrl, userAgent: 'dibs', request };
    // A rate limit can last an hour, so it is the caller that waits.
    const throttle = { id: baseUrl, onRateLimit: () => false, onSecondaryRateLimit: () => false };
    const retry = { retries: 1, retryAfterBaseValue: options.retryDelayMs ?? 1000, doNotRetry: clientErrors };
    this.reader = new Octokit({ ...common, retry, throttle: { ...throttle, enabled: false } });
    this.writer = new Octokit({
      ...common,
      retry: { enabled: false },
      throttle: { ...throttle, enabled: options.paceWrites ?? true },
    });
  }

  pageQuery(page: number): Query {
    return { page, per_page: 100 };
  }

  async send(request: ApiRequest): Promise<Answer & { secret: string }> {
    const answer = await this.sendOnce(request);
    if (answer.status !== 401 || !this.tokens.discard) return answer;
    // GitHub did nothing for a token that it refused, so even a write may go again.
    this.tokens.discard();
    return this.sendOnce(request);
  }

  private async sendOnce({ method, url, body, etag, isRead }: ApiRequest): Promise<Answer & { secret: string }> {
    const secret = await this.tokens.token();
    const { host, pathname, search } = new URL(url);
    const headers = {
      authorization: `Bearer ${secret}`,
      'x-github-api-version': apiVersion,
      ...(etag && { 'if-none-match': etag }),
    };
    const answer = (await (isRead ? this.reader : this.writer)
      .request({ method, url: pathname + search, headers, ...(body && { data: body }) })
      .catch((error: Error & { response?: Answer }) => {
        if (error.response) return error.response;
        throw isFault(error.cause)
          ? error.cause
          : new ForgeFault('outage', `${host} gave an answer that cannot be read.`);
      })) as Answer;
    // GraphQL fails with status 200.
    const failure =
      answer.status === 200 ? (answer.data as { errors?: { type?: string }[] } | null)?.errors?.[0] : undefined;
    const failureStatus = failure && (failure.type ? (graphqlStatuses[failure.type] ?? 422) : 502);
    return { status: failureStatus ?? answer.status, headers: answer.headers, data: answer.data, secret };
  }
}
