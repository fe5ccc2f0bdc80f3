import { hash } from 'node:crypto';
import { serialize } from '../../project/envelope.js';
import { Player } from '../../testing/player.js';
import { randomHistory } from '../../testing/random-history.js';
import fc from 'fast-check';

export const chainHash = (previous, json) => hash('sha256', previous + json);

/** Events as a store would hold them, with a sound chain whatever they say. */
export function chained(events) {
  let last = '';
  return events.map((event) => {
    const json = serialize(event, { commandId: 'test' });
    const { position, stream, revision } = event;
    return { position, stream, revision, json, hash: (last = chainHash(last, json)) };
  });
}

/** Queues that have each been through a seeded random history. */
export function randomQueues(count: number) {
  return fc.sample(randomHistory, { seed: 5, numRuns: count }).map((steps) => {
    const player = new Player();
    for (const step of steps) player.take(step);
    return player.queue;
  });
}
