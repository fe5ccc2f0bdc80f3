import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { RetryLater, SwitchOff } from '#engine/reactors/reactor';
import { Receiver } from '../../../../test/support/receiver.js';
import { send } from './post.js';

let receiver;
beforeEach(async () => void (receiver = await Receiver.start()));
afterEach(() => receiver.close());

function failureOf(answer, signal = new AbortController().signal) {
  receiver.answer = answer;
  const url = new URL(`${receiver.url.replace('127.0.0.1', 'me:pass@localhost')}/s3cr3t`);
  return send({ url, body: '{}' }, signal).catch((error) => error);
}
const status = (code, headers?) => (response) => response.writeHead(code, 's3cr3t', headers).end('s3cr3t');

test("it sends the address's user and password, and does not wait for the end of the answer", async () => {
  expect(await failureOf((response) => response.write('endless'))).toBeUndefined();
  expect(receiver.requests[0].headers).toMatchObject({
    authorization: `Basic ${btoa('me:pass')}`,
    'content-length': '2',
  });
});

test('a redirect is not followed', async () => {
  const { message } = await failureOf(status(307, { location: `${receiver.url}/elsewhere` }));
  expect([message, receiver.requests.length]).toEqual([
    'It answered 307 Temporary Redirect, and redirects are not followed',
    1,
  ]);
});

test('Retry-After is read as seconds or as a date, and 410 switches off', async () => {
  const waitOf = (asked) => failureOf(status(429, { 'retry-after': asked }));
  expect(await waitOf('1.5')).toMatchObject({ afterMs: 1500, message: 'It answered 429 Too Many Requests' });
  expect((await waitOf(new Date(Date.now() + 3_600_000).toUTCString())).afterMs / 3_600_000).toBeCloseTo(1, 1);
  expect(await waitOf('soon')).not.toBeInstanceOf(RetryLater);
  expect(await failureOf(status(410))).toBeInstanceOf(SwitchOff);
});

test('a cut connection, a change of protocol and a stop each end the wait, and name no address', async () => {
  const stop = new AbortController();
  const failures = [
    await failureOf((response) => response.destroy()),
    await failureOf((response) => response.writeHead(101, { connection: 'upgrade', upgrade: 'other' }).end()),
    await failureOf(() => stop.abort(), stop.signal),
    await failureOf(status(200), stop.signal),
  ];
  for (const { message } of failures) expect(message).toMatch(/^It cannot be reached \(\w+\)$/);
  expect(receiver.requests).toHaveLength(3);
});
