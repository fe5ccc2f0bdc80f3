import { CommandHandler, QueryHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { inviteMember, listInvitations, revokeInvitation } from '#domain/directory/invitations';
import { sha256 } from '#engine/hashing';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';

export class InviteMember extends Call<'invite_member'> {}
export class ListInvitations extends Call<'list_invitations'> {}
export class RevokeInvitation extends Call<'revoke_invitation'> {}

export const invitationPrefix = 'invite_';

@CommandHandler(InviteMember)
class InviteMemberHandler extends Handler {
  async execute(call: InviteMember): Promise<Result<'invite_member'>> {
    const codeAt = (position: number): string => invitationPrefix + call.secrets.derive('invitation', position);
    const { info, position } = await this.decisions.inDirectory(call, (context) => {
      const position = context.directory.position + 1;
      return { info: inviteMember(context, call.args, sha256(codeAt(position))), position };
    });
    return { ...info, invitation: codeAt(position) };
  }
}

@QueryHandler(ListInvitations)
class ListInvitationsHandler extends Handler {
  execute(call: ListInvitations): Promise<Result<'list_invitations'>> {
    return this.decisions.inDirectory(call, listInvitations);
  }
}

@CommandHandler(RevokeInvitation)
class RevokeInvitationHandler extends Handler {
  execute(call: RevokeInvitation): Promise<Result<'revoke_invitation'>> {
    return this.decisions.inDirectory(call, (context) => revokeInvitation(context, call.args));
  }
}

export const invitations = {
  calls: { invite_member: InviteMember, list_invitations: ListInvitations, revoke_invitation: RevokeInvitation },
  providers: [InviteMemberHandler, ListInvitationsHandler, RevokeInvitationHandler],
} satisfies Capability;
