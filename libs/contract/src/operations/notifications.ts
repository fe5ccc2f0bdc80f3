import { z } from 'zod';
import { listOf, textOfCharacters } from '../fields.js';
import { type ChannelFormat, channelFormats, type NoticeKind, noticeKinds } from '../notifications.js';
import { command, query } from '../operation.js';

export interface ChannelInfo {
  id: string;
  format: ChannelFormat;
  kinds: NoticeKind[];
  addedBy: string;
  addedAt: string;
}

export interface ChannelStatus extends ChannelInfo {
  /** Enough of the address to recognise it. Null where the gateway cannot read that. */
  hint: string | null;
  /** One that is `failing` is tried again. One that is `off` needs an owner. */
  state: 'ok' | 'failing' | 'off';
  problem: string | null;
  failingSince: string | null;
}

const id = z.string().regex(/^ch-[0-9a-f]{8}$/, 'is not the id of a channel; write it like ch-1a2b3c4d');

export const notificationOperations = {
  add_channel: command<{ channel: ChannelInfo; secret: string | null; warnings: string[] }>()({
    description: "Sends the project's notifications to an address. A webhook's signing secret is shown this once.",
    input: {
      url: textOfCharacters(2000),
      format: z.enum(channelFormats).optional().describe('By default the one that the host calls for, or webhook'),
      kinds: listOf(z.enum(noticeKinds), 20).optional().describe('By default question, review, approval and held'),
    },
    access: 'owner',
  }),
  list_channels: query<{ channels: ChannelStatus[] }>()({
    description: 'Where notifications go, and whether they arrive. It shows no whole address.',
    input: {},
    access: 'owner',
  }),
  test_channels: command<{ tests: { id: string; delivered: boolean; problem: string | null }[] }>()({
    description: 'Sends a test to one channel, or to all. A channel that takes it is tried again at once.',
    input: { id: id.optional() },
    access: 'owner',
  }),
  remove_channel: command<{ channel: ChannelInfo }>()({
    description: "Ends a channel's notifications, and erases its address.",
    input: { id },
    access: 'owner',
  }),
};
