import type { ReactNode } from 'react';
import type { Departure, LandingView } from '#contract/operations/review';
import { IssueLink } from '../parts/issue-parts.js';
import { Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';

const reasons: Record<string, string> = {
  'merge-conflict': 'Conflicts with the base',
  'landing-failed': 'Failed its checks',
  'foreign-work': "Holds others' work",
  'work-left-behind': 'Left work behind',
  'review-findings': 'Changes requested',
  outdated: 'Behind the base',
  'sent-back': 'Sent back',
};

export function Returned({ returned }: Pick<LandingView, 'returned'>): ReactNode {
  if (returned.length === 0) return null;
  return (
    <Section title="Came back" aside="Latest first">
      <ol className="panel rows">
        {returned.map(({ reason, evidence, ...departure }) => (
          <li key={departure.position} className="landing-row">
            <IssueLink issue={departure.issue} />
            <span className="chip bad">{reasons[reason] ?? reason}</span>
            <details>
              <summary className="muted">
                <When {...departure} /> <bdi>{evidence.split('\n')[0]!.slice(0, 160)}</bdi>
              </summary>
              <pre
                className="job-output"
                role="group"
                aria-label={`Why ${departure.issue.identifier} came back`}
                tabIndex={0}
              >
                {evidence}
              </pre>
            </details>
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function Landed({ landed }: Pick<LandingView, 'landed'>): ReactNode {
  if (landed.length === 0) return null;
  return (
    <Section title="Landed" aside="Latest first">
      <ol className="panel rows">
        {landed.map(({ verified, ...departure }) => (
          <li key={departure.position} className="landing-row">
            <IssueLink issue={departure.issue} />
            <span className={verified ? 'chip good' : 'chip'}>{verified ? 'Verified' : 'Unverified'}</span>
            <p className="muted">
              <When {...departure} />
            </p>
          </li>
        ))}
      </ol>
    </Section>
  );
}

function When({ commit, by, at }: Departure): ReactNode {
  return (
    <>
      {commit && <code>{commit.slice(0, 8)}</code>} <Ago at={at} />, by <bdi>{by}</bdi>.
    </>
  );
}
