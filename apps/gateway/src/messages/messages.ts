import { CommandHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import type { Message } from '#contract/results';
import { readMessages, sendMessage } from '#domain/messages/messages';
import { iso } from '#domain/model/time';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { readCursor } from '../results/cursor.js';
import type { Presenter } from '../results/presenter.js';

export class SendMessage extends Call<'send_message'> {}
export class ReadMessages extends Call<'read_messages'> {}

@CommandHandler(SendMessage)
class SendMessageHandler extends Handler {
  async execute(call: SendMessage): Promise<Result<'send_message'>> {
    const [{ messageIn }, presenter] = await this.decisions.present(call, (context) => sendMessage(context, call.args));
    return presenter.fit<Result<'send_message'>>({ message: messageOf(presenter, messageIn, 0) });
  }
}

/** The cursor `POSITION` reads on after that message, and `POSITION:OFFSET` within it. */
@CommandHandler(ReadMessages)
class ReadMessagesHandler extends Handler {
  async execute(call: ReadMessages): Promise<Result<'read_messages'>> {
    const [position, offset] = readCursor(call.args.cursor, 1, 2) ?? [];
    const after = offset === undefined ? position : position! - 1;
    const [{ messagesIn, upTo }, presenter] = await this.decisions.present(call, (context) =>
      readMessages(context, after),
    );
    const messages = messagesIn.map((messageIn) =>
      messageOf(presenter, messageIn, messageIn === position ? Math.max(0, offset ?? 0) : 0),
    );
    return presenter.fit<Result<'read_messages'>>({ messages, nextCursor: String(upTo) });
  }
}

function messageOf(presenter: Presenter, position: number, offset: number): Message {
  const { actor, at, data } = presenter.event(position);
  const message: Message = {
    to: data.to!,
    from: actor.member,
    session: actor.session,
    body: data.body!.slice(offset),
    at: iso(at),
  };
  presenter.allow(message, 'body', (kept) => ({
    tool: 'read_messages',
    arguments: { cursor: `${position}:${offset + kept}` },
  }));
  return message;
}

export const messages = {
  calls: { send_message: SendMessage, read_messages: ReadMessages },
  providers: [SendMessageHandler, ReadMessagesHandler],
} satisfies Capability;
