import './agents.css';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { AgentSession, Concern, Fleet, HeldIssue } from '#contract/operations/dash';
import { runtimeTitle } from '#contract/runtimes';
import { useAnswer } from '../gateway/queries.js';
import { RunningJobs } from '../jobs/running-jobs.js';
import { Copyable } from '../parts/copyable.js';
import { useParameter } from '../parts/filters.js';
import { IssueLink, Sentence } from '../parts/issue-parts.js';
import { Loaded, Page, Section } from '../parts/page.js';
import { Ago, duration, useNow } from '../parts/time.js';
import { counted, sessionName } from '../parts/words.js';
import { FirstSteps } from './first-steps.js';
import { Lapses } from './lapses.js';

const concernNames: Record<Concern['kind'], string> = {
  question: 'Question',
  approval: 'To approve',
  collision: 'Collision',
  overdueReview: 'Overdue review',
  lapses: 'Keeps lapsing',
  parked: 'Parked',
  needsPerson: 'For a person',
};

const maxConcernsPerKind = 500;

export function AgentsPage(): ReactNode {
  const concerns = useParameter('all')[0] ? maxConcernsPerKind : undefined;
  return (
    <Page title="Agents">
      <Loaded answer={useAnswer('dash_agents', { concerns })}>
        {(fleet) => (fleet.isEmpty ? <FirstSteps isEmpty /> : <Overview fleet={fleet} />)}
      </Loaded>
    </Page>
  );
}

function MoreConcerns({ count }: { count: number }): ReactNode {
  const [path] = useLocation();
  const text = `and ${count.toLocaleString()} more`;
  return (
    <li className="muted">
      {useParameter('all')[0] ? (
        text
      ) : (
        <Link className="inline" href={`${path}?all=yes`}>
          {text}
        </Link>
      )}
    </li>
  );
}

function Overview({ fleet }: { fleet: Fleet }): ReactNode {
  const { counts, concerns, moreConcerns, sessions } = fleet;
  const figures = {
    Claimed: counts.claimed,
    Ready: counts.ready + counts.awaitingReview,
    'Waiting on others': counts.blocked,
    'Held back': counts.held + counts.overlapping + counts.paused,
    Parked: counts.parked,
    'For a person': counts.needsPerson,
  };
  return (
    <>
      <dl className="figures panel">
        {Object.entries(figures).map(([name, count]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{count.toLocaleString()}</dd>
          </div>
        ))}
      </dl>
      {concerns.length > 0 && (
        <Section title="Needs a person" count={concerns.length + moreConcerns}>
          <ul className="panel rows">
            {concerns.map(({ kind, issue, detail }) => (
              <li key={kind + issue.identifier} className="concern">
                <span className={`chip ${kind}`}>{concernNames[kind]}</span>
                <IssueLink issue={issue} />
                <span className="muted clip" title={detail}>
                  <Sentence text={detail} />
                </span>
              </li>
            ))}
            {moreConcerns > 0 && <MoreConcerns count={moreConcerns} />}
          </ul>
        </Section>
      )}
      <RunningJobs />
      <Section title="Agent sessions" count={sessions.length}>
        {sessions.length === 0 && <FirstSteps />}
        <div className="sessions">
          {sessions.map((session) => (
            <SessionCard key={session.session} session={session} leaseSeconds={fleet.leaseSeconds} />
          ))}
        </div>
        {fleet.moreClaims > 0 && <p className="note">Not shown: {counted(fleet.moreClaims, 'further claim')}.</p>}
      </Section>
      <Lapses />
    </>
  );
}

function SessionCard({ session, leaseSeconds }: { session: AgentSession; leaseSeconds: number }): ReactNode {
  const name = sessionName(session.session);
  return (
    <article className="panel session" aria-label={`Session ${name}`}>
      <div className="session-head">
        <h3 title={session.session}>{name}</h3>
        {session.runtime && <span className="chip accent">{runtimeTitle(session.runtime)}</span>}
        <span className="muted clip">
          {session.member}
          {session.machine && ` on ${session.machine}`}
        </span>
      </div>
      <ul>
        {session.issues.map((issue) => (
          <Held key={issue.identifier} issue={issue} leaseSeconds={leaseSeconds} />
        ))}
      </ul>
      {session.reopen && <Copyable text={session.reopen} />}
    </article>
  );
}

function Held({ issue, leaseSeconds }: { issue: HeldIssue; leaseSeconds: number }): ReactNode {
  const leftMs = Date.parse(issue.claimExpiresAt) - useNow(1000);
  const share = Math.max(0, Math.min(1, leftMs / (1000 * leaseSeconds)));
  return (
    <li className="held">
      <IssueLink issue={issue} />
      <p className="checkpoint">
        {issue.checkpoint ? issue.checkpoint.note : <span className="muted">No checkpoint yet.</span>}
      </p>
      <div className={share < 0.25 ? 'lease short' : 'lease'}>
        <span className="gauge">
          <span style={{ width: `${100 * share}%` }} />
        </span>
        <span>{duration(leftMs)} left</span>
        {issue.checkpoint && (
          <span className="saved">
            checkpoint <Ago at={issue.checkpoint.at} />
          </span>
        )}
      </div>
    </li>
  );
}
