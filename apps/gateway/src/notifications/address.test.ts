import { expect, test } from '@jest/globals';
import { checkedIpsOf, hintOf, parseAddress } from './address.js';

// Nothing here connects, or asks a name server.

const resolvingTo =
  (...addresses: string[]) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
const check = (host: string, resolve = resolvingTo()) => checkedIpsOf(new URL(`http://${host}/hook`), resolve);

test.each([
  '169.254.0.1',
  '169.254.255.255',
  '2851995649',
  '0xa9.0xfe.0.1',
  '0251.0376.1',
  '169.254.0.1.',
  'name@169.254.0.1:8080',
  '[fe80::1]',
  '[FEBF::1]',
  '[::ffff:169.254.0.1]',
  '[::ffff:a9fe:1]',
  '[::169.254.0.1]',
  '[64:ff9b::169.254.0.1]',
])('%s is refused as link-local', async (host) => {
  await expect(check(host)).rejects.toMatchObject({ code: 'INVALID', message: expect.stringContaining('link-local') });
});

test.each([['169.254.0.1'], ['192.0.2.1', '169.254.0.1'], ['::ffff:169.254.0.1'], ['fe80::1%eth0']])(
  'a name that resolves to %s and so on is refused',
  async (...addresses) => {
    await expect(check('hook.test', resolvingTo(...addresses))).rejects.toThrow('link-local');
  },
);

test.each(['127.0.0.1', '10.0.0.1', '192.168.0.1', '169.253.255.255', '169.255.0.0', '::1', 'fd12::1', 'fec0::1'])(
  '%s is allowed, by itself and behind a name',
  async (address) => {
    const ips = await resolvingTo(address)();
    expect(await check(address.includes(':') ? `[${address}]` : address)).toEqual(ips);
    expect(await check('hook.test', resolvingTo(address))).toEqual(ips);
  },
);

test.each([
  ['s3cr3t.test/hook', undefined],
  ['file:///s3cr3t', undefined],
  ['https://hook.test/s3cr3t\r\nX-Header: 1', undefined],
  ['https://[s3cr3t', undefined],
  ['https://s3cr3t.test/', 'ntfy'],
  ['https://hook.test/s3cr3t.topic', 'ntfy'],
])('%j is refused without being repeated', (text, format) => {
  expect(() => parseAddress(text, format)).toThrow(/^(?!.*s3cr3t).*Write it like/);
});

test.each([
  ['https://hooks.slack.com/services/T000/B000/abcdefghijklmnop', 'slack', 'hooks.slack.com/…mnop'],
  ['https://discord.com/api/webhooks/1/abcdefghijklmnop', 'discord', 'discord.com/…mnop'],
  ['https://me:password@ntfy.sh/alerts?auth=token', 'ntfy', 'ntfy.sh/…'],
  ['https://s3cr3t-name.notdiscord.com:8443', 'webhook', '…otdiscord.com:8443'],
])('%s is taken for %s, and shown as %s', (text, format, hint) => {
  const parsed = parseAddress(text, undefined);
  expect([parsed.format, hintOf(parsed.url)]).toEqual([format, hint]);
});
