import type { Result } from '#contract/operations';
import { inviteMember } from '#domain/directory/invitations';
import { sha256 } from '#engine/hashing';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

export const invitationPrefix = 'invite_';

export async function invite(decisions: Decisions, call: Call<'invite_member'>): Promise<Result<'invite_member'>> {
  const codeAt = (position: number): string => invitationPrefix + call.secrets.derive('invitation', position);
  const { info, position } = await decisions.inDirectory(call, (context) => {
    const position = context.directory.position + 1;
    return { info: inviteMember(context, call.args, sha256(codeAt(position))), position };
  });
  const invitation = codeAt(position);
  return { ...info, invitation, path: `/#join=${invitation}` };
}
