import { useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Issue } from '#contract/results';
import { call } from '../gateway/api.js';
import { By, What } from '../log/entry-parts.js';
import { Problem } from '../parts/form.js';
import { Section } from '../parts/page.js';
import { Ago } from '../parts/time.js';
import { useViewer } from '../shell/viewer.js';

interface HistoryProps {
  issue: Issue;
  /** Undefined for now. */
  revision: number | undefined;
  onChoose: (revision: number | undefined) => void;
}

export function History({ issue, revision = issue.revision, onChoose }: HistoryProps): ReactNode {
  const { project } = useViewer();
  const { identifier } = issue;
  const { data, error, hasNextPage, fetchNextPage, isFetching } = useInfiniteQuery({
    queryKey: ['project', project, 'history', identifier],
    queryFn: ({ pageParam: cursor }) => call(project, 'dash_log', { identifier, limit: 100, cursor }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
  });
  const entries = data?.pages.flatMap((page) => page.entries).reverse() ?? [];
  const current = entries.find((entry) => entry.revision >= revision);
  const isShortOfSlider = hasNextPage && revision < Math.min(entries[0]!.revision, issue.revision);
  useEffect(() => {
    if (isShortOfSlider && !isFetching && !error) void fetchNextPage();
  }, [isShortOfSlider, isFetching, error, fetchNextPage]);

  const choose = (chosen: number): void => onChoose(chosen >= issue.revision ? undefined : chosen);
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const item = list.current!.querySelector<HTMLElement>('[aria-current=true]');
    if (item) list.current!.scrollTop = item.offsetTop - list.current!.clientHeight / 2;
  }, [current?.position]);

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
      {hasNextPage && (
        <button className="more quiet" onClick={() => void fetchNextPage()}>
          Show earlier events
        </button>
      )}
      <ol className="timeline" ref={list}>
        {entries.map((entry) => (
          <li key={entry.position} aria-current={entry === current}>
            <button className="quiet" onClick={() => choose(entry.revision)}>
              {entry.heartbeats ? <What entry={entry} /> : <By doer={entry.by} />}
              <Ago at={entry.at} />
              {!entry.heartbeats && (
                <span className="summary">
                  <What entry={entry} />
                </span>
              )}
            </button>
          </li>
        ))}
      </ol>
    </Section>
  );
}
