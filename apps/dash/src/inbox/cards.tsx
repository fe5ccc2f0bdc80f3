import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAnswer, useCommand } from '../gateway/queries.js';
import { Markdown } from '../issue/markdown.js';
import type { Mover } from '../issue/move.js';
import { AnswerForm, ApprovalForm } from '../issue/needs.js';
import { LastWaitingText } from '../issue/waiting-text.js';
import { type FieldText, Form } from '../parts/form.js';
import { Sentence } from '../parts/issue-parts.js';
import { Ago } from '../parts/time.js';
import { issuePath, reviewPath, useViewer } from '../shell/viewer.js';
import type { Entry, Item, Kind } from './entries.js';

const kindNames: Record<Kind, string> = {
  questions: 'Question',
  approvals: 'Merge to approve',
  texts: 'Text to approve',
  reviews: 'Review',
  holds: 'Parked',
  stuck: 'Cannot land',
  pullRequests: 'Review on the forge',
};

export function Card({ entry, move }: { entry: Entry; move: Mover['move'] }): ReactNode {
  const { kind, item, isGone } = entry;
  const addressee = 'for' in item ? item.for : undefined;
  return (
    <article
      className={`panel padded need${isGone ? ' gone' : ''}`}
      aria-label={`${kindNames[kind]}: ${item.identifier}`}
    >
      <p className="byline">
        <span className={`chip ${isGone ? 'good' : 'question'}`} aria-live="polite">
          {isGone ? 'No longer waits' : kindNames[kind]}
        </span>
        <Ago at={item.at} />
        {'by' in item && <span className="muted clip">from {item.by}'s agent</span>}
        {addressee && <span className="muted clip">for {addressee.members.join(', ')}</span>}
      </p>
      <h2>
        <Link className="issue-link" href={issuePath(item.identifier)}>
          <span className="identifier">{item.identifier}</span> <bdi>{item.title}</bdi>
        </Link>
      </h2>
      <fieldset disabled={isGone}>{bodyOf(entry, move)}</fieldset>
    </article>
  );
}

function bodyOf({ kind, item }: Entry, move: Mover['move']): ReactNode {
  switch (kind) {
    case 'questions':
      return <Question {...item} />;
    case 'approvals':
      return <ApprovalForm {...item} actions={<ChangeLink identifier={item.identifier} />} />;
    case 'texts':
      return <LastWaitingText identifier={item.identifier} />;
    case 'reviews':
      return <Review {...item} move={move} />;
    case 'holds':
      return <Hold {...item} />;
    case 'stuck':
    case 'pullRequests':
      return <SettledElsewhere {...item} />;
  }
}

function ChangeLink({ identifier }: { identifier: string }): ReactNode {
  return (
    <Link className="button" href={reviewPath(identifier)}>
      Read the change
    </Link>
  );
}

/** The list cuts a long question short, and its end may be what matters. */
function Question(listed: Item<'questions'>): ReactNode {
  const { identifier, questionId, truncated = false } = listed;
  const whole = useAnswer('inbox', { identifier }, { enabled: truncated }).data?.questions[0];
  return <AnswerForm {...(whole?.questionId === questionId ? whole : listed)} />;
}

function Review({ identifier, revision, authors, move }: Item<'reviews'> & { move: Mover['move'] }): ReactNode {
  const { mayWrite } = useViewer();
  const command = useCommand();
  const past = useAnswer('dash_past_issue', { identifier, revision }, { source: 'fixed' }).data;
  const handoff = past?.handoff ?? past?.checkpoint?.note;
  return (
    <>
      <p className="muted">{authors.join(' and ')} handed it over.</p>
      {handoff && (
        <div className="handoff" role="group" aria-label={`Handoff of ${identifier}`} tabIndex={0}>
          <Markdown text={handoff} />
        </div>
      )}
      <Form
        command={command}
        onSubmit={() => command.run('save_issue', { identifier, status: 'done', seenRevision: revision })}
        submit={mayWrite ? 'Accept' : undefined}
        actions={
          <>
            {mayWrite && (
              <button
                type="button"
                onClick={() => move({ identifier, status: 'review', revision, waitingFor: null }, 'todo')}
              >
                Send back
              </button>
            )}
            <ChangeLink identifier={identifier} />
          </>
        }
      />
    </>
  );
}

function Hold({ identifier, revision, reason, holdReason, resumeAs }: Item<'holds'>): ReactNode {
  const { mayWrite } = useViewer();
  const command = useCommand();
  const resume = (text: FieldText): Promise<unknown> =>
    command.run('save_issue', {
      identifier,
      status: resumeAs,
      note: text('note').trim() || undefined,
      seenRevision: revision,
    });
  const evidence = holdReason && (
    <Link className="button" href={issuePath(identifier)}>
      See the job
    </Link>
  );
  return (
    <>
      <Markdown text={reason} />
      {mayWrite && (
        <Form
          command={command}
          draft={`resume ${identifier}`}
          onSubmit={resume}
          submit={resumeAs === 'review' ? 'Return to review' : 'Resume'}
          actions={evidence}
        >
          <textarea
            name="note"
            aria-label={`Note for ${identifier}`}
            placeholder="A note for whoever takes it, if it needs one…"
            rows={2}
          />
        </Form>
      )}
    </>
  );
}

function SettledElsewhere({ identifier, message, url }: Item<'stuck' | 'pullRequests'>): ReactNode {
  const { project } = useViewer();
  return (
    <>
      <p className="cause" role="group" aria-label={`Why ${identifier} waits`} tabIndex={0}>
        <Sentence text={message} />
      </p>
      <div className="actions">
        {url && /^https?:/.test(url) && (
          <a className="button" href={url} target="_blank" rel="noreferrer">
            Open the pull request
          </a>
        )}
        <ChangeLink identifier={identifier} />
        <Link className="button" href={`/p/${project}/landing`}>
          See the merge queue
        </Link>
      </div>
    </>
  );
}
