import { type ReactNode, useState } from 'react';
import type { Result } from '#contract/operations';
import { type Role, roles } from '#contract/vocabulary';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { type FieldText, Form, Options, Problem } from '../parts/form.js';
import { Loaded, Section, Table } from '../parts/page.js';
import { localTime } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';
import { Confirmed, ShownOnce } from './prompts.js';

const powers: Record<Role, string> = {
  owner: 'An owner does everything, which includes changing settings, and removing members and other owners.',
  member: 'A member works on issues and manages their own keys, but not settings or other members.',
  auditor: 'An auditor reads everything and changes nothing. Their agents stop, and their lanes are emptied.',
};

/** An arrow key changes a closed list's value, so a choice only proposes the role. */
function RoleChoice({ name, role }: { name: string; role: Role }): ReactNode {
  const command = useCommand();
  const [proposed, setProposed] = useState<Role>();
  const close = (): void => (setProposed(undefined), command.dismiss());
  const confirm = async (): Promise<void> => {
    if (await command.run('set_member_role', { name, role: proposed! })) close();
  };
  return (
    <>
      <select aria-label={`Role of ${name}`} value={role} onChange={(event) => setProposed(event.target.value as Role)}>
        <Options values={roles} />
      </select>
      {proposed && (
        <Dialog title={`Change the role of ${name} from ${role} to ${proposed}?`} onClose={close}>
          <Form
            command={command}
            onSubmit={confirm}
            submit={`Make ${proposed}`}
            actions={
              <button type="button" onClick={close}>
                Cancel
              </button>
            }
          >
            <p>{powers[proposed]}</p>
          </Form>
        </Dialog>
      )}
    </>
  );
}

function InvitationLink({ made, onClose }: { made: Result<'invite_member'>; onClose: () => void }): ReactNode {
  return (
    <ShownOnce title={`Invitation for ${made.name}`} secret={location.origin + made.path} onClose={onClose}>
      Send it to them in private. It signs one browser in, until {localTime(made.expiresAt)}, and a chat's preview does
      not use it up. Once in, they can approve their own <code>dibs login</code> here.
    </ShownOnce>
  );
}

export function Members(): ReactNode {
  const isOwner = useViewer().role === 'owner';
  const command = useCommand();
  const answer = useAnswer('list_members', {}, { source: 'directory' });
  const [made, setMade] = useState<Result<'invite_member'>>();
  const owners = answer.data?.members.filter(({ role }) => role === 'owner') ?? [];
  // The last owner can neither step down nor be removed.
  const mayChange = (role: Role): boolean => isOwner && (role !== 'owner' || owners.length > 1);
  const inviteAgain = async (name: string): Promise<void> =>
    setMade(await command.run('invite_member', { name, again: true }));
  return (
    <Section title="Members" count={answer.data?.members.length}>
      <Problem message={command.refusal?.message} />
      <Loaded answer={answer}>
        {({ members }) => (
          <Table label="Members" heads={['Name', 'Role', 'Since', '']}>
            {members.map(({ name, role, createdAt }) => (
              <tr key={name}>
                <td>{name}</td>
                <td>{mayChange(role) ? <RoleChoice name={name} role={role} /> : role}</td>
                <td className="muted">{localTime(createdAt)}</td>
                <td className="end">
                  {isOwner && (
                    <button
                      className="quiet"
                      aria-label={`Sign-in link for ${name}`}
                      onClick={() => void inviteAgain(name)}
                    >
                      Sign-in link
                    </button>
                  )}
                  {mayChange(role) && (
                    <Confirmed
                      verb="Remove"
                      subject={name}
                      consequence="Their keys are revoked, and the issues in their lanes return to the shared pool."
                      act={(run) => run('remove_member', { name })}
                    />
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
      {made && <InvitationLink made={made} onClose={() => setMade(undefined)} />}
    </Section>
  );
}

export function Invitations(): ReactNode {
  const isOwner = useViewer().role === 'owner';
  const command = useCommand();
  const invitations = useAnswer('list_invitations', {}, { source: 'directory' }).data?.invitations ?? [];
  const [made, setMade] = useState<Result<'invite_member'>>();
  const invite = async (text: FieldText, form: HTMLFormElement): Promise<void> => {
    const result = await command.run('invite_member', { name: text('name'), role: text('role') as Role });
    if (result) form.reset();
    setMade(result);
  };
  return (
    <Section title="Invitations" count={invitations.length}>
      {invitations.length > 0 && (
        <Table label="Invitations" heads={['Name', 'Role', 'Invited by', 'Expires', '']}>
          {invitations.map(({ name, role, invitedBy, expiresAt, again }) => (
            <tr key={name}>
              <td>{name}</td>
              <td>{again ? `${role}, to sign in again` : role}</td>
              <td>{invitedBy}</td>
              <td className="muted">{localTime(expiresAt)}</td>
              <td className="end">
                {isOwner && (
                  <Confirmed
                    verb="Withdraw"
                    subject={`the invitation of ${name}`}
                    consequence="It stops working at once."
                    act={(run) => run('revoke_invitation', { name })}
                  />
                )}
              </td>
            </tr>
          ))}
        </Table>
      )}
      {isOwner && (
        <Form className="form inline" command={command} onSubmit={invite} submit="Invite">
          <input name="name" aria-label="Name to invite" placeholder="Name" required autoComplete="off" />
          <select name="role" aria-label="Role to invite as" defaultValue="member">
            <Options values={roles} />
          </select>
        </Form>
      )}
      {made && <InvitationLink made={made} onClose={() => setMade(undefined)} />}
    </Section>
  );
}
