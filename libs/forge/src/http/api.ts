import { z } from 'zod';
import { ForgeFault, isFault } from '../port.js';
import { refusalOf } from './faults.js';
import type { Answer } from './faults.js';

export type Method = 'GET' | 'POST' | 'PATCH' | 'PUT' | 'DELETE';
export type Query = Record<string, string | number | undefined>;

export interface ApiRequest {
  method: Method;
  url: string;
  body?: object;
  etag?: string;
  /** It changes nothing, so it may be repeated, and need not be paced. */
  isRead: boolean;
}

/** How one forge is spoken to. `send` resolves with any answer, and names the secret that it used. */
export interface Sender {
  send(request: ApiRequest): Promise<Answer & { secret: string }>;
  /** The query for one page of a list, at the forge's largest size. */
  pageQuery(page: number): Query;
}

const maxPages = 100;

/** A forge's REST API: addresses, faults, the shape of answers, and lists. */
export class Api {
  /** It ends if the clock jumps back. */
  private limit: { fault: ForgeFault; since: number } | null = null;

  constructor(
    readonly root: string,
    private readonly sender: Sender,
  ) {}

  async get<T>(path: string, shape: z.ZodType<T>, query: Query = {}): Promise<T> {
    return this.parse(await this.read(path, query), shape);
  }

  async write<T>(method: Method, path: string, body: object | undefined, shape: z.ZodType<T>): Promise<T> {
    return this.parse(await this.send({ method, url: this.root + path, body, isRead: false }), shape);
  }

  /** With an `etag`, the answer's status may be 304. */
  read(path: string, query: Query, etag?: string): Promise<Answer> {
    const url = new URL(this.root + path);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    return this.send({ method: 'GET', url: url.href, etag, isRead: true }, etag ? 304 : undefined);
  }

  async page<T>(
    path: string,
    shape: z.ZodType<T[]>,
    query: Query,
    page: number,
  ): Promise<{ items: T[]; answer: Answer }> {
    const answer = await this.read(path, { ...query, ...this.sender.pageQuery(page) });
    return { items: this.parse(answer, shape), answer };
  }

  /** Every page. `hasMore` is for the lists that carry no link to their next page. */
  async list<T>(
    path: string,
    shape: z.ZodType<T[]>,
    query: Query = {},
    hasMore: (answer: Answer, itemsSoFar: number) => boolean = hasNextPage,
  ): Promise<T[]> {
    const all: T[] = [];
    for (let page = 1; page <= maxPages; page++) {
      const { items, answer } = await this.page(path, shape, query, page);
      all.push(...items);
      if (items.length === 0 || !hasMore(answer, all.length)) return all;
    }
    throw new ForgeFault('invalid', `${path} has more than ${maxPages} pages, which is more than Dibs reads.`);
  }

  /** Any status from 300 on is a fault, but for `expectedStatus`. */
  async send(request: ApiRequest, expectedStatus?: number): Promise<Answer> {
    // Asking on during a rate limit can get the credential banned.
    const now = Date.now();
    if (this.limit && this.limit.since <= now && now < (this.limit.fault.retryAt ?? 0)) throw this.limit.fault;
    const { secret, ...answer } = await this.sender.send(request);
    if (answer.status < 300 || answer.status === expectedStatus) return answer;
    const refusal = refusalOf(answer, { ...request, secret });
    if (refusal.kind === 'rate-limit') this.limit = { fault: refusal, since: Date.now() };
    throw refusal;
  }

  parse<T>(answer: Answer, shape: z.ZodType<T>): T {
    const parsed = shape.safeParse(answer.data);
    if (parsed.success) return parsed.data;
    const where = parsed.error.issues[0]?.path.join('.');
    const detail = where ? ` (at ${where})` : '';
    throw new ForgeFault(
      'outage',
      `${this.root} does not answer as the forge's API does${detail}. Check its address and kind.`,
    );
  }
}

/** Only whether there is a link counts. Its address is the forge's idea of itself, and is not followed. */
export function hasNextPage({ headers }: Answer, itemsSoFar = Infinity): boolean {
  return /rel="next"/.test(headers.link ?? '') || itemsSoFar < Number(headers['x-total-count']);
}

/** For the lists that give no total, or that of one page. They end with an empty page. */
export const untilEmpty = (): boolean => true;

/** Gives `fallback` in place of faults of these kinds. */
export function unless<T>(kinds: ForgeFault['kind'][], fallback: T): (error: unknown) => T {
  return (error) => {
    if (isFault(error, ...kinds)) return fallback;
    throw error;
  };
}

export const ignored = z.unknown();
