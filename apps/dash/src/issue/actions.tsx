import { type ReactNode, useEffect, useState } from 'react';
import type { IssueView } from '#contract/operations/dash';
import { useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FieldText, Form } from '../parts/form.js';
import { sessionName } from '../parts/words.js';
import { IssueForm } from './issue-form.js';
import { MoveMenu, useMove } from './move.js';
import type { Movable, MovableCard } from './moves.js';

export function IssueActions({ view: { issue, holder, why, mayAccept } }: { view: IssueView }): ReactNode {
  const mover = useMove();
  const [isEditing, setEditing] = useState(false);
  const [releasing, setReleasing] = useState<Movable>();
  const endEdit = (): void => setEditing(false);
  const seen: MovableCard = { ...issue, holder, mayAccept, isBlocked: why.standing === 'blocked' };
  // The button that made the move may have gone with it.
  useEffect(() => {
    if (mover.moved) document.querySelector<HTMLElement>('.tools .move')?.focus();
  }, [mover.moved]);

  return (
    <>
      <button onClick={() => setEditing(true)}>Edit</button>
      <MoveMenu issue={seen} mover={mover} />
      {holder && <button onClick={() => setReleasing(seen)}>Force release</button>}
      {issue.status === 'review' && <button onClick={() => mover.move(seen, 'todo')}>Send back</button>}
      {issue.status === 'review' &&
        (mayAccept ? (
          <button className="primary" onClick={() => mover.move(seen, 'done')}>
            Accept
          </button>
        ) : (
          <span className="muted">It is your own work, so another member accepts it.</span>
        ))}
      {mover.dialog}
      {isEditing && (
        <Dialog title={`Edit ${issue.identifier}`} onClose={endEdit} wide>
          <IssueForm issue={issue} onSaved={endEdit} onCancel={endEdit} />
        </Dialog>
      )}
      {releasing && <ForceRelease seen={releasing} onClose={() => setReleasing(undefined)} />}
    </>
  );
}

function ForceRelease({ seen, onClose }: { seen: Movable; onClose: () => void }): ReactNode {
  const { identifier, revision, holder } = seen;
  const command = useCommand();
  const release = async (text: FieldText): Promise<unknown> => {
    const input = { identifier, seenRevision: revision, force: true, note: text('note') };
    const released = await command.run('release_issue', input);
    if (released) onClose();
    return released;
  };
  const submit = command.refusal?.code === 'CONFLICT' ? undefined : 'End the claim';
  return (
    <Dialog title={`Release ${identifier}`} onClose={onClose}>
      <Form command={command} draft={`release ${identifier}`} onSubmit={release} submit={submit}>
        <p>
          This ends the claim of {holder!.member}'s session {sessionName(holder!.session)}. The issue goes back to the
          queue, and that holder's next write is refused. Its worktree stays as it is.
        </p>
        <Field label="Note for the next holder" hint="Optional. It replaces the last checkpoint.">
          <textarea name="note" rows={3} />
        </Field>
      </Form>
    </Dialog>
  );
}
