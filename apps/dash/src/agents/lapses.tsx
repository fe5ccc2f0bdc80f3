import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Claimant, Lapse } from '#contract/operations/dash-log';
import { runtimeTitle } from '#contract/runtimes';
import { useAnswer } from '../gateway/queries.js';
import { IssueLink } from '../parts/issue-parts.js';
import { Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { sessionName, statusNames } from '../parts/words.js';
import { useViewer } from '../shell/viewer.js';

/** What became of the cards that left the page because their agent went silent. */
export function Lapses(): ReactNode {
  const { project } = useViewer();
  const { lapses = [], hasMore } = useAnswer('dash_lapses', {}).data ?? {};
  if (lapses.length === 0) return null;
  const all = hasMore && (
    <Link className="inline" href={`/p/${project}/activity?type=LeaseExpired`}>
      All lapses
    </Link>
  );
  return (
    <Section title="Lapsed in the last 24 hours" aside={all}>
      <ul className="panel rows">
        {lapses.map((lapse) => (
          <li key={lapse.position} className="lapse">
            <IssueLink issue={lapse.issue} />
            <p className="muted">
              The lease of <Who {...lapse.agent} /> lapsed <Ago at={lapse.at} />. <Outcome {...lapse} />
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Outcome({ agent, takeover, issue: { status } }: Lapse): ReactNode {
  if (!takeover)
    return status === 'todo' || status === 'review'
      ? 'Nobody has taken over yet.'
      : `Nobody took over, and it is ${statusNames[status].toLowerCase()}.`;
  return (
    <>
      {takeover.session === agent.session ? (
        'The same session claimed it again'
      ) : (
        <>
          <Who {...takeover} /> took over
        </>
      )}{' '}
      <Ago at={takeover.at} />.
    </>
  );
}

function Who({ member, session, runtime }: Claimant): ReactNode {
  return (
    <>
      <strong title={session}>{sessionName(session)}</strong> ({member}
      {runtime && `, ${runtimeTitle(runtime)}`})
    </>
  );
}
