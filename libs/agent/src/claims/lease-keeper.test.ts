import { afterEach, expect, jest, test } from '@jest/globals';
import { Refusal } from '#contract/refusal';
import { keepLease } from './lease-keeper.js';

const settings = { leaseSeconds: 0.003, idleSeconds: 60 };
const client = () => ({ call: async () => ({ settings }) });

/** Each renewal runs the next step. */
function keep(steps, more = {}) {
  const stopping = new AbortController();
  const renewals = [];
  const renew = async (told) => steps[renewals.push(told) - 1](stopping);
  return { renewals, stopping, ended: keepLease({ client, renew, signal: stopping.signal, ...more }) };
}

afterEach(() => void jest.restoreAllMocks());

const fine = () => {};
const stop = (stopping) => stopping.abort();
const refuse = (code) => () => Promise.reject(new Refusal(code, 'No.'));

test("renews with the project's settings until it is stopped", async () => {
  const { ended, renewals } = keep([fine, fine, stop]);
  expect(await ended).toBeUndefined();
  expect(renewals).toEqual([settings, settings, settings]);
});

test.each(['CLAIM_LOST', 'CLAIM_REQUIRED'])('goes on through an outage, and ends with %s', async (code) => {
  const { ended, renewals } = keep([refuse('UNAVAILABLE'), refuse('OVERLOADED'), fine, refuse(code)]);
  expect(await ended).toMatchObject({ code });
  expect(renewals).toHaveLength(4);
});

test('a claim that its holder has just ended is not reported as lost', async () => {
  const { ended } = keep([(stopping) => (stop(stopping), refuse('CLAIM_LOST')())]);
  expect(await ended).toBeUndefined();
});

test("a fresh grant is not renewed at once, though this machine's clock says that it has expired", async () => {
  const grant = { issue: { updatedAt: '2001-01-01T00:00:00Z' }, claimExpiresAt: '2001-01-01T01:00:00Z' };
  const { ended, renewals, stopping } = keep([fine], { grant });
  stopping.abort();
  await ended;
  expect(renewals).toEqual([]);
});

test("it goes on renewing when this machine's clock is set back", async () => {
  const setBack = () => void jest.spyOn(Date, 'now').mockReturnValue(0);
  const { ended, renewals } = keep([setBack, fine, stop]);
  await ended;
  expect(renewals).toHaveLength(3);
});
