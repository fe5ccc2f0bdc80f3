import type { ReactNode } from 'react';
import type { Inbox, Question } from '#contract/operations/questions';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { type FieldText, Form } from '../parts/form.js';
import { Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';
import { Markdown } from './markdown.js';

/** The question or the approval that an issue waits for, if it waits for one. */
export function Needs({ identifier }: { identifier: string }): ReactNode {
  const inbox = useAnswer('inbox', { identifier }, { exact: true }).data;
  return (
    <>
      {inbox?.questions.map((question) => (
        <OpenQuestion key={question.questionId} {...question} />
      ))}
      {inbox?.approvals.map((approval) => (
        <Approval key={approval.commit} {...approval} />
      ))}
    </>
  );
}

function OpenQuestion({ identifier, questionId, question, options, by, at }: Question): ReactNode {
  const { mayWrite } = useViewer();
  const command = useCommand();
  const send = (answer: string): Promise<unknown> => command.run('answer_question', { identifier, questionId, answer });
  return (
    <Section title="Awaiting an answer">
      <div className="panel padded need">
        <p className="byline">
          <strong className="clip">{by}'s agent</strong> <Ago at={at} />
        </p>
        <div className="question-text" role="group" aria-label="Question" tabIndex={0}>
          <Markdown text={question} />
        </div>
        {options.length > 0 && (
          <div className="actions" role="group" aria-label="Suggested answers">
            {options.map((option) => (
              <button key={option} disabled={!mayWrite || command.isRunning} onClick={() => void send(option)}>
                <bdi>{option}</bdi>
              </button>
            ))}
          </div>
        )}
        {mayWrite && (
          <Form
            command={command}
            draft={`answer ${questionId}`}
            onSubmit={(text: FieldText) => send(text('answer'))}
            submit="Answer"
          >
            <textarea
              name="answer"
              aria-label="Your answer"
              placeholder={options.length > 0 ? 'Or write your own…' : 'Write your answer…'}
              rows={2}
              required
            />
          </Form>
        )}
      </div>
    </Section>
  );
}

function Approval({ identifier, authors, branch, commit, url }: Inbox['approvals'][number]): ReactNode {
  const { mayWrite } = useViewer();
  const command = useCommand();
  return (
    <Section title="Awaiting approval of its merge">
      <div className="panel padded need">
        <p>
          {authors.join(' and ')} handed over commit <code title={commit}>{commit.slice(0, 12)}</code> of{' '}
          <code>{branch}</code>.{' '}
          {url
            ? 'Once you approve, its pull request is merged.'
            : 'Once you approve, that commit is tested with the base and merged.'}
        </p>
        {mayWrite && (
          <Form command={command} onSubmit={() => command.run('approve', { identifier, commit })} submit="Approve" />
        )}
      </div>
    </Section>
  );
}
