import { Module } from '@nestjs/common';
import type { Result } from '#contract/operations';
import type { Message } from '#contract/results';
import { readMessages, sendMessage } from '#domain/messages/messages';
import { bind, handlersOf } from '../calls/binding.js';
import type { Call } from '../calls/call.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { readCursor } from '../results/cursor.js';
import type { Presenter } from '../results/presenter.js';
import { asMessage } from '../results/text-events.js';

const bindings = [bind('send_message', Decisions, send), bind('read_messages', Decisions, read)];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class MessagesModule {
  static readonly bindings = bindings;
}

async function send(decisions: Decisions, call: Call<'send_message'>): Promise<Result<'send_message'>> {
  const { messageIn } = await decisions.inProject(call, (context) => sendMessage(context, call.args));
  const presenter = decisions.presenterFor(call);
  return presenter.fit<Result<'send_message'>>({ message: await messageOf(presenter, messageIn, 0) });
}

/** The cursor `POSITION` reads on after that message, and `POSITION:OFFSET` within it. */
async function read(decisions: Decisions, call: Call<'read_messages'>): Promise<Result<'read_messages'>> {
  const [position, offset] = readCursor(call.args.cursor, 1, 2) ?? [];
  const after = offset === undefined ? position : position! - 1;
  const { messagesIn, upTo } = await decisions.inProject(call, (context) => readMessages(context, after));
  const presenter = decisions.presenterFor(call);
  const messages = await Promise.all(
    messagesIn.map((messageIn) =>
      messageOf(presenter, messageIn, messageIn === position ? Math.max(0, offset ?? 0) : 0),
    ),
  );
  return presenter.fit<Result<'read_messages'>>({ messages, nextCursor: String(upTo) });
}

async function messageOf(presenter: Presenter, position: number, offset: number): Promise<Message> {
  const message = asMessage(await presenter.event(position));
  message.body = message.body.slice(offset);
  presenter.allow(message, 'body', (kept) => ({
    tool: 'read_messages',
    arguments: { cursor: `${position}:${offset + kept}` },
  }));
  return message;
}
