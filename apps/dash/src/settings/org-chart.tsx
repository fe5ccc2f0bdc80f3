import { Fragment, type ReactNode, useState } from 'react';
import type { OrgRoleDetail } from '#contract/operations/org';
import { useAnswer } from '../gateway/queries.js';
import { Loaded, Section } from '../parts/page.js';
import { useViewer } from '../shell/viewer.js';
import { OrgRoleForm } from './org-role-form.js';
import { Confirmed } from './prompts.js';

export function OrgChart(): ReactNode {
  const isOwner = useViewer().role === 'owner';
  const answer = useAnswer('get_org', {});
  // The role as it was when its form opened, which is what the form's changes are measured against.
  const [editing, setEditing] = useState<{ role?: OrgRoleDetail }>();
  const roles = answer.data?.roles ?? [];
  const below = (above: string | null): ReactNode => {
    const reports = roles.filter(({ reportsTo }) => reportsTo === above);
    if (reports.length === 0) return null;
    return (
      <ul className="org-chart">
        {reports.map((role) => (
          <li key={role.name}>
            <Role role={role} onEdit={isOwner ? () => setEditing({ role }) : undefined} />
            {below(role.name)}
          </li>
        ))}
      </ul>
    );
  };
  return (
    <Section title="Org chart" count={answer.data?.roles.length} aside={!isOwner && 'Only an owner changes it.'}>
      <Loaded answer={answer}>
        {() =>
          below(null) ?? (
            <p className="note">
              A role routes issues by label or path, instructs its agents, and says who gets their questions.
            </p>
          )
        }
      </Loaded>
      {isOwner && (
        <div className="actions">
          <button onClick={() => setEditing({})}>Add a role</button>
        </div>
      )}
      {editing && <OrgRoleForm earlier={editing.role} roles={roles} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function Role({ role, onEdit }: { role: OrgRoleDetail; onEdit: (() => void) | undefined }): ReactNode {
  const { name, labels, paths, members, formerMembers, worker, asks, instructions } = role;
  const facts = {
    Labels: labels.join(', '),
    Paths: paths.join(', '),
    People: members.map((one) => (formerMembers.includes(one) ? `${one} (no longer counts)` : one)).join(', '),
    Worker: worker,
    Asks: asks ? `${asks.members.join(', ')}, of ${asks.role}` : 'Everybody',
    Instructions: instructions,
  };
  return (
    <article className="panel padded setting" aria-label={`Role ${name}`}>
      <div className="setting-head">
        <h3>{name}</h3>
        {onEdit && (
          <div className="actions">
            <button className="quiet" aria-label={`Edit ${name}`} onClick={onEdit}>
              Edit
            </button>
            <Confirmed
              verb="Remove"
              subject={name}
              consequence="Its issues are routed anew, and the roles below it report to the one above it."
              act={(run) => run('remove_org_role', { name })}
            />
          </div>
        )}
      </div>
      <dl className="facts">
        {Object.entries(facts)
          .filter(([, text]) => text)
          .map(([fact, text]) => (
            <Fragment key={fact}>
              <dt>{fact}</dt>
              <dd className="as-typed">{text}</dd>
            </Fragment>
          ))}
      </dl>
    </article>
  );
}
