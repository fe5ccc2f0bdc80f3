import { type ReactNode, useState } from 'react';
import type { MemoryDetail } from '#contract/operations/memories';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FieldText, Form, linesOf } from '../parts/form.js';
import { Loaded, Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';
import { Confirmed } from './prompts.js';

export function Memories(): ReactNode {
  const { mayWrite } = useViewer();
  const answer = useAnswer('list_memories', {});
  const [editing, setEditing] = useState<MemoryDetail>();
  const close = (): void => setEditing(undefined);
  return (
    <>
      {mayWrite && (
        <Section title="Add a memory">
          <MemoryForm className="form panel padded" />
        </Section>
      )}
      <Section title="Memories" count={answer.data?.memories.length} aside="Newest first">
        <Loaded answer={answer}>
          {({ memories }) =>
            memories.length === 0 ? (
              <p className="note">A memory is a lasting fact about the project, which agents get with their claims.</p>
            ) : (
              <ul className="panel rows">
                {memories.toReversed().map((memory) => (
                  <Memory key={memory.id} memory={memory} onEdit={mayWrite ? () => setEditing(memory) : undefined} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Section>
      {editing && (
        <Dialog title={`Edit ${editing.id}`} onClose={close} wide>
          <MemoryForm earlier={editing} onSaved={close} />
        </Dialog>
      )}
    </>
  );
}

function Memory({ memory, onEdit }: { memory: MemoryDetail; onEdit: (() => void) | undefined }): ReactNode {
  const { id, text, paths, by, byPerson, at } = memory;
  return (
    <li className="setting">
      <p className="as-typed" dir="auto">
        {text}
      </p>
      <div className="setting-head">
        <span className="muted">
          {id}, from {byPerson ? by : `${by}'s agent`}, <Ago at={at} />, for{' '}
          {paths.length === 0 ? 'every issue' : <code>{paths.join(', ')}</code>}
        </span>
        {onEdit && (
          <div className="actions">
            <button className="quiet" aria-label={`Edit ${id}`} onClick={onEdit}>
              Edit
            </button>
            <Confirmed
              verb="Forget"
              subject={id}
              consequence="Agents no longer get it. Its text stays in the log."
              act={(run) => run('forget_memory', { id })}
            />
          </div>
        )}
      </div>
    </li>
  );
}

function MemoryForm(props: { earlier?: MemoryDetail; onSaved?: () => void; className?: string }): ReactNode {
  const { earlier, onSaved, className } = props;
  const command = useCommand();
  const save = async (text: FieldText): Promise<unknown> => {
    const saved = await command.run('remember', {
      text: text('text'),
      paths: linesOf(text('paths')),
      replaces: earlier?.id,
    });
    if (saved) onSaved?.();
    return saved;
  };
  return (
    <Form
      className={className}
      command={command}
      onSubmit={save}
      submit="Remember"
      draft={earlier ? undefined : 'new memory'}
    >
      <div className="fields">
        <Field label="Fact">
          <textarea name="text" rows={3} defaultValue={earlier?.text} required />
        </Field>
        <Field label="Paths" hint="One a line. With any, only issues that touch them get it.">
          <textarea name="paths" rows={3} defaultValue={earlier?.paths.join('\n')} />
        </Field>
      </div>
    </Form>
  );
}
