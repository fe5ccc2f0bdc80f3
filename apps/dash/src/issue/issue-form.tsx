import { type ReactNode, useState } from 'react';
import type { Input } from '#contract/operations';
import type { Issue } from '#contract/results';
import { priorities } from '#contract/vocabulary';
import { useCommand } from '../gateway/queries.js';
import { useMemberNames } from '../parts/filters.js';
import { Field, type FieldText, Form, linesOf, Options } from '../parts/form.js';

type Fields = Input<'save_issue'>;
type Draft = ReturnType<typeof draftOf>;

function draftOf(
  issue: Issue | undefined,
): Record<
  'title' | 'body' | 'priority' | 'assignee' | 'labels' | 'touches' | 'parent' | 'repository' | 'dueAt' | 'work',
  string
> {
  const due = issue?.dueAt ? new Date(issue.dueAt) : undefined;
  // Each is what its control gives back untouched, so that only real changes are sent.
  return {
    title: issue?.title.replace(/[\r\n]/g, '') ?? '',
    body: issue?.body.replace(/\r\n?/g, '\n') ?? '',
    priority: issue?.priority ?? 'medium',
    assignee: issue?.assignee ?? '',
    labels: issue?.labels.join('\n') ?? '',
    touches: issue?.touches.join('\n') ?? '',
    parent: issue?.parent ?? '',
    repository: issue?.repository ?? '',
    dueAt: due ? new Date(due.getTime() - due.getTimezoneOffset() * 60_000).toISOString().slice(0, 16) : '',
    work: issue?.work === false ? 'person' : 'agent',
  };
}

const parsers: Partial<Record<keyof Draft, (text: string) => unknown>> = {
  labels: linesOf,
  touches: linesOf,
  dueAt: (text) => new Date(text).toISOString(),
  work: (text) => text === 'agent',
};

function changesOf(draft: Draft, text: FieldText): Fields {
  const changed = (Object.keys(draft) as (keyof Draft)[]).filter((name) => text(name) !== draft[name]);
  const clear = changed.filter((name) => name !== 'title' && text(name).trim() === '');
  const filled = changed.filter((name) => !clear.includes(name));
  const values = filled.map((name) => [name, parsers[name]?.(text(name)) ?? text(name)]);
  return { ...Object.fromEntries(values), clear } as Fields;
}

interface IssueFormProps {
  /** Without one, the form creates. */
  issue?: Issue;
  onSaved: (identifier: string) => void;
  onCancel: () => void;
}

export function IssueForm({ issue: current, onSaved, onCancel }: IssueFormProps): ReactNode {
  const [issue] = useState(current);
  const draft = draftOf(issue);
  const command = useCommand();
  const lanes = [...new Set([draft.assignee, ...useMemberNames()])].filter(Boolean);

  const save = async (text: FieldText): Promise<void> => {
    const { clear, ...changes } = changesOf(draft, text);
    const expectedRevision = text('overwrite') ? undefined : issue?.revision;
    const fields = issue
      ? { identifier: issue.identifier, expectedRevision, clear }
      : { blockedBy: text('blockedBy').split(/[\s,]+/) };
    const saved = await command.run('save_issue', { ...changes, ...fields });
    if (saved) onSaved(saved.issue.identifier);
  };
  const isConflict = command.refusal?.code === 'CONFLICT';
  const refusal = isConflict
    ? Object.assign(new Error('This issue changed while you were editing. Your text is still here.'), command.refusal)
    : command.refusal;
  const actions = (
    <>
      {isConflict && (
        <button className="danger" name="overwrite" value="yes">
          Save my changes over theirs
        </button>
      )}
      <button type="button" onClick={onCancel}>
        Cancel
      </button>
    </>
  );

  return (
    <Form command={{ ...command, refusal }} onSubmit={save} submit={issue ? 'Save' : 'Create'} actions={actions}>
      <Field label="Title">
        <input name="title" defaultValue={draft.title} required pattern=".*\S.*" autoComplete="off" />
      </Field>
      <Field label="Body (Markdown)">
        <textarea name="body" defaultValue={draft.body} rows={issue ? 12 : 6} />
      </Field>
      <div className="fields">
        <Field label="Priority">
          <select name="priority" defaultValue={draft.priority}>
            <Options values={priorities} />
          </select>
        </Field>
        <Field label="Lane">
          <select name="assignee" defaultValue={draft.assignee}>
            <option value="">Shared pool</option>
            <Options values={lanes} />
          </select>
        </Field>
        <Field label="Done by">
          <select name="work" defaultValue={draft.work}>
            <option value="agent">an agent</option>
            <option value="person">a person</option>
          </select>
        </Field>
        <Field label="Due">
          <input name="dueAt" type="datetime-local" max="9999-12-30T00:00" defaultValue={draft.dueAt} />
        </Field>
        <Field label="Parent">
          <input name="parent" defaultValue={draft.parent} autoComplete="off" />
        </Field>
        <Field label="Repository">
          <input name="repository" defaultValue={draft.repository} placeholder="Any" autoComplete="off" />
        </Field>
        {!issue && (
          <Field label="Blocked by">
            <input name="blockedBy" autoComplete="off" />
          </Field>
        )}
      </div>
      <div className="fields">
        <Field label="Labels, one a line">
          <textarea name="labels" defaultValue={draft.labels} rows={2} />
        </Field>
        <Field label="Paths that it touches, one a line">
          <textarea name="touches" defaultValue={draft.touches} rows={2} />
        </Field>
      </div>
    </Form>
  );
}
