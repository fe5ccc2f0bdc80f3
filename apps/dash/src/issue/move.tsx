import { type ReactNode, useState } from 'react';
import { type Status, statuses } from '#contract/vocabulary';
import { useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FieldText, Form } from '../parts/form.js';
import { statusNames } from '../parts/words.js';

interface Movable {
  identifier: string;
  status: Status;
}

interface Move {
  issue: Movable;
  to: Status;
}

export type StartMove = (issue: Movable, to: Status) => void;

/** What the command behind a move needs to be told. */
function questionFor({ issue, to }: Move): { name: 'note' | 'handoff'; label: string } | undefined {
  if (to === 'blocked') return { name: 'note', label: 'Why is it parked?' };
  if (to === 'canceled') return { name: 'note', label: 'Why is it canceled?' };
  if (to === 'review') return { name: 'handoff', label: 'Handoff: the branch, pull request or commit' };
  return to === 'todo' && issue.status === 'review'
    ? { name: 'note', label: 'What must the author change?' }
    : undefined;
}

/** Changes a status with the real command. A dialog opens only to ask for a note, or to show a refusal. */
export function useMove(): { move: StartMove; dialog: ReactNode } {
  const command = useCommand();
  const [pending, setPending] = useState<Move>();
  const close = (): void => (setPending(undefined), command.dismiss());

  const send = async (move: Move, text: FieldText): Promise<void> => {
    const { identifier } = move.issue;
    const insists = text('insist') !== '';
    const texts = { note: text('note'), handoff: text('handoff') };
    const result = await (move.to === 'doing'
      ? command.run('claim_issue', { identifier, allowOverlap: insists })
      : command.run('save_issue', { identifier, status: move.to, ...texts, force: insists }));
    // By now another move may have its dialog open.
    setPending((open) => (result ? (open === move ? undefined : open) : move));
  };

  const question = pending && questionFor(pending);
  const code = command.refusal?.code;
  const insisting =
    pending?.to === 'doing'
      ? code === 'OVERLAP' && 'Claim despite the overlap'
      : code === 'ALREADY_CLAIMED' && 'End the claim and move it';
  const dialog = pending && (
    <Dialog title={`Move ${pending.issue.identifier} to ${statusNames[pending.to]}`} onClose={close}>
      <Form
        command={command}
        onSubmit={(text) => send(pending, text)}
        submit={question ? 'Move' : code === 'UNAVAILABLE' ? 'Try again' : undefined}
        actions={
          <>
            {insisting && (
              <button className="danger" name="insist" value="yes">
                {insisting}
              </button>
            )}
            <button type="button" onClick={close}>
              Cancel
            </button>
          </>
        }
      >
        {question && (
          <Field label={question.label}>
            <textarea name={question.name} rows={3} required={question.name === 'note'} />
          </Field>
        )}
      </Form>
    </Dialog>
  );

  const move: StartMove = (issue, to) =>
    questionFor({ issue, to }) ? setPending({ issue, to }) : void send({ issue, to }, () => '');
  return { move, dialog };
}

/** The way to move an issue by keyboard or by touch. */
export function MoveMenu({ issue, move }: { issue: Movable; move: StartMove }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button className="move" aria-label={`Move ${issue.identifier}`} onClick={() => setOpen(true)}>
        Move
      </button>
      {isOpen && (
        <Dialog title={`Move ${issue.identifier} to…`} onClose={() => setOpen(false)}>
          <div className="actions">
            {statuses
              .filter((status) => status !== issue.status)
              .map((status) => (
                <button key={status} onClick={() => (setOpen(false), move(issue, status))}>
                  {statusNames[status]}
                </button>
              ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
