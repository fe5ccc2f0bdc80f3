import type { ReactNode } from 'react';
import type { Input } from '#contract/operations';
import type { IssueView } from '#contract/operations/dash';
import type { Relation } from '#contract/results';
import { type RelationType, relationTypes } from '#contract/vocabulary';
import { useCommand } from '../gateway/queries.js';
import { useParameter } from '../parts/filters.js';
import { type FieldText, Form } from '../parts/form.js';
import { Icon } from '../parts/icons.js';
import { IssueLink } from '../parts/issue-parts.js';
import { Section } from '../parts/page.js';
import { useViewer } from '../shell/viewer.js';

const names: Record<Relation['type'], string> = {
  parent: 'Parent',
  blocked_by: 'Blocked by',
  blocks: 'Blocks',
  child: 'Children',
  related: 'Related',
  duplicate: 'Duplicate of',
  duplicated_by: 'Duplicated by',
};

/** Undefined for a parent or a child, which is a field of the child. */
function linkOf(sourceId: string, { type, identifier }: Relation): Input<'remove_relation'> | undefined {
  if (type === 'duplicated_by') return { sourceId: identifier, targetId: sourceId, type: 'duplicate' };
  return type === 'parent' || type === 'child' ? undefined : { sourceId, targetId: identifier, type };
}

/** A long list of links comes in parts, and the URL says which. */
const skipParameter = 'skipLinks';

export const useSkippedRelations = (): number | undefined => Number(useParameter(skipParameter)[0]) || undefined;

export function Relations({ view }: { view: IssueView }): ReactNode {
  const { issue, relations, skippedRelations, moreRelations } = view;
  const [, skip] = useParameter(skipParameter);
  const listedUpTo = skippedRelations + relations.length;
  const { mayWrite, project } = useViewer();
  const command = useCommand();
  const add = (text: FieldText): Promise<unknown> => {
    const link = { sourceId: issue.identifier, targetId: text('target'), type: text('type') as RelationType };
    return command.run('add_relation', link);
  };
  const row = (relation: Relation): ReactNode => {
    const link = mayWrite && linkOf(issue.identifier, relation);
    return (
      <li key={relation.identifier}>
        <IssueLink issue={relation} />
        {link && (
          <button
            className="quiet"
            aria-label={`Unlink ${relation.identifier}`}
            onClick={() => void command.run('remove_relation', link)}
          >
            <Icon name="close" />
          </button>
        )}
      </li>
    );
  };
  return (
    <Section title="Links" count={listedUpTo + moreRelations}>
      {skippedRelations > 0 && (
        <button className="more quiet" onClick={() => skip('')}>
          Back to the first links
        </button>
      )}
      {[...new Set(relations.map(({ type }) => type))].map((type) => (
        <div key={type} className="relations">
          <h3>{names[type]}</h3>
          <ul>{relations.filter((relation) => relation.type === type).map(row)}</ul>
        </div>
      ))}
      {moreRelations > 0 && (
        <button className="more quiet" onClick={() => skip(String(listedUpTo))}>
          and {moreRelations.toLocaleString()} more
        </button>
      )}
      {mayWrite && (
        <Form
          className="form inline"
          command={command}
          draft={`link ${issue.identifier}`}
          onSubmit={add}
          submit={undefined}
          actions={<button>Link</button>}
        >
          <select name="type" aria-label="Kind of link" defaultValue="blocked_by">
            {relationTypes.map((type) => (
              <option key={type} value={type}>
                {names[type]}
              </option>
            ))}
          </select>
          <input name="target" aria-label="Issue to link" placeholder={`${project}-27`} size={8} required />
        </Form>
      )}
    </Section>
  );
}
