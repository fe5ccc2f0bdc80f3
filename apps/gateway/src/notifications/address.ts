import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import type { ChannelFormat } from '#contract/notifications';
import { Refusal } from '#contract/refusal';

// An address is a secret, so no message here repeats one.

export type Resolver = (name: string) => Promise<LookupAddress[]>;

/** Clouds serve a machine's credentials in these ranges. The list matches IPv4-mapped forms by itself. */
const linkLocal = new BlockList();
linkLocal.addSubnet('169.254.0.0', 16);
linkLocal.addSubnet('fe80::', 10, 'ipv6');
// The IPv4-compatible and the NAT64 forms of the first.
linkLocal.addSubnet('::a9fe:0', 112, 'ipv6');
linkLocal.addSubnet('64:ff9b::a9fe:0', 112, 'ipv6');

const formatsOfHosts: [RegExp, ChannelFormat][] = [
  [/^hooks\.slack\.com$/, 'slack'],
  [/(^|\.)discord(app)?\.com$/, 'discord'],
  [/^ntfy\.sh$/, 'ntfy'],
];

/** The end of a shorter path would give away too much of it. */
const shortestHintedPath = 24;

export function parseAddress(text: string, named: ChannelFormat | undefined): { url: URL; format: ChannelFormat } {
  const url = /^https?:\/\/\S+$/i.test(text.trim()) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url) throw new Refusal('INVALID', 'That address is not a URL. Write it like https://example.com/hook.');
  const format = named ?? formatsOfHosts.find(([host]) => host.test(url.hostname))?.[1] ?? 'webhook';
  if (format === 'ntfy' && !ntfyTopicOf(url))
    throw new Refusal('INVALID', "An ntfy address ends in its topic's name. Write it like https://ntfy.sh/TOPIC.");
  return { url, format };
}

export function ntfyTopicOf(url: URL): string | undefined {
  return /\/([\w-]{1,64})\/?$/.exec(url.pathname)?.[1];
}

/** Where a request to it may connect. Rejects with a Refusal if any of that is link-local. */
export async function checkedIpsOf(
  url: URL,
  // Lookups share Node's few threads, so several names whose servers hang can slow the other channels.
  resolve: Resolver = (name) => lookup(name, { all: true }),
): Promise<LookupAddress[]> {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const ips = isIP(host) ? [{ address: host, family: isIP(host) }] : await resolve(host);
  if (ips.some(({ address, family }) => linkLocal.check(address.split('%')[0]!, family === 6 ? 'ipv6' : 'ipv4')))
    throw new Refusal('INVALID', 'That address is link-local, and Dibs sends nothing there. Use another.');
  return ips;
}

/** Enough to recognise an address by, and too little to use it. */
export function hintOf({ host, hostname, pathname, port }: URL): string {
  if (pathname !== '/') return `${host}/…${pathname.length >= shortestHintedPath ? pathname.slice(-4) : ''}`;
  // With no path, the secret is in the host.
  return `…${hostname.slice(Math.ceil(hostname.length / 2))}${port && `:${port}`}`;
}
