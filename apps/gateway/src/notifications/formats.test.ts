import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { postOf } from './formats.js';

const signingSecret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const link = 'https://dibs.test/p/ACME/issues/ACME-1';
const common = { id: 'ch-00000000-7-question', at: '2030-01-01T00:00:00.000Z', project: 'ACME', url: link };
const question = (text: string, options: string[] = []) => ({
  ...common,
  kind: 'question',
  identifier: 'ACME-1',
  title: text.slice(0, 1000),
  by: 'ada',
  text,
  options,
});

function sent(notification, format, url = 'https://chat.test/base/topic?auth=a') {
  const post = postOf(notification, format, { url, signingSecret });
  return { ...post, json: JSON.parse(post.body) };
}

test('a webhook is signed, and has the text as it was written', () => {
  const { body, headers } = sent(question('Which\n<b>one</b>?', ['This']), 'webhook');
  expect(headers['webhook-id']).toBe(common.id);
  expect(new Webhook(signingSecret).verify(body, headers)).toEqual({
    type: 'question',
    timestamp: common.at,
    data: {
      headline: 'ACME-1 has a question: Which <b>one</b>?',
      project: 'ACME',
      identifier: 'ACME-1',
      title: 'Which\n<b>one</b>?',
      by: 'ada',
      text: 'Which\n<b>one</b>?',
      options: ['This'],
      url: link,
    },
  });
});

test("in Slack, an issue's text is plain, and the only link is ours", () => {
  const { json } = sent(question('<!channel> *a* & <https://x.test|b>'), 'slack');
  const escaped = '&lt;!channel&gt; *a* &amp; &lt;https://x.test|b&gt;';
  expect(json).toMatchObject({ text: `ACME-1 has a question: ${escaped}`, mrkdwn: false, parse: 'none' });
  expect(json.blocks.map(({ text }) => [text.type, text.text])).toEqual([
    ['plain_text', `${json.text}\nFrom ada: ${escaped}`],
    ['mrkdwn', `<${link}|Answer it>`],
  ]);
});

test("in Discord, an issue's text mentions nobody, and starts no line", () => {
  const { json, url } = sent({ ...question('@everyone <@1>\r\n# [a](https://x.test) \\`b`'), title: 'T' }, 'discord');
  expect([url.search, json.allowed_mentions]).toEqual(['?auth=a&wait=true', { parse: [] }]);
  expect(json.content.split('\n')).toEqual([
    'ACME-1 has a question: T',
    'From ada: \\@everyone \\<\\@1\\> \\# \\[a\\]\\(https\\://x.test\\) \\\\\\`b\\`',
    `Answer it: <${link}>`,
  ]);
});

test("ntfy gets JSON at its server's root, and no text in a header", () => {
  const { json, url, headers } = sent(question('a\r\nX-Email: b\u202e', ['c']), 'ntfy');
  expect([url.href, headers]).toEqual(['https://chat.test/base/?auth=a', undefined]);
  expect(json).toEqual({
    topic: 'topic',
    title: 'ACME-1 has a question: a X-Email: b',
    message: `From ada: a X-Email: b\nOption 1: c\nAnswer it: ${link}`,
    click: link,
  });
});

test.each(['a', '&', '*', '😀', '\u0001', '\ud800', '"'])(
  'texts full of %j are cut to fit, and the link stays',
  (unit) => {
    const long = unit.repeat(30_000);
    const notices = Array(10).fill({ kind: 'approval', identifier: 'ABCDEFGHIJ-100000', title: unit.repeat(500) });
    const summary = { ...common, kind: 'summary', counts: { approval: 100_000 }, notices };
    for (const notification of [question(long, Array(10).fill(unit.repeat(200))), summary]) {
      const [webhook, slack, discord, ntfy] = ['webhook', 'slack', 'discord', 'ntfy'].map((one) =>
        sent(notification, one),
      );
      expect(Buffer.byteLength(webhook.body)).toBeLessThanOrEqual(20_000);
      expect(slack.json.blocks[0].text.text.length).toBeLessThanOrEqual(3000);
      expect(discord.json.content.length).toBeLessThanOrEqual(2000);
      expect(Buffer.byteLength(ntfy.body)).toBeLessThanOrEqual(4096);
      for (const { body } of [webhook, slack, discord, ntfy]) {
        expect(body).toContain(link);
        expect(body).not.toMatch(/\\ud[89a-f]/);
      }
    }
  },
);

test.each(['webhook', 'slack', 'discord', 'ntfy'])(
  'a key that was pasted into a question does not reach %s',
  (format) => {
    const { body } = sent(question(`Is dibs_${'k'.repeat(43)} right?`, [`dibs_${'k'.repeat(43)}`]), format);
    expect([body.includes('kkkk'), body.includes('masked')]).toEqual([false, true]);
  },
);

test.each(['webhook', 'slack', 'discord', 'ntfy'])('in %s, a long question keeps its start and its end', (format) => {
  const { body } = sent({ ...question(`I tried ${'😀 this, '.repeat(2000)}Which currency?`), title: 'T' }, format);
  expect(body).toMatch(/I tried .*….*Which currency\?/);
  expect(body).not.toMatch(/\\ud[89a-f]/);
});
