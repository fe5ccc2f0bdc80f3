import './landing.css';
import '../jobs/jobs.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ExplainedLanding, LandingView } from '#contract/operations/review';
import type { LanderInfo } from '#contract/results';
import { useAnswer } from '../gateway/queries.js';
import { PullRequestLink } from '../parts/pull-request-link.js';
import { Copyable } from '../parts/copyable.js';
import { IssueLink, Sentence } from '../parts/issue-parts.js';
import { Loaded, Page, Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { counted } from '../parts/words.js';
import { reviewPath, useViewer } from '../shell/viewer.js';
import { Landed, Returned } from './departures.js';
import { needsLander, type Stage, stageOf, stateOf } from './stages.js';

const stageTitles: Record<Stage, string> = {
  testing: 'Under test',
  queued: 'Merge queue',
  shipped: 'Pull requests',
};

export function LandingPage(): ReactNode {
  return (
    <Page title="Landing">
      <Loaded answer={useAnswer('dash_landing', {})}>
        {(view) => (
          <>
            <Landers view={view} />
            {(Object.keys(stageTitles) as Stage[]).map((stage) => (
              <Waiting key={stage} stage={stage} view={view} />
            ))}
            {view.waiting === 0 && <p className="empty">Nothing awaits landing.</p>}
            {view.waiting > view.queue.length && (
              <p className="note">
                Not shown: {counted(view.waiting - view.queue.length, 'issue')} further back in the queue.
              </p>
            )}
            <Returned returned={view.returned} />
            <Landed landed={view.landed} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Landers({ view: { landers, queue, settings } }: { view: LandingView }): ReactNode {
  const { project } = useViewer();
  const unattended = queue.filter((landing) => needsLander(landing, landers));
  const repositories = [...new Set(unattended.flatMap(({ repository }) => repository ?? []))];
  const command = `dibs ${settings.delivery === 'pr' ? 'ship' : 'land'}`;
  return (
    <Section title="Landers">
      <div className="panel padded form">
        {landers.map((lander) => (
          <Lander key={lander.repository} {...lander} />
        ))}
        {landers.length === 0 && unattended.length === 0 && <p>No lander is at work, and none is needed now.</p>}
        {unattended.length > 0 && (
          <>
            <p>
              <span className="chip parked">No lander</span> None is at work on {counted(unattended.length, 'issue')}.
              Start one in a clone of {repositories.length > 0 ? repositories.join(' and of ') : 'the repository'}:
            </p>
            <Copyable text={`${command} --background --project ${project}`} />
            <p className="muted">
              That takes your own work. Add <code>--all</code> for everyone's
              {settings.delivery === 'pr' ? '.' : ', whose code then runs on your machine.'}
            </p>
          </>
        )}
        {settings.delivery === 'manual' && (
          <p className="muted">
            This project's delivery is manual, so only runners' work comes here. <code>dibs bind --deliver land</code>{' '}
            has all finished work tested and merged.
          </p>
        )}
      </div>
    </Section>
  );
}

function Lander({ member, machine, repository, startedAt }: LanderInfo): ReactNode {
  return (
    <p>
      <span className="chip good">At work</span> <bdi>{member}</bdi>'s lander
      {machine && (
        <>
          {' '}
          on <bdi>{machine}</bdi>
        </>
      )}
      {repository && (
        <>
          {' '}
          for <code>{repository}</code>
        </>
      )}
      , started <Ago at={startedAt} />.
    </p>
  );
}

function Waiting({ stage, view: { queue, landers } }: { stage: Stage; view: LandingView }): ReactNode {
  const landings = queue.filter((landing) => stageOf(landing, landers) === stage);
  if (landings.length === 0) return null;
  return (
    <Section title={stageTitles[stage]} count={landings.length} aside={stage === 'queued' && 'In dispatch order'}>
      <ol className="panel rows">
        {landings.map((landing) => (
          <Row key={landing.identifier} landing={landing} stage={stage} />
        ))}
      </ol>
    </Section>
  );
}

function Row({ landing, stage }: { landing: ExplainedLanding; stage: Stage }): ReactNode {
  const { identifier, title, commit, authors, repository, since, returns, pullRequest, why } = landing;
  const { words, tone } = stateOf(landing, stage);
  return (
    <li className="landing-row">
      <IssueLink issue={{ identifier, title, status: 'blocked' }} />
      <span className={`chip ${tone}`}>{words}</span>
      <p className="muted">
        <Link
          className="inline"
          href={reviewPath(identifier)}
          aria-label={`Read ${commit.slice(0, 8)} of ${identifier}`}
        >
          <code>{commit.slice(0, 8)}</code>
        </Link>{' '}
        by <bdi>{authors.join(' and ')}</bdi>
        {repository && ` in ${repository}`}, <Ago at={since} />.{' '}
        {returns > 0 && `It came back ${counted(returns, 'time')}. `}
        {pullRequest && <PullRequestLink {...pullRequest} />} {why && stage !== 'testing' && <Sentence text={why} />}
      </p>
    </li>
  );
}
