import '../issue/issue.css';
import './review.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { IssueView } from '#contract/operations/dash';
import type { OpenHandover } from '#contract/operations/review';
import { waitInWords } from '#contract/vocabulary';
import { useAnswer } from '../gateway/queries.js';
import { Note } from '../issue/conversation.js';
import { Loaded, Page, Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { statusNames } from '../parts/words.js';
import { issuePath, useViewer } from '../shell/viewer.js';
import { Changes, useDiff } from './changes.js';
import { Evidence } from './evidence.js';
import { RemarksContext, useStoredRemarks } from './use-remarks.js';
import { summaryId, Verdict } from './verdict.js';

const waits: Record<OpenHandover['awaits'], string> = {
  review: 'It awaits a review.',
  approval: "Its merge awaits a person's approval.",
  landing: 'It awaits landing.',
};

const earlierRemarksShown = 3;

export function ReviewPage({ identifier }: { identifier: string }): ReactNode {
  const { mayWrite } = useViewer();
  const issue = useAnswer('dash_issue', { identifier });
  const waiting = useAnswer('get_handover', { identifier });
  const tools = (
    <div className="tools">
      <Link className="button" href={issuePath(identifier)}>
        Open the issue
      </Link>
      {mayWrite && waiting.data?.handover && (
        <button onClick={() => document.getElementById(summaryId)?.focus()}>Decide</button>
      )}
    </div>
  );
  return (
    <Page title={`Review ${identifier.toUpperCase()}`} tools={tools}>
      <Loaded answer={issue}>
        {(view) => <Loaded answer={waiting}>{({ handover }) => <Review view={view} latest={handover} />}</Loaded>}
      </Loaded>
    </Page>
  );
}

/** It stays with the handover that it opened on, so that nobody decides on code that came while they were reading. */
function Review({ view, latest }: { view: IssueView; latest: OpenHandover | null }): ReactNode {
  const { identifier, title, status, waitingFor } = view.issue;
  const { mayWrite } = useViewer();
  const [shown, setShown] = useState(latest);
  const [outcome, setOutcome] = useState<string>();
  const diff = useDiff(identifier, shown);
  const remarks = useStoredRemarks(identifier);
  const current = latest?.at === shown?.at && latest?.commit === shown?.commit ? latest : null;
  const commit = shown ? shown.commit : diff.data?.commit;
  const earlier = view.feedback
    .filter(({ kind }) => kind !== 'question' && kind !== 'answer')
    .slice(-earlierRemarksShown);

  return (
    <RemarksContext value={remarks}>
      <div className="review-news" role="status">
        {outcome && <strong>{outcome}</strong>}
        {!latest &&
          `Nothing waits for a decision. Its status is “${waitingFor ? waitInWords[waitingFor] : statusNames[status]}”.`}
        {latest && !current && (
          <>
            Newer work was handed over while this page was open.
            <button onClick={() => (setShown(latest), setOutcome(undefined))}>Show the newer work</button>
          </>
        )}
      </div>
      <div className="review">
        <div className="review-head">
          <h2 dir="auto">{title}</h2>
          {shown && (
            <p className="muted">
              <bdi>{shown.authors.join(' and ')}</bdi> handed over{' '}
              {commit ? <code title={commit}>{commit.slice(0, 12)}</code> : 'work'} of <code>{view.issue.branch}</code>,{' '}
              <Ago at={shown.at} />. {current && waits[current.awaits]}
              {current && view.holder && ` ${view.holder.member} holds its review now.`}
            </p>
          )}
        </div>
        <div className="review-side">
          {view.handoff !== null && view.handoff !== view.issue.branch && (
            <Section title="Handoff">
              <Note text={view.handoff} />
            </Section>
          )}
          <Evidence view={view} commit={commit} />
          {earlier.length > 0 && (
            <Section title="Latest feedback">
              {earlier.map(({ text, by, at, kind }, index) => (
                <Note key={index} text={text} by={by} at={at} remark={kind} />
              ))}
            </Section>
          )}
        </div>
        <div className="review-main">
          <Changes answer={diff} commit={commit} />
          {mayWrite && <Verdict identifier={identifier} handover={current} diff={diff.data} onSent={setOutcome} />}
        </div>
      </div>
    </RemarksContext>
  );
}
