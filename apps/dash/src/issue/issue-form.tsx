import './issue-form.css';
import { type ChangeEvent, type ReactNode, useState } from 'react';
import type { Issue } from '#contract/results';
import { priorities } from '#contract/vocabulary';
import { useCommand } from '../gateway/queries.js';
import { useDraft } from '../parts/drafts.js';
import { useWorkerNames } from '../parts/filters.js';
import { Field, Form, Options } from '../parts/form.js';
import { clashesOf, type Edits, fieldLabels, type FieldName, type Fields, fieldsOf, merged } from './edits.js';
import { fileIssue, saveEdits } from './save-edits.js';

interface IssueFormProps {
  /** Without one, the form creates. */
  issue?: Issue;
  onSaved: (identifier: string) => void;
  onCancel: () => void;
}

interface Control {
  name: FieldName;
  value: string;
  onChange: (event: ChangeEvent<{ value: string }>) => void;
}

/** Fields that were not typed in follow the issue, live. What was typed is kept until it is saved or discarded. */
export function IssueForm({ issue, onSaved, onCancel }: IssueFormProps): ReactNode {
  const draftName = `issue ${issue?.identifier ?? 'new'}`;
  const draft = useDraft<Edits>(draftName);
  const unanswered = useDraft<Fields>(`${draftName} unanswered`);
  const command = useCommand(draftName);
  const [edits, setEdits] = useState(() => draft.read() ?? {});
  const [isRestored] = useState(Object.keys(edits).length > 0);
  const theirs = fieldsOf(issue);
  const clashes = clashesOf(edits, theirs);
  const lanes = [...new Set([theirs.assignee, edits.assignee?.mine ?? '', ...useWorkerNames()])].filter(Boolean);

  const edit = (name: FieldName, change: Edits[FieldName]): void => {
    const next = { ...edits, [name]: change };
    setEdits(next);
    draft.write(next);
  };
  const forget = (): void => [draft, unanswered].forEach((one) => one.write(undefined));
  const save = async (): Promise<void> => {
    const saved = await command.runSteps((send) =>
      issue ? saveEdits(send, issue, edits) : fileIssue(send, merged(edits, theirs), unanswered),
    );
    if (!saved) return;
    forget();
    onSaved(saved.identifier);
  };

  const field = (name: FieldName, control: (props: Control) => ReactNode): ReactNode => {
    const { mine, before } = edits[name] ?? { mine: theirs[name], before: theirs[name] };
    // The form closes once it is saved, so it takes no text while it is on its way.
    const onChange: Control['onChange'] = ({ target }) =>
      command.isRunning || edit(name, { before, mine: target.value });
    return (
      <div className="edited">
        <Field label={fieldLabels[name]}>{control({ name, value: mine, onChange })}</Field>
        {clashes.includes(name) && (
          <Clash
            theirs={theirs[name]}
            onKeepMine={() => edit(name, { mine, before: theirs[name] })}
            onTakeTheirs={() => edit(name, undefined)}
          />
        )}
      </div>
    );
  };
  const actions = (
    <>
      {clashes.length > 0 && <span className="muted">Choose which version stays, then save.</span>}
      <button type="button" onClick={() => (forget(), onCancel())}>
        Discard
      </button>
    </>
  );

  return (
    <Form
      command={command}
      onSubmit={save}
      submit={clashes.length > 0 ? undefined : issue ? 'Save' : 'Create'}
      actions={actions}
    >
      {isRestored && <p className="note">This is what you typed earlier.</p>}
      {field('title', (props) => (
        <input {...props} required pattern=".*\S.*" autoComplete="off" />
      ))}
      {field('body', (props) => (
        <textarea {...props} rows={issue ? 12 : 6} />
      ))}
      <div className="fields">
        {field('priority', (props) => (
          <select {...props}>
            <Options values={priorities} />
          </select>
        ))}
        {field('assignee', (props) => (
          <select {...props}>
            <option value="">Shared pool</option>
            <Options values={lanes} />
          </select>
        ))}
        {field('work', (props) => (
          <select {...props}>
            <option value="agent">an agent</option>
            <option value="person">a person</option>
          </select>
        ))}
        {field('dueAt', (props) => (
          <input {...props} type="datetime-local" max="9999-12-30T00:00" />
        ))}
        {field('parent', (props) => (
          <input {...props} autoComplete="off" />
        ))}
        {field('repository', (props) => (
          <input {...props} placeholder="Any" autoComplete="off" />
        ))}
        {!issue && field('blockedBy', (props) => <input {...props} autoComplete="off" />)}
      </div>
      <div className="fields">
        {field('labels', (props) => (
          <textarea {...props} rows={2} />
        ))}
        {field('touches', (props) => (
          <textarea {...props} rows={2} />
        ))}
      </div>
    </Form>
  );
}

function Clash(props: { theirs: string; onKeepMine: () => void; onTakeTheirs: () => void }): ReactNode {
  return (
    <div className="clash">
      <p role="alert">Someone {props.theirs === '' ? 'emptied this' : 'changed this'} while you were editing.</p>
      {props.theirs !== '' && (
        <pre role="group" aria-label="Their version" tabIndex={0} dir="auto">
          {props.theirs}
        </pre>
      )}
      <div className="actions">
        <button type="button" onClick={props.onKeepMine}>
          Keep mine
        </button>
        <button type="button" onClick={props.onTakeTheirs}>
          Take theirs
        </button>
      </div>
    </div>
  );
}
