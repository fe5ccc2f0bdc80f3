import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** A server on a loopback port that stands in for a webhook or a chat service. */
export class Receiver extends EventEmitter {
  /** Each is `{ path, headers, body, json }`. */
  requests = [];
  /** Replace it to fail, or to leave a request hanging. */
  answer = (response) => response.end();
  server = createServer(async (request, response) => {
    const body = await text(request);
    this.requests.push({ path: request.url, headers: request.headers, body, json: JSON.parse(body) });
    this.answer(response);
    this.emit('request');
  });

  static async start() {
    const receiver = new Receiver();
    await once(receiver.server.listen(0, '127.0.0.1').unref(), 'listening');
    receiver.url = `http://127.0.0.1:${receiver.server.address().port}`;
    return receiver;
  }

  /** Resolves to that request, counted from 1, once it has come. */
  async request(number) {
    while (this.requests.length < number) await once(this, 'request');
    return this.requests[number - 1];
  }

  close() {
    this.server.close().closeAllConnections();
  }
}
