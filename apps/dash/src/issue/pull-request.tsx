import { type ReactNode, useState } from 'react';
import type { IssueView } from '#contract/operations/dash';
import { useCommand } from '../gateway/queries.js';
import { Dialog } from '../parts/dialog.js';
import { Field, type FieldText, Form } from '../parts/form.js';
import { Sentence } from '../parts/issue-parts.js';
import { Section } from '../parts/page.js';
import { PullRequestLink } from '../parts/pull-request-link.js';
import { useViewer } from '../shell/viewer.js';

/** The issue's pull request, and what that waits for. */
export function PullRequest({ view: { issue, pullRequest } }: { view: IssueView }): ReactNode {
  const { mayWrite } = useViewer();
  const [isSendingBack, setSendingBack] = useState(false);
  if (!pullRequest) return null;
  return (
    <Section title="Pull request">
      <div className="panel padded form">
        <p>
          <PullRequestLink {...pullRequest} /> <Sentence text={pullRequest.message} />
        </p>
        {mayWrite && issue.waitingFor === 'landing' && (
          <div className="actions">
            <button onClick={() => setSendingBack(true)}>Send back</button>
          </div>
        )}
      </div>
      {isSendingBack && <SendBack identifier={issue.identifier} onClose={() => setSendingBack(false)} />}
    </Section>
  );
}

function SendBack({ identifier, onClose }: { identifier: string; onClose: () => void }): ReactNode {
  const command = useCommand();
  const send = async (text: FieldText): Promise<void> => {
    if (await command.run('save_issue', { identifier, status: 'todo', note: text('note') })) onClose();
  };
  return (
    <Dialog title={`Send ${identifier} back`} onClose={onClose}>
      <Form command={command} onSubmit={send} submit="Send to its author">
        <Field label="What must the author change?" hint="The fix updates the same pull request.">
          <textarea name="note" rows={3} required />
        </Field>
      </Form>
    </Dialog>
  );
}
