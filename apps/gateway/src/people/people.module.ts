import { Module } from '@nestjs/common';
import { listInvitations, revokeInvitation } from '#domain/directory/invitations';
import { loginState } from '#domain/directory/logins';
import { bind, handlersOf, inDirectory } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { DeviceController } from './device.controller.js';
import { invite } from './invitations.js';
import { Logins } from './logins.js';

const bindings = [
  bind('invite_member', Decisions, invite),
  inDirectory('list_invitations', listInvitations),
  inDirectory('revoke_invitation', revokeInvitation),

  bind('start_login', Logins, (logins, call) => logins.start(call)),
  inDirectory('poll_login', ({ directory }, { keyHash }) => loginState(directory, keyHash)),
  bind('describe_login', Logins, (logins, call) => logins.describe(call)),
  bind('approve_login', Logins, (logins, call) => logins.approve(call)),
  bind('accept_invitation', Logins, (logins, call) => logins.acceptInvitation(call)),
];

@Module({
  imports: [CallsModule],
  providers: [Logins, ...handlersOf(bindings)],
  controllers: [DeviceController],
})
export class PeopleModule {
  static readonly bindings = bindings;
}
