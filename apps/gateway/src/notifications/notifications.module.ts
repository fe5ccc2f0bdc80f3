import { Module } from '@nestjs/common';
import { bind, handlersOf } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Channels } from './channels.js';
import { Notifier } from './notifier.js';

const bindings = [
  bind('add_channel', Channels, (channels, call) => channels.add(call)),
  bind('list_channels', Channels, (channels, call) => channels.list(call)),
  bind('test_channels', Channels, (channels, call) => channels.test(call)),
  bind('remove_channel', Channels, (channels, call) => channels.remove(call)),
];

@Module({ imports: [CallsModule], providers: [Channels, Notifier, ...handlersOf(bindings)] })
export class NotificationsModule {
  static readonly bindings = bindings;
}
