import { Webhook } from 'standardwebhooks';
import { utf8Bytes } from '#contract/bytes';
import type { ChannelFormat } from '#contract/notifications';
import { maskSecrets } from '#domain/model/masking';
import { abridged, excerpt } from '#domain/model/words';
import { ntfyTopicOf } from './address.js';
import { type Notification, withTexts, wordingOf } from './notification.js';
import type { Post } from './post.js';

/** What is kept secret about a channel. */
export interface Address {
  url: string;
  signingSecret: string | null;
}

/** Undefined if the result is too large for the service. */
type Format = (notification: Notification, address: Address) => Post | undefined;

const maxWebhookBytes = 20_000;
const maxSlackBlockCharacters = 3000;
const maxDiscordCharacters = 2000;
const maxNtfyBytes = 4096;
const ntfyTitleCharacters = 200;
const discordNoEmbeds = 4;
const longestTextCharacters = 4000;

const formats: Record<ChannelFormat, Format> = {
  webhook(notification, { url, signingSecret }) {
    const { id, kind, at, ...data } = notification;
    const { headline } = wordingOf(notification, oneLine);
    const body = JSON.stringify({ type: kind, timestamp: at, data: { headline, ...data } });
    if (utf8Bytes(body) > maxWebhookBytes) return undefined;
    const now = new Date();
    const headers = {
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(signingSecret!).sign(id, now, body),
    };
    return { url: new URL(url), headers, body };
  },

  slack(notification, { url }) {
    const escaped = (text: string): string =>
      text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    const { headline, lines, action } = wordingOf(notification, (text) => escaped(oneLine(text)));
    const text = [headline, ...lines].join('\n');
    if (text.length > maxSlackBlockCharacters) return undefined;
    const blocks = [
      { type: 'section', text: { type: 'plain_text', text, emoji: false } },
      { type: 'section', text: { type: 'mrkdwn', text: `<${notification.url}|${action}>`, verbatim: true } },
    ];
    const plain = { mrkdwn: false, parse: 'none', unfurl_links: false };
    return { url: new URL(url), body: JSON.stringify({ text: headline, blocks, ...plain }) };
  },

  discord(notification, address) {
    const escaped = (text: string): string => text.replace(/[\\*_~`|<>#@:[\]()]/g, '\\$&');
    const { headline, lines, action } = wordingOf(notification, (text) => escaped(oneLine(text)));
    const content = [headline, ...lines, `${action}: <${notification.url}>`].join('\n');
    if (content.length > maxDiscordCharacters) return undefined;
    const url = new URL(address.url);
    // Without it, Discord answers before it knows whether the message was saved.
    url.searchParams.set('wait', 'true');
    return { url, body: JSON.stringify({ content, allowed_mentions: { parse: [] }, flags: discordNoEmbeds }) };
  },

  // As JSON, so that no text is in a header.
  ntfy(notification, address) {
    const { headline, lines, action } = wordingOf(notification, oneLine);
    const url = new URL(address.url);
    const topic = ntfyTopicOf(url)!;
    url.pathname = url.pathname.slice(0, url.pathname.lastIndexOf(topic));
    const title = excerpt(headline, ntfyTitleCharacters);
    const message = [...lines, `${action}: ${notification.url}`].join('\n');
    const body = JSON.stringify({ topic, title, message, click: notification.url });
    return utf8Bytes(body) > maxNtfyBytes ? undefined : { url, body };
  },
};

/** The request for a notification, with its texts cut as far as the service's limits call for. */
export function postOf(notification: Notification, format: ChannelFormat, address: Address): Post {
  const masked = withTexts(notification, (text) => maskSecrets(text).toWellFormed());
  for (let room = longestTextCharacters; room > 0; room = Math.floor(room * 0.75)) {
    const cut = withTexts(masked, (text) => abridged(text, room));
    const post = formats[format](cut, address);
    if (post) return post;
  }
  throw new Error(`A notification does not fit in a ${format} message`);
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();
}
