import { Receiver } from '../support/receiver.js';

/** The kinds that each channel takes. The first is busy, so it gets summaries; the second gets single ones too. */
export const channels = { busy: ['question', 'done'], quiet: ['question'] };

/** A receiver that fails one request in four, and notes those that it takes in `deliveries`. */
export async function startWebhook(run, deliveries, random) {
  const receiver = await Receiver.start();
  const webhook = { url: receiver.url, failures: 0, toldUpTo: {}, close: () => receiver.close() };
  // Dibs waits twice as long after each failure in a row.
  const failuresInARow = {};
  receiver.answer = (response) => {
    const { path, headers, json } = receiver.requests.pop();
    const channel = path.slice(1);
    if (!run.isOver && (failuresInARow[channel] ?? 0) < 2 && random() < 0.25) {
      failuresInARow[channel] = (failuresInARow[channel] ?? 0) + 1;
      webhook.failures++;
      return random() < 0.5 ? response.writeHead(503).end() : response.destroy();
    }
    failuresInARow[channel] = 0;
    // An id ends in a position and a kind, or in the first and last position of a summary.
    const [from, to = from] = /^ch-\w+-(\d+)-(\d+)?/.exec(headers['webhook-id']).slice(1);
    const { counts = { [json.type]: 1 }, identifier } = json.data;
    deliveries.push({ channel, from: Number(from), to: Number(to), counts, identifier });
    webhook.toldUpTo[channel] = Number(to);
    return response.end();
  };
  return webhook;
}
