import { type ReactNode, useState } from 'react';
import type { Input } from '#contract/operations';
import { useAnswer } from '../gateway/queries.js';
import { asChoices, ChoiceFilter, TextFilter, useMemberNames, useParameter } from '../parts/filters.js';
import { Sentence } from '../parts/issue-parts.js';
import { Loaded, Section, Table } from '../parts/page.js';
import { localTime } from '../parts/time.js';
import { sessionName } from '../parts/words.js';
import { eventName, eventSummary, eventTypes } from './event-words.js';

const typeChoices = Object.fromEntries(eventTypes.map((type) => [type, eventName(type)]));

/** The controls give local times. */
function inUtc(local: string | undefined): string | undefined {
  return local === undefined || Number.isNaN(Date.parse(local)) ? undefined : new Date(local).toISOString();
}

export function EventLog(): ReactNode {
  const [actor] = useParameter('actor');
  const [type] = useParameter('type');
  const filter = { actor, type, since: inUtc(useParameter('since')[0]), until: inUtc(useParameter('until')[0]) };
  const filters = (
    <div className="tools" role="search">
      <ChoiceFilter name="actor" label="Actor" any="Any actor" choices={asChoices([...useMemberNames(), 'dibs'])} />
      <ChoiceFilter name="type" label="Type" any="Any type" choices={typeChoices} />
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

function Events({ filter }: { filter: Input<'audit_log'> }): ReactNode {
  const [cursors, setCursors] = useState<string[]>([]);
  const cursor = cursors.at(-1);
  return (
    <Loaded answer={useAnswer('audit_log', { ...filter, cursor }, { source: cursor ? 'fixed' : 'project' })}>
      {({ events, nextCursor }) => (
        <>
          <Table label="Events" heads={['No.', 'Time', 'Actor', 'Event', 'Issue', 'Details']}>
            {events.map(({ position, at, actor, type, identifier, data }) => (
              <tr key={position}>
                <td className="muted">{position}</td>
                <td className="muted" title={at}>
                  {localTime(at)}
                </td>
                <td title={actor.session ?? undefined}>
                  {actor.member}{' '}
                  <span className="muted">{actor.session?.includes(':') && sessionName(actor.session)}</span>
                </td>
                <td>{eventName(type)}</td>
                <td>{identifier && <Sentence text={identifier} />}</td>
                <td className="text muted">{eventSummary({ type, data })}</td>
              </tr>
            ))}
          </Table>
          {events.length === 0 && <p className="empty">No events match.</p>}
          <div className="actions">
            {cursor && <button onClick={() => setCursors(cursors.slice(0, -1))}>Newer</button>}
            {nextCursor && <button onClick={() => setCursors([...new Set([...cursors, nextCursor])])}>Older</button>}
          </div>
        </>
      )}
    </Loaded>
  );
}
