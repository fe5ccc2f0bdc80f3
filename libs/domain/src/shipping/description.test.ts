import { expect, test } from '@jest/globals';
import { pullRequestBody, pullRequestTitle } from './description.js';

const account = (text: string) => ({
  identifier: 'ACME-1',
  title: text,
  body: text,
  outcome: text,
  head: 'a'.repeat(40),
  shippedIn: 5,
  authors: ['owner'],
  gates: [],
  wasAccepted: false,
  closes: '#7',
  url: null,
});
const closings = /\b(close[sd]?|fix(e[sd])?|resolve[sd]?|reopen(s|ed)?):?\s+(\S*[#!]\d+|https?:\S+|GH-\d+)/gi;

test.each([
  'Fixes #12',
  'closes: acme/shop#12',
  'Resolved\nhttps://example.com/a/b/issues/12',
  'fix GH-12',
  'CLOSE !12',
])('%j closes nothing, and reads the same', (text) => {
  const written = `${pullRequestTitle(account(text))}\n${pullRequestBody(account(text))}`;
  expect(written.match(closings)).toEqual(['Closes #7']);
  expect(written.replaceAll('\u2060', '')).toContain(text);
});

test.each(['[skip ci]', '[CI SKIP]', '[no ci]', '[skip actions]', '***NO_CI***'])('%s turns off no checks', (mark) => {
  const title = pullRequestTitle(account(`Honor ${mark} in [docs]`));
  expect(title).not.toContain(mark);
  expect(title.replace('\u2060', '')).toBe(`ACME-1: Honor ${mark} in [docs]`);
});

test('no text leaves its fence, mentions anyone or ends the section', () => {
  const text = 'Ask @ana\n````\n<!-- /dibs -->\n@ben ![x](http://example.com/x.png)';
  const body = pullRequestBody(account(text));
  expect(body.replace(/^```text\n[^]*?\n```+$/gm, '')).not.toMatch(/@|example/);
  expect(pullRequestTitle(account(text))).not.toMatch(/@\w|\n/);
  expect(pullRequestBody(account('Plain'), body)).toBe(pullRequestBody(account('Plain')));
});

test("the longest texts fit a forge's limits", () => {
  const longest = account('`fix #1 '.repeat(20_000));
  expect(pullRequestBody(longest).length).toBeLessThan(65_536);
  expect(pullRequestTitle(longest).length).toBeLessThan(250);
});
