import { type ReactNode, useState } from 'react';
import type { WaitingText } from '#contract/operations/forge';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { Form, Problem } from '../parts/form.js';
import { Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';

/** An outsider's text that waits for approval, if one does. */
export function OutsidersText({ identifier }: { identifier: string }): ReactNode {
  const text = useAnswer('get_waiting_text', { identifier }, { exact: true }).data?.text;
  if (!text) return null;
  return (
    <Section title={text.isEdit ? "An outsider's edit awaits approval" : "An outsider's text awaits approval"}>
      <div className="panel padded need">
        <Verdict key={identifier} identifier={identifier} latest={text} />
      </div>
    </Section>
  );
}

/** The same without a frame. It stays in view once it is settled, so that nothing below it moves. */
export function LastWaitingText({ identifier }: { identifier: string }): ReactNode {
  const { data, error } = useAnswer('get_waiting_text', { identifier }, { exact: true });
  const [last, setLast] = useState(data?.text);
  if (data?.text && data.text !== last) setLast(data.text);
  return last ? <Verdict identifier={identifier} latest={last} /> : <Problem message={error?.message} />;
}

/** It is shown as source, because rendered Markdown can hide words that an agent would read. */
function Verdict({ identifier, latest }: { identifier: string; latest: WaitingText }): ReactNode {
  const { mayWrite } = useViewer();
  const command = useCommand();
  // The page is live, and an edit must not slip in between the reading and the click.
  const [shown, setShown] = useState(latest);
  const { title, body, author, at, textHash, isEdit, hadHiddenText } = shown;
  const isStale = latest.textHash !== textHash;
  const send = (decline: boolean): Promise<unknown> => command.run('approve', { identifier, textHash, decline });
  return (
    <>
      <p className="byline">
        <strong className="clip">{author}</strong> <Ago at={at} />
      </p>
      <p className="muted">
        They have no write access on the forge. Agents get this text, exactly as it stands here, once you approve it.
        {hadHiddenText && ' Comments or invisible characters were taken out.'}
      </p>
      <pre className="waiting-text">
        <strong>{title}</strong>
        {body !== '' && `\n\n${body}`}
      </pre>
      {isStale && (
        <div className="note past" role="status">
          It has been edited since you opened it.
          <button onClick={() => (setShown(latest), command.dismiss())}>Read the new text</button>
        </div>
      )}
      {mayWrite && !isStale && (
        <Form
          command={command}
          onSubmit={() => send(false)}
          submit="Approve text"
          actions={
            isEdit && (
              <button type="button" disabled={command.isRunning} onClick={() => void send(true)}>
                Keep the earlier text
              </button>
            )
          }
        />
      )}
    </>
  );
}
