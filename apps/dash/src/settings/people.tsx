import { type ReactNode, useState } from 'react';
import { type Role, roles } from '#contract/vocabulary';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { type FieldText, Form, Options, Problem } from '../parts/form.js';
import { Loaded, Section, Table } from '../parts/page.js';
import { localTime } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';
import { Confirmed, ShownOnce } from './prompts.js';

export function Members(): ReactNode {
  const isOwner = useViewer().role === 'owner';
  const command = useCommand();
  const answer = useAnswer('list_members', {}, { source: 'directory' });
  const roleChoice = (name: string, role: Role): ReactNode => (
    <select
      aria-label={`Role of ${name}`}
      value={role}
      onChange={(event) => void command.run('set_member_role', { name, role: event.target.value as Role })}
    >
      <Options values={roles} />
    </select>
  );
  return (
    <Section title="Members" count={answer.data?.members.length}>
      <Problem message={command.refusal?.message} />
      <Loaded answer={answer}>
        {({ members }) => (
          <Table label="Members" heads={['Name', 'Role', 'Since', '']}>
            {members.map(({ name, role, createdAt }) => (
              <tr key={name}>
                <td>{name}</td>
                <td>{isOwner ? roleChoice(name, role) : role}</td>
                <td className="muted">{localTime(createdAt)}</td>
                <td className="end">
                  {isOwner && (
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
    </Section>
  );
}

export function Invitations(): ReactNode {
  const isOwner = useViewer().role === 'owner';
  const command = useCommand();
  const invitations = useAnswer('list_invitations', {}, { source: 'directory' }).data?.invitations ?? [];
  const [made, setMade] = useState<{ name: string; invitation: string }>();
  const invite = async (text: FieldText, form: HTMLFormElement): Promise<void> => {
    const result = await command.run('invite_member', { name: text('name'), role: text('role') as Role });
    if (result) form.reset();
    setMade(result);
  };
  return (
    <Section title="Invitations" count={invitations.length}>
      {invitations.length > 0 && (
        <Table label="Invitations" heads={['Name', 'Role', 'Invited by', 'Expires', '']}>
          {invitations.map(({ name, role, invitedBy, expiresAt }) => (
            <tr key={name}>
              <td>{name}</td>
              <td>{role}</td>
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
      {made && (
        <ShownOnce title={`Invitation for ${made.name}`} secret={made.invitation} onClose={() => setMade(undefined)}>
          They run <code>dibs login --server {location.origin}</code> and enter it on the page that it names.
        </ShownOnce>
      )}
    </Section>
  );
}
