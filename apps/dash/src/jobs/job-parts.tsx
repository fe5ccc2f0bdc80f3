import './jobs.css';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { type GateSummary, type JobDetail, jobLimits, type JobState, type JobSummary } from '#contract/operations/jobs';
import { call } from '../gateway/api.js';
import { useCommand } from '../gateway/queries.js';
import { type FieldText, Form } from '../parts/form.js';
import { Ago, duration, useNow } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';

const outputEveryMs = 1000;
const staleAfterMs = 15_000;

const stateNames: Record<JobState, string> = {
  running: 'Running',
  queued: 'Not running',
  'in-review': 'In review',
  'awaiting-landing': 'Awaiting landing',
  held: 'Held',
  closed: 'Closed',
};

export function StateChip({ job: { state, holdReason, stopRequested } }: { job: JobSummary }): ReactNode {
  const name = state === 'running' && stopRequested ? 'Stopping' : stateNames[state];
  return <span className={`chip job-state job-${state}`}>{holdReason ? `${name}: ${holdReason}` : name}</span>;
}

export function GateChip({ gate, outcome }: GateSummary): ReactNode {
  return <span className={`chip gate-${outcome}`}>{`${gate} ${outcome}`}</span>;
}

export function GateResults({ results }: Pick<JobDetail, 'results'>): ReactNode {
  return (
    <ol className="job-gates">
      {results.map((result) => (
        <li key={`${result.at} ${result.gate}`}>
          <details>
            <summary>
              <GateChip {...result} /> {result.round > 0 && <span>round {result.round}</span>}{' '}
              {result.commit && <code>{result.commit.slice(0, 8)}</code>}{' '}
              {result.exitCode !== null && <span>exit {result.exitCode}</span>} <Ago at={result.at} />
            </summary>
            <pre className="job-output" role="group" aria-label={`Output of ${result.gate}`} tabIndex={0}>
              {result.output.trim() || 'It printed nothing.'}
            </pre>
          </details>
        </li>
      ))}
    </ol>
  );
}

/** No event announces new output, so it is polled. It follows the end, unless the reader has scrolled up. */
export function LiveOutput({ identifier }: { identifier: string }): ReactNode {
  const { project } = useViewer();
  const live = useQuery({
    queryKey: ['output', project, identifier],
    queryFn: () => call(project, 'get_job_output', { identifier }),
    refetchInterval: outputEveryMs,
  }).data?.live;
  const silenceMs = useNow(outputEveryMs) - Date.parse(live?.at ?? '');
  const when = silenceMs > staleAfterMs ? `Last heard ${duration(silenceMs)} ago` : 'Now';
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [box, follows, live?.output]);
  return (
    <div>
      <p className="muted">
        {live ? `${when}: ${live.step}, round ${live.round}` : 'No output has reached this gateway.'}
      </p>
      <pre
        ref={box}
        className="job-output following"
        role="group"
        aria-label={`Output of ${identifier}`}
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          follows.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        {live?.output.trim()}
      </pre>
    </div>
  );
}

export function Steering({ job: { identifier, state, revision } }: { job: JobSummary }): ReactNode {
  const draft = `steer ${identifier}`;
  const command = useCommand(draft);
  if (!useViewer().mayWrite || (state !== 'running' && state !== 'held')) return null;
  const resume = state === 'held';
  const seen = { identifier, seenRevision: revision };
  const send = (text: FieldText): Promise<unknown> => {
    const interrupt = text('when') === 'now';
    return command.run('steer_job', { ...seen, note: text('note'), resume, interrupt });
  };
  const whileRunning = (
    <>
      <button name="when" value="now" title="Stop the worker now, keep its work, and go on with this note">
        Interrupt
      </button>
      <button type="button" className="danger" onClick={() => void command.run('stop_job', seen)}>
        Stop
      </button>
    </>
  );
  return (
    <Form
      className="form steering"
      command={command}
      draft={draft}
      onSubmit={send}
      submit={resume ? 'Resume' : 'Send note'}
      actions={!resume && whileRunning}
    >
      <input
        name="note"
        aria-label={`Note for the next round of ${identifier}`}
        placeholder={resume ? 'An answer, if it needs one…' : 'A note for its next round…'}
        maxLength={jobLimits.noteCharacters}
        required={!resume}
        autoComplete="off"
      />
    </Form>
  );
}
