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
        <Section key={question.questionId} title="Awaiting an answer">
          <div className="panel padded need">
            <p className="byline">
              <strong className="clip">{question.by}'s agent</strong> <Ago at={question.at} />
            </p>
            <AnswerForm {...question} />
          </div>
        </Section>
      ))}
      {inbox?.approvals.map((approval) => (
        <Section key={approval.commit} title="Awaiting approval of its merge">
          <div className="panel padded need">
            <ApprovalForm {...approval} />
          </div>
        </Section>
      ))}
    </>
  );
}

export function AnswerForm({ identifier, questionId, question, options }: Question): ReactNode {
  const { mayWrite } = useViewer();
  const command = useCommand();
  const send = (answer: string): Promise<unknown> => command.run('answer_question', { identifier, questionId, answer });
  return (
    <>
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
    </>
  );
}

export function ApprovalForm(props: Inbox['approvals'][number] & { actions?: ReactNode }): ReactNode {
  const { identifier, authors, branch, commit, url, actions } = props;
  const { mayWrite } = useViewer();
  const command = useCommand();
  return (
    <>
      <p>
        {authors.join(' and ')} handed over commit <code title={commit}>{commit.slice(0, 12)}</code> of{' '}
        <code>{branch}</code>.{' '}
        {url
          ? 'Once you approve, its pull request is merged.'
          : 'Once you approve, that commit is tested with the base and merged.'}
      </p>
      {mayWrite && (
        <Form
          command={command}
          onSubmit={() => command.run('approve', { identifier, commit })}
          submit="Approve"
          actions={actions}
        />
      )}
    </>
  );
}
