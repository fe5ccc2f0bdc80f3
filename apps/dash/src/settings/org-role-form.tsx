import type { ReactNode } from 'react';
import type { OrgRoleDetail } from '#contract/operations/org';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FieldText, Form, linesOf, Options } from '../parts/form.js';
import { Choices, chosenIn } from './choices.js';
import { changesTo } from './org-role-changes.js';

interface OrgRoleFormProps {
  earlier: OrgRoleDetail | undefined;
  roles: OrgRoleDetail[];
  onClose: () => void;
}

export function OrgRoleForm({ earlier, roles, onClose }: OrgRoleFormProps): ReactNode {
  const command = useCommand();
  const members = useAnswer('list_members', {}, { source: 'directory' }).data?.members;
  if (!members) return null;
  const workers = members.filter(({ role }) => role !== 'auditor').map(({ name }) => name);
  const save = async (text: FieldText, form: HTMLFormElement): Promise<void> => {
    const { changed, clear } = changesTo(earlier, {
      instructions: text('instructions').trim(),
      labels: linesOf(text('labels')),
      paths: linesOf(text('paths')),
      reportsTo: text('reportsTo'),
      members: chosenIn(form, 'members'),
      worker: text('worker').trim(),
    });
    const saved = await (earlier
      ? command.run('edit_org_role', { name: earlier.name, ...changed, clear })
      : command.run('add_org_role', { name: text('name'), ...changed }));
    if (saved) onClose();
  };
  return (
    <Dialog title={earlier ? `Edit ${earlier.name}` : 'Add a role'} onClose={onClose} wide>
      <Form command={command} onSubmit={save} submit="Save role" draft={earlier ? undefined : 'new role'}>
        <div className="fields">
          {!earlier && (
            <Field label="Name">
              <input name="name" placeholder="backend" required autoComplete="off" />
            </Field>
          )}
          <Field label="Reports to">
            <select name="reportsTo" defaultValue={earlier?.reportsTo ?? ''}>
              <option value="">nobody</option>
              <Options values={roles.map(({ name }) => name).filter((name) => name !== earlier?.name)} />
            </select>
          </Field>
          <Field label="Worker" hint="Optional. As a runner's own settings call it.">
            <input name="worker" defaultValue={earlier?.worker ?? ''} autoComplete="off" />
          </Field>
        </div>
        <div className="fields">
          <Field label="Labels" hint="One a line. An issue with any of them is routed here.">
            <textarea name="labels" rows={2} defaultValue={earlier?.labels.join('\n')} />
          </Field>
          <Field label="Paths" hint="One a line. So is an issue that touches any of them.">
            <textarea name="paths" rows={2} defaultValue={earlier?.paths.join('\n')} />
          </Field>
        </div>
        <Choices
          legend="People"
          name="members"
          labels={Object.fromEntries(workers.map((name) => [name, name]))}
          chosen={earlier?.members ?? []}
        />
        <Field label="Instructions" hint="Its agents get these with each claim.">
          <textarea name="instructions" rows={4} defaultValue={earlier?.instructions} />
        </Field>
      </Form>
    </Dialog>
  );
}
