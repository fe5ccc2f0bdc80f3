import { Module } from '@nestjs/common';
import { bind, handlersOf } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { Connections } from './connections.js';
import { ForgeAccess } from './forge-access.js';
import { Rounds } from './rounds.js';
import { getWaitingText } from './waiting-text.js';

const bindings = [
  bind('connect_forge', Connections, (connections, call) => connections.connect(call)),
  bind('forge_status', Connections, (connections, call) => connections.status(call)),
  bind('disconnect_forge', Connections, (connections, call) => connections.disconnect(call)),
  bind('sync_forge', Connections, (connections, call) => connections.sync(call)),
  bind('get_waiting_text', Decisions, getWaitingText),
];

@Module({
  imports: [CallsModule],
  providers: [Connections, ForgeAccess, Rounds, ...handlersOf(bindings)],
  exports: [Rounds],
})
export class ForgeModule {
  static readonly bindings = bindings;
}
