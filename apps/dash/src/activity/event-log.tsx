import { type ReactNode, useState } from 'react';
import type { Input } from '#contract/operations';
import { directoryEvents } from '#domain/directory/events';
import { projectEventTypes } from '#domain/project/catalogue';
import { useAnswer } from '../gateway/queries.js';
import { By, What } from '../log/entry-parts.js';
import { asChoices, ChoiceFilter, TextFilter, useMemberNames, useParameter } from '../parts/filters.js';
import { Sentence } from '../parts/issue-parts.js';
import { Loaded, Section, Table } from '../parts/page.js';
import { localTime } from '../parts/time.js';
import { spelledOut } from '../parts/words.js';
import { useViewer } from '../shell/viewer.js';
import { minutesBetween } from './range.js';

const choicesOf = (types: object): Record<string, string> =>
  Object.fromEntries(Object.keys(types).map((type) => [type, spelledOut(type.replace(/^Issue/, ''))]));

const typeChoices = { project: choicesOf(projectEventTypes), directory: choicesOf(directoryEvents) };

export function EventLog(): ReactNode {
  const oversees = useViewer().role !== 'member';
  const log = useParameter('log')[0] === 'directory' && oversees ? 'directory' : 'project';
  const [actor] = useParameter('actor');
  const [type] = useParameter('type');
  const filter = { log, actor, type, ...minutesBetween(useParameter('since')[0], useParameter('until')[0]) } as const;
  const filters = (
    <div className="tools" role="search">
      {oversees && (
        <ChoiceFilter
          name="log"
          label="Which log"
          any="This project"
          choices={{ directory: 'Members and keys' }}
          resets="type"
        />
      )}
      <ChoiceFilter name="actor" label="Actor" any="Any actor" choices={asChoices([...useMemberNames(), 'dibs'])} />
      <ChoiceFilter name="type" label="Type" any="Any type" choices={typeChoices[log]} />
      <label>
        From <TextFilter name="since" label="From" type="datetime-local" />
      </label>
      <label>
        To <TextFilter name="until" label="To" type="datetime-local" />
      </label>
    </div>
  );
  return (
    <Section title="Log" aside={filters}>
      <Events key={JSON.stringify(filter)} filter={filter} />
    </Section>
  );
}

function Events({ filter }: { filter: Input<'dash_log'> }): ReactNode {
  const [cursors, setCursors] = useState<string[]>([]);
  const cursor = cursors.at(-1);
  const hasIssues = filter.log === 'project';
  return (
    <Loaded answer={useAnswer('dash_log', { ...filter, cursor }, { source: cursor ? 'fixed' : filter.log })}>
      {({ entries, nextCursor }) => (
        <>
          <Table label="Events" heads={['No.', 'Time', 'Who', ...(hasIssues ? ['Issue'] : []), 'What']}>
            {entries.map((entry) => (
              <tr key={entry.position}>
                <td className="muted">{entry.position}</td>
                <td className="muted" title={entry.at}>
                  {localTime(entry.at)}
                </td>
                <td>{!entry.heartbeats && <By doer={entry.by} />}</td>
                {hasIssues && <td>{!entry.heartbeats && entry.identifier && <Sentence text={entry.identifier} />}</td>}
                <td className="event">
                  <What entry={entry} />
                </td>
              </tr>
            ))}
          </Table>
          {entries.length === 0 && <p className="empty">No events match.</p>}
          <div className="actions">
            {cursor && <button onClick={() => setCursors(cursors.slice(0, -1))}>Newer</button>}
            {nextCursor && <button onClick={() => setCursors([...new Set([...cursors, nextCursor])])}>Older</button>}
          </div>
        </>
      )}
    </Loaded>
  );
}
