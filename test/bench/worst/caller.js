import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';

const agent = new Agent({ keepAlive: true, timeout: 30_000 });

/** The HTTP API over node:http, which takes far less of the cores than fetch. */
export class Caller {
  constructor(url, key, headers = {}) {
    Object.assign(this, { url, key, headers });
  }

  with(headers) {
    return new Caller(this.url, this.key, { ...this.headers, ...headers });
  }

  as(session) {
    return this.with({ 'dibs-session': session });
  }

  async post(path, body, signal) {
    const headers = { authorization: `Bearer ${this.key}`, 'content-type': 'application/json', ...this.headers };
    const response = await new Promise((resolve, reject) =>
      request(this.url + path, { method: 'POST', headers, agent, signal }, resolve)
        .on('error', reject)
        .end(body),
    );
    return text(response);
  }

  async call(operation, args = {}, signal) {
    return resultIn(operation, await this.post(`/api/v1/${operation}`, JSON.stringify(args), signal));
  }
}

/** Throws unless the answer is a result or, with `refused`, that very refusal. */
export function resultIn(operation, answer, refused) {
  const result = JSON.parse(answer);
  if (result.error?.code === refused) return result;
  throw new Error(`${operation}: ${result.error ? `${result.error.code}: ${result.error.message}` : 'not refused'}`);
}
