import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Refusal } from '#contract/refusal';
import { HeldClaim, storedClaim } from './held-claim.js';

const server = 'http://127.0.0.1:1';
const grantWith = (claimToken) => ({ issue: { identifier: 'ACME-1' }, branch: 'acme-1/a', claimToken });
const claimedBy = (session) => ({
  type: 'IssueClaimed',
  actor: { keyId: 'k', session: `k:${session}` },
  data: { status: 'doing' },
});
const lapsed = { type: 'LeaseExpired', actor: {}, data: { status: 'todo' } };
const released = { type: 'ClaimReleased', actor: {}, data: { status: 'todo' } };

beforeEach(() => {
  process.env.DIBS_HOME = mkdtempSync(join(tmpdir(), 'dibs-held-'));
});
afterEach(() => {
  rmSync(process.env.DIBS_HOME, { recursive: true });
  delete process.env.DIBS_HOME;
});

/** The claim has the token "first", and a new one would get "second". */
function hold(events = []) {
  const answers = { issue_history: { events, nextCursor: null }, claim_issue: grantWith('second') };
  const client = { options: { session: 'mine' }, call: async (name) => answers[name] };
  return HeldClaim.keep({ server, client, project: 'ACME' }, grantWith('first'));
}

async function writeWithSecond(token) {
  if (token !== 'second') throw new Refusal('CLAIM_LOST', 'No longer yours.');
  return 'written';
}

test('a lease that lapsed untouched is claimed again, and the new token is kept', async () => {
  const claim = await hold([claimedBy('mine'), lapsed]);
  expect(await claim.use(writeWithSecond)).toBe('written');
  expect(storedClaim(server, ' acme-1 ')).toMatchObject({ token: 'second', earlierTokens: ['first'] });
});

test.each([
  ['a person ended it', [claimedBy('mine'), released]],
  ['another agent held the issue since', [claimedBy('mine'), lapsed, claimedBy('other'), lapsed]],
])('a claim stays lost where %s', async (_, events) => {
  const claim = await hold(events);
  await expect(claim.use(writeWithSecond)).rejects.toMatchObject({ code: 'CLAIM_LOST' });
  expect(storedClaim(server, 'ACME-1').token).toBe('first');
});

test('it follows a takeover by another process', async () => {
  const claim = await hold();
  await new HeldClaim(claim.context, claim.record).takeOver({});
  expect(await claim.use(writeWithSecond)).toBe('written');
});

test('it neither uses nor forgets a later claim on the same issue', async () => {
  const earlier = await hold();
  await HeldClaim.keep(earlier.context, grantWith('later'));
  expect(earlier.record.token).toBe('first');
  await earlier.forget();
  expect(storedClaim(server, 'ACME-1').token).toBe('later');
});
