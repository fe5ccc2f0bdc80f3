import './issue.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { IssueView, PastIssueView } from '#contract/operations/dash';
import { useAnswer } from '../gateway/queries.js';
import { IssueJob } from '../jobs/issue-job.js';
import { Problem } from '../parts/form.js';
import { Sentence } from '../parts/issue-parts.js';
import { Loaded, Page, Section } from '../parts/page.js';
import { reviewPath, useViewer } from '../shell/viewer.js';
import { IssueActions } from './actions.js';
import { Conversation, Note } from './conversation.js';
import { Facts } from './facts.js';
import { History } from './history.js';
import { Markdown } from './markdown.js';
import { Needs } from './needs.js';
import { PullRequest } from './pull-request.js';
import { Relations, useSkippedRelations } from './relations.js';
import { OutsidersText } from './waiting-text.js';

export function IssuePage({ identifier }: { identifier: string }): ReactNode {
  const { project, mayWrite } = useViewer();
  const answer = useAnswer('dash_issue', { identifier, skipRelations: useSkippedRelations() });
  const [revision, setRevision] = useState<number>();
  // An action would be about the issue as it is now, which is not what the page shows.
  const mayAct = mayWrite && revision === undefined;
  const tools = answer.data && (
    <div className="tools">
      <Link className="button" href={`/p/${project}/graph?around=${answer.data.issue.identifier}`}>
        Show in graph
      </Link>
      {(answer.data.issue.status === 'review' || answer.data.issue.waitingFor === 'landing') && (
        <Link className="button" href={reviewPath(answer.data.issue.identifier)}>
          Read the change
        </Link>
      )}
      {mayAct && <IssueActions view={answer.data} />}
    </div>
  );
  return (
    <Page title={identifier.toUpperCase()} tools={tools}>
      <Loaded answer={answer}>{(view) => <Details view={view} revision={revision} setRevision={setRevision} />}</Loaded>
    </Page>
  );
}

interface DetailsProps {
  view: IssueView;
  /** Undefined for now. */
  revision: number | undefined;
  setRevision: (revision: number | undefined) => void;
}

function Details({ view, revision, setRevision }: DetailsProps): ReactNode {
  const { identifier } = view.issue;
  const isPast = revision !== undefined;
  const past = useAnswer(
    'dash_past_issue',
    { identifier, revision: revision ?? 1 },
    { source: 'fixed', enabled: isPast },
  );
  const shown: PastIssueView = (isPast && past.data) || view;
  const { issue, checkpoint, handoff } = shown;
  const remarks = [
    ...view.why.keptBack,
    ...(view.why.role ? [view.why.role] : []),
    ...view.overlaps.map((overlap) => `It collides with ${overlap.with} on ${overlap.paths.join(', ')}.`),
  ];

  return (
    <div className="issue">
      <article className="issue-text">
        {isPast && (
          <div className="note past" role="status">
            As it stood after event {issue.revision} of {view.issue.revision}. Nothing can be changed here.
            <button onClick={() => setRevision(undefined)}>Back to now</button>
          </div>
        )}
        {isPast && <Problem message={past.error?.message} />}
        <h2 dir="auto">{issue.title}</h2>
        {!isPast && issue.waitingFor && <Needs identifier={identifier} />}
        {!isPast && view.why.standing !== 'closed' && (
          <p className="note">
            <Sentence text={[view.ready ? 'It is ready.' : '', ...remarks, view.why.rank].join(' ')} />
          </p>
        )}
        {!isPast && issue.hasWaitingText && <OutsidersText identifier={identifier} />}
        {!isPast && <PullRequest view={view} />}
        {issue.body === '' ? <p className="muted">No description.</p> : <Markdown text={issue.body} />}
        {!isPast && <IssueJob identifier={identifier} hasQuestion={issue.waitingFor === 'answer'} />}
        {handoff !== null && (
          <Section title="Handoff">
            <Note text={handoff} />
          </Section>
        )}
        {checkpoint && (
          <Section title="Last checkpoint">
            <Note text={checkpoint.note} by={checkpoint.by} at={checkpoint.at} remark={checkpoint.commit} />
          </Section>
        )}
        <Conversation view={view} comments={shown.comments} isPast={isPast} />
      </article>
      <div className="issue-side">
        <History issue={view.issue} revision={revision} onChoose={setRevision} />
        <Facts shown={shown} reopen={isPast ? null : view.reopen} previews={isPast ? undefined : view.previews} />
        {!isPast && <Relations view={view} />}
      </div>
    </div>
  );
}
