import type { ReactNode } from 'react';
import type { OpenHandover, SuppliedDiff } from '#contract/operations/review';
import { useCommand } from '../gateway/queries.js';
import { Field, Problem } from '../parts/form.js';
import { Section } from '../parts/page.js';
import { counted } from '../parts/words.js';
import { CommentBox } from './comment-box.js';
import { madeVisible } from './diff-words.js';
import { keyOf, noteOf, without, writtenComments } from './remarks.js';
import { useRemarks } from './use-remarks.js';

export const summaryId = 'review-summary';

interface VerdictProps {
  identifier: string;
  /** Null unless the work that the page shows still waits. */
  handover: OpenHandover | null;
  diff: SuppliedDiff | null | undefined;
  onSent: (outcome: string) => void;
}

/** Whatever is decided, the remarks go with it. It is no form, since no key may choose between these buttons. */
export function Verdict({ identifier, handover, diff, onSent }: VerdictProps): ReactNode {
  const command = useCommand();
  const [remarks, change] = useRemarks();
  const note = noteOf(remarks);
  const written = writtenComments(remarks);
  if (!handover && note === '') return null;

  const onLines = written.length > 0 ? `${counted(written.length, 'comment')} on lines will go with them. ` : '';
  const short = handover?.commit?.slice(0, 8) ?? '';
  const withRemarks = async (sending: Promise<unknown>): Promise<boolean> => {
    const isSent = (await sending) !== undefined;
    if (isSent) change((now) => without(now, remarks));
    return isSent;
  };
  const move = (status: 'done' | 'todo'): Promise<boolean> =>
    withRemarks(command.run('save_issue', { identifier, status, note, seenRevision: handover!.revision }));
  const comment = (): Promise<boolean> => withRemarks(command.run('save_comment', { identifier, body: note }));
  const approve = async (): Promise<unknown> =>
    (note === '' || (await comment())) && command.run('approve', { identifier, commit: handover!.commit! });
  const button = (label: string, send: () => Promise<unknown>, outcome: string, className?: string): ReactNode => (
    <button
      className={className}
      aria-disabled={command.isRunning}
      onClick={() => void (command.isRunning || send().then((isSent) => isSent && onSent(outcome)))}
    >
      {label}
    </button>
  );
  const sendBack = async (): Promise<unknown> => {
    if (note !== '') return move('todo');
    const summary = document.getElementById(summaryId) as HTMLTextAreaElement;
    summary.setCustomValidity('Say what must change, here or on a line.');
    return summary.reportValidity();
  };

  return (
    <Section title="Your decision">
      <div className="panel padded form">
        {remarks.comments
          .filter(({ commit }) => diff !== undefined && commit !== diff?.commit)
          .map((one) => (
            <div key={keyOf(one)}>
              <code>{`${madeVisible(one.path)}:${one.number}`}</code>{' '}
              <span className="muted">in {one.commit.slice(0, 8)}, which is not the commit shown</span>
              <CommentBox line={one} />
            </div>
          ))}
        <Field label="Remarks" hint={`${onLines}This browser keeps what you write until you send it.`}>
          <textarea
            id={summaryId}
            rows={3}
            value={remarks.summary}
            onChange={({ target }) => (
              target.setCustomValidity(''),
              change((now) => ({ ...now, summary: target.value }))
            )}
          />
        </Field>
        {handover?.awaits === 'review' && !handover.mayAccept && (
          <p className="muted">It is your own work, so someone else must accept it.</p>
        )}
        <Problem message={command.refusal?.message} />
        <div className="actions">
          {handover?.awaits === 'review' &&
            handover.mayAccept &&
            button(`Accept ${short}`, () => move('done'), 'You accepted it.', 'primary')}
          {handover?.awaits === 'approval' && button(`Approve ${short}`, approve, 'You approved its merge.', 'primary')}
          {handover && button(`Send back ${short}`, sendBack, 'You sent it back, with your remarks as feedback.')}
          {note !== '' && button('Only comment', comment, 'Your remarks are a comment on the issue.')}
        </div>
      </div>
    </Section>
  );
}
