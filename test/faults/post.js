import { Agent, request } from 'node:http';

const agent = new Agent({ keepAlive: true, noDelay: true });

/** Resolves to the answer's body, or to nothing. With `fetch`, the agents would cost more than the gateways. */
export function post({ port }, operation, headers, args, patienceMs) {
  return new Promise((resolve) => {
    const body = JSON.stringify(args);
    const options = {
      host: '127.0.0.1',
      port,
      path: `/api/v1/${operation}`,
      method: 'POST',
      agent,
      headers: { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body), ...headers },
    };
    const sending = request(options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (part) => (text += part));
      response.on('end', () => end(JSON.parse(text))).on('error', () => end());
    });
    const timer = setTimeout(() => sending.destroy(), patienceMs);
    const end = (answer) => {
      clearTimeout(timer);
      resolve(answer);
    };
    sending.on('error', () => end()).end(body);
  });
}
