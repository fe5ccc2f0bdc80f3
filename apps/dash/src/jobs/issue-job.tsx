import type { ReactNode } from 'react';
import { useAnswer } from '../gateway/queries.js';
import { Copyable } from '../parts/copyable.js';
import { Section } from '../parts/page.js';
import { GateResults, LiveOutput, StateChip, Steering } from './job-parts.js';
import { IssueSpending } from './spending.js';

/** Nothing, for an issue that no runner has worked on. A question has a form of its own, which resumes the job. */
export function IssueJob({ identifier, hasQuestion }: { identifier: string; hasQuestion: boolean }): ReactNode {
  const job = useAnswer('get_job', { identifier }, { exact: true }).data?.job;
  if (!job) return null;
  return (
    <Section title="Job" aside={<StateChip job={job} />}>
      <div className="panel padded job">
        <GateResults results={job.results} />
        <IssueSpending identifier={job.identifier} />
        {job.state === 'running' && <LiveOutput identifier={job.identifier} />}
        {job.state === 'awaiting-landing' && <Copyable text={`dibs land ${job.identifier}`} />}
        {job.notes.map(({ position, by, note }) => (
          <p key={position} className="note">
            For the next round, from {by}: <bdi>{note}</bdi>
          </p>
        ))}
        {!hasQuestion && <Steering job={job} />}
      </div>
    </Section>
  );
}
