import type { ReactNode } from 'react';
import type { IssueView } from '#contract/operations/dash';
import type { Comment } from '#contract/results';
import { useCommand } from '../gateway/queries.js';
import { type FieldText, Form } from '../parts/form.js';
import { Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { counted } from '../parts/words.js';
import { useViewer } from '../shell/viewer.js';
import { Markdown } from './markdown.js';

interface NoteProps {
  text: string;
  by?: string;
  at?: string;
  remark?: string | undefined;
}

export function Note({ text, by, at, remark }: NoteProps): ReactNode {
  return (
    <div className="panel written">
      {at && (
        <p className="byline">
          <strong className="clip">{by}</strong> <Ago at={at} /> {remark && <span className="chip">{remark}</span>}
        </p>
      )}
      <Markdown text={text} />
    </div>
  );
}

export function Conversation(props: { view: IssueView; comments: Comment[]; isPast: boolean }): ReactNode {
  const { view, comments, isPast } = props;
  const { mayWrite } = useViewer();
  const draft = `comment ${view.issue.identifier}`;
  const command = useCommand(draft);
  const messages = isPast ? [] : view.messages;
  const kindOf = ({ at, body }: Comment): string | undefined =>
    view.feedback.find((one) => one.kind !== 'comment' && one.at === at && one.text === body)?.kind;
  const notes: (NoteProps & { at: string })[] = [
    ...comments.map((one) => ({ text: one.body, by: one.by, at: one.at, remark: kindOf(one) })),
    ...messages.map(({ body, from, at }) => ({ text: body, by: from, at, remark: 'message to its holder' })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));

  const send = (text: FieldText): Promise<unknown> => {
    const { identifier } = view.issue;
    const body = text('body');
    return text('message')
      ? command.run('send_message', { to: identifier, body })
      : command.run('save_comment', { identifier, body });
  };
  const asMessage = view.why.standing !== 'closed' && (
    <button name="message" value="yes" title="It reaches whoever holds this issue, now or next">
      Message its holder
    </button>
  );
  return (
    <Section title="Comments and messages" count={notes.length}>
      <div className="form">
        {view.moreComments > 0 && <p className="muted">Not shown: {counted(view.moreComments, 'earlier comment')}.</p>}
        {notes.map((note, index) => (
          <Note key={index} {...note} />
        ))}
        {mayWrite && !isPast && (
          <Form command={command} draft={draft} onSubmit={send} submit="Comment" actions={asMessage}>
            <textarea name="body" aria-label="Comment or message" placeholder="Write in Markdown…" rows={3} required />
          </Form>
        )}
      </div>
    </Section>
  );
}
