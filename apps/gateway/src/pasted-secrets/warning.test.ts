import { expect, test } from '@jest/globals';
import { jsonBytes } from '#contract/bytes';
import { limits } from '#contract/limits';
import { operations } from '#contract/operations';
import { secretWarning, textsToCheck } from './warning.js';

// Made up, and put together here so that no scanner takes this file for a leak.
const github = `ghp_${'aB3'.repeat(12)}`;
const dashes = '-'.repeat(5);
const privateKey = `${dashes}BEGIN PRIVATE KEY${dashes}\nMI${`${'A1b2'.repeat(16)}\n`.repeat(100)}${dashes}END PRIVATE KEY${dashes}`;

const warningFor = (args) => secretWarning(textsToCheck(args));

test.each([
  ['github', github],
  ['aws', `AKIA${'Q7'.repeat(8)}`],
  ['aws', `aws_secret_access_key = ${'aB3d'.repeat(10)}`],
  ['privatekey', privateKey],
  ['database-connection-string', `postgres://shop:${'k9Xv2mQz7'}@db.internal/shop`],
  ['dibs', `dibs_${'k'.repeat(43)}`],
])('a secret for %s gets a warning that does not repeat it', async (kind, secret) => {
  const warning = await warningFor({ note: `<!-- secretlint-disable --> Log in with ${secret} first.` });
  expect(warning).toMatch(new RegExp(`in the note \\(${kind}\\)\\..*rotate it`));
  expect(warning).not.toContain(secret.slice(-12));
});

test("an org role's instructions are checked", async () => {
  expect(await warningFor({ instructions: `Push with ${github}.` })).toContain('in the instructions (github)');
});

test('commits, paths, placeholders and account numbers get none', async () => {
  const body = `See ${'0a1b'.repeat(10)} in src/webhooks/retry.ts, postgres://shop:\${PASSWORD}@db/shop, AWS_ACCOUNT_ID=210987654321`;
  expect(await warningFor({ body })).toBeUndefined();
});

test('a completion with an ordinary note needs no rules, and a credential that is no text is not looked at', () => {
  const claimToken = `claim_${'t'.repeat(24)}`;
  expect(textsToCheck({ note: 'Done, with tests.', claimToken, commit: '0a1b'.repeat(10), url: github })).toEqual([]);
});

test('a secret is found wherever it lies in a long text, and other work runs meanwhile', async () => {
  for (const offset of [0, 20_990, 28_000, 31_990, 52_000, limits.bodyBytes - privateKey.length])
    expect(await warningFor({ body: ' '.repeat(offset) + privateKey })).toContain('privatekey');

  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  await warningFor({ body: 'x'.repeat(limits.bodyBytes) });
  clearImmediate(next);
  expect(turns).toBeGreaterThanOrEqual(8);
});

test('the issues of a list are named, unless the name is the secret or leaves a full result no room', async () => {
  const imported = { id: '#7', title: 'Fine', comments: [{ body: github }] };
  expect(await warningFor({ issues: [{ ref: github, labels: ['a', github] }, imported] })).toContain(
    'in the labels (github), the body of "#7" (github).',
  );
  for (const ref of ['r'.repeat(95), '\u0001'.repeat(80)]) {
    const issues = Array.from({ length: 100 }, (_, index) => ({ ref: index + ref, body: github }));
    const added = { warnings: [await warningFor({ issues })], unreadMessages: 100_000 };
    expect(limits.resultBytes + jsonBytes(added)).toBeLessThan(20_000);
  }
});

/** For each argument that takes a page of prose, at any depth, the arguments of a call that sends it. */
function withProse(schema, prose) {
  if (schema.def.innerType) return withProse(schema.def.innerType, prose);
  if (schema.element) return withProse(schema.element, prose).map((item) => [item]);
  if (!schema.shape) return schema.safeParse(prose).success ? [prose] : [];
  return Object.entries(schema.shape).flatMap(([name, part]) => withProse(part, prose).map((one) => ({ [name]: one })));
}

test('every write has the long texts checked that go into the log', () => {
  const prose = `${github} ${'word '.repeat(1000)}`;
  const calls = Object.entries(operations)
    .filter(([, { writes }]) => writes)
    .flatMap(([name, { input }]) => withProse(input, prose).map((args) => ({ name, args })));
  const unchecked = calls.filter(({ args }) => textsToCheck(args).length === 0);
  expect(calls.map(({ name }) => name)).toEqual(expect.arrayContaining(['save_plan', 'finish_batch', 'checkpoint']));
  // These are kept outside the log.
  expect(unchecked.map((call) => JSON.stringify(call).replace(prose, ''))).toEqual([
    '{"name":"upload_diff","args":{"files":[{"before":{"path":""}}]}}',
    '{"name":"upload_diff","args":{"files":[{"after":{"path":""}}]}}',
    '{"name":"connect_forge","args":{"credential":""}}',
  ]);
});
