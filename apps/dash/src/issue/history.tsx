import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import type { HistoryEvent, Issue } from '#contract/results';
import { eventName, eventSummary } from '../activity/event-words.js';
import { call } from '../gateway/api.js';
import { Problem } from '../parts/form.js';
import { Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';

const eventsListed = 100;

/** The timeline lists one stretch of a long history: the one that the slider is in. */
function useEvents({ identifier, revision: latest }: Issue, revision: number): [HistoryEvent[], Error | null] {
  const { project } = useViewer();
  const upTo = latest - Math.floor((latest - revision) / eventsListed) * eventsListed;
  const { data = [], error } = useQuery({
    queryKey: ['fixed', 'history', identifier, upTo],
    placeholderData: keepPreviousData,
    queryFn: async () => {
      const events: HistoryEvent[] = [];
      let cursor: string | null = String(Math.max(0, upTo - eventsListed));
      while (cursor !== null && Number(cursor) < upTo) {
        const page: { events: HistoryEvent[]; nextCursor: string | null } = await call(project, 'issue_history', {
          identifier,
          cursor,
        });
        events.push(...page.events.filter((event) => event.revision <= upTo));
        cursor = page.nextCursor;
      }
      return events;
    },
  });
  return [data, error];
}

interface HistoryProps {
  issue: Issue;
  /** Undefined for now. */
  revision: number | undefined;
  onChoose: (revision: number | undefined) => void;
}

export function History({ issue, revision = issue.revision, onChoose }: HistoryProps): ReactNode {
  const [events, error] = useEvents(issue, revision);
  const choose = (chosen: number): void => onChoose(chosen === issue.revision ? undefined : chosen);
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const current = list.current!.querySelector<HTMLElement>('[aria-current=true]');
    if (current) list.current!.scrollTop = current.offsetTop - list.current!.clientHeight / 2;
  }, [revision, events]);

  return (
    <Section title="History" count={issue.revision}>
      <input
        type="range"
        aria-label="Event"
        aria-valuetext={`Event ${revision} of ${issue.revision}`}
        min={1}
        max={issue.revision}
        value={revision}
        disabled={issue.revision === 1}
        onChange={(event) => choose(event.target.valueAsNumber)}
      />
      <Problem message={error?.message} />
      <ol className="timeline" ref={list}>
        {events
          .filter((event) => event.type !== 'LeaseRenewed' || event.revision === revision)
          .map((event) => (
            <li key={event.revision} aria-current={event.revision === revision}>
              <button className="quiet" onClick={() => choose(event.revision)}>
                <span className="clip">
                  <strong>{eventName(event.type)}</strong> <span className="muted">{event.actor.member}</span>
                </span>
                <Ago at={event.at} />
                <span className="summary clip muted">{eventSummary(event)}</span>
              </button>
            </li>
          ))}
      </ol>
    </Section>
  );
}
