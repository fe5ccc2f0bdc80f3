import { type ReactNode, useState } from 'react';
import type { IssueSummary } from '#contract/results';
import type { Status } from '#contract/vocabulary';
import { type Send, useAnswer, useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FieldText, Form } from '../parts/form.js';
import { statusNames } from '../parts/words.js';
import { insistenceFor, type Movable, type MovableCard, type Move, promptFor, targetsOf } from './moves.js';

export interface Mover {
  move: (issue: Movable, to: Status) => void;
  targets: (issue: MovableCard) => Status[];
  /** The issue as the latest move left it. */
  moved: IssueSummary | undefined;
  dialog: ReactNode;
}

/** Changes a status with the real command. A dialog opens only to ask, to warn, or to show a refusal. */
export function useMove(): Mover {
  const command = useCommand();
  // Settings seldom change, and the server checks each move anyway.
  const settings = useAnswer('get_settings', {}, { source: 'timer' }).data?.settings;
  const [pending, setPending] = useState<Move>();
  const [moved, setMoved] = useState<IssueSummary>();
  const close = (): void => (setPending(undefined), command.dismiss());
  const code = command.refusal?.code;

  const submit = async (move: Move, text: FieldText): Promise<boolean> => {
    const issue = await command.runSteps((send) => sendMove(send, move, text, text('insist') && code));
    if (issue) setMoved(issue);
    // By now another move may have its dialog open.
    setPending((open) => (issue ? (open === move ? undefined : open) : move));
    return issue !== undefined;
  };

  const dialogOf = (move: Move): ReactNode => {
    const { warning, question, submit: label } = promptFor(move) ?? {};
    const title = `Move ${move.issue.identifier} to ${statusNames[move.to]}`;
    const insistence = insistenceFor(move, code, settings?.delivery !== 'manual');
    // Only a lost answer or another text can change a refusal, and nothing changes one that is about a stale view.
    const retry = code === 'UNAVAILABLE' ? 'Try again' : question && code !== 'CONFLICT' ? label : undefined;
    const actions = (
      <>
        {insistence && (
          <button className="danger" name="insist" value="yes">
            {insistence}
          </button>
        )}
        <button type="button" onClick={close}>
          Cancel
        </button>
      </>
    );
    return (
      <Dialog key={title} title={title} onClose={close}>
        <Form
          command={command}
          draft={title}
          onSubmit={(text) => submit(move, text)}
          submit={code === undefined ? label : retry}
          actions={actions}
        >
          {warning && <p>{warning}</p>}
          {question && (
            <Field label={question.label}>
              <textarea name={question.name} rows={3} required={question.name === 'note'} />
            </Field>
          )}
        </Form>
      </Dialog>
    );
  };

  return {
    move: (issue, to) => (promptFor({ issue, to }) ? setPending({ issue, to }) : void submit({ issue, to }, () => '')),
    targets: (issue) => targetsOf(issue, settings),
    moved,
    dialog: pending && dialogOf(pending),
  };
}

/** `overridden` is the code of the refusal that the person insists against. */
async function sendMove(send: Send, { issue, to }: Move, text: FieldText, overridden?: string): Promise<IssueSummary> {
  const seen = { identifier: issue.identifier, seenRevision: issue.revision };
  if (to === 'doing') return (await send('claim_issue', { ...seen, allowOverlap: Boolean(overridden) })).issue;

  const change = { ...seen, status: to, note: text('note'), handoff: text('handoff') };
  // Forcing an acceptance would also skip its landing, so the reviewer's claim is ended first.
  if (overridden === 'ALREADY_CLAIMED' && issue.status === 'review' && to === 'done') {
    const released = await send('release_issue', { ...seen, force: true });
    return (await send('save_issue', { ...change, seenRevision: released.issue.revision })).issue;
  }
  return (await send('save_issue', { ...change, force: Boolean(overridden) })).issue;
}

/** The way to move an issue by keyboard or by touch. */
export function MoveMenu({ issue, mover }: { issue: MovableCard; mover: Mover }): ReactNode {
  const [seen, setSeen] = useState<MovableCard>();
  const close = (): void => setSeen(undefined);
  return (
    <>
      <button className="move" aria-label={`Move ${issue.identifier}`} onClick={() => setSeen(issue)}>
        Move
      </button>
      {seen && (
        <Dialog title={`Move ${seen.identifier} to…`} onClose={close}>
          <div className="actions">
            {mover.targets(seen).map((status) => (
              <button key={status} onClick={() => (close(), mover.move(seen, status))}>
                {statusNames[status]}
              </button>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
