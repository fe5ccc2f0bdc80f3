import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { ChannelInfo } from '#contract/operations/notifications';
import { iso } from '#domain/model/time';
import { channels } from '#domain/notifications/events';
import type { ProjectEvent } from '#domain/project/catalogue';
import type { Project } from '#domain/project/project';
import { Engine } from '#engine/engine';
import { type Progress, type Reactor, SwitchOff } from '#engine/reactors/reactor';
import { Reactors } from '#engine/reactors/reactors';
import { Secrets } from '#engine/secrets';
import { Composer, dashLink, type Notice, noticesOf } from './composer.js';
import { type Address, postOf } from './formats.js';
import { send } from './post.js';

const gather = {
  quietMs: 2000,
  maxMs: 60_000,
  promisesMore: (event: ProjectEvent) => event.type === 'IssueCreated' && event.data.importId !== undefined,
};
/** Slack takes about one message a second, and the other chat services little more. */
const chatPauseMs = 1000;

export const missingAddress = 'Its address is not in this store, as after a restore. Remove it, and add it again';

/** The name of a channel's reactor, and of its secret. */
export const nameOf = (prefix: string, channelId: string): string => `notify-${prefix}-${channelId}`;

/** Sends notifications, with one reactor for each channel, so that a dead one delays no other. */
@Injectable()
export class Notifier implements OnModuleDestroy {
  readonly reactors: Reactors;
  private readonly stopping = new AbortController();
  private gatewayUrl = '';

  constructor(
    private readonly engine: Engine,
    private readonly secrets: Secrets,
  ) {
    this.reactors = new Reactors(engine, async (prefix) => {
      const { loop } = await engine.queue(prefix);
      return channels.of(loop.state).map((channel) => this.reactorOf(prefix, channel));
    });
  }

  start(gatewayUrl: string): void {
    this.gatewayUrl = gatewayUrl;
    this.reactors.start();
  }

  onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    return this.reactors.stop();
  }

  dashUrlOf({ settings }: Project): string {
    return settings.dashUrl ?? this.gatewayUrl;
  }

  /** Resolves to what went wrong, if anything did. */
  async test(project: Project, { id, format }: ChannelInfo): Promise<Error | undefined> {
    const { prefix } = project;
    const notification = {
      kind: 'test' as const,
      id: `${id}-test-${randomUUID()}`,
      at: iso(this.engine.clock.now),
      project: prefix,
      url: dashLink(this.dashUrlOf(project), prefix, 'board'),
    };
    const error = await this.addressOf(prefix, id)
      .then((address) => send(postOf(notification, format, address), this.stopping.signal))
      .then(
        () => undefined,
        (error: Error) => error,
      );
    if (!this.stopping.signal.aborted) await this.reactors.noteTry(prefix, nameOf(prefix, id), error);
    return error;
  }

  private reactorOf(prefix: string, channel: ChannelInfo): Reactor<Notice[]> {
    return {
      name: nameOf(prefix, channel.id),
      gather,
      select(event) {
        const notices = noticesOf(event).filter(({ kind }) => channel.kinds.includes(kind));
        return notices.length > 0 ? notices : undefined;
      },
      react: (notices, progress) => this.deliver(prefix, channel, notices.flat(), progress),
    };
  }

  private async deliver(prefix: string, channel: ChannelInfo, notices: Notice[], progress: Progress): Promise<void> {
    const { signal } = progress;
    const { loop } = await this.engine.queue(prefix);
    // The events were read from the store, which may be ahead of this gateway.
    await loop.refresh();
    const roster = await this.engine.currentDirectory();
    const composer = new Composer(this.engine.store, loop, channel.id, this.dashUrlOf(loop.state), roster);
    for (const [index, { position, notification }] of (await composer.compose(notices)).entries()) {
      if (index > 0) await progress.pass(position - 1);
      if (index > 0 && channel.format !== 'webhook') await pause(chatPauseMs, undefined, { signal });
      await send(postOf(notification, channel.format, await this.addressOf(prefix, channel.id)), signal);
    }
  }

  private async addressOf(prefix: string, channelId: string): Promise<Address> {
    const address = await this.secrets.read<Address>(nameOf(prefix, channelId));
    if (!address) throw new SwitchOff(missingAddress);
    return address;
  }
}
