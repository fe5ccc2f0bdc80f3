import './activity.css';
import { type ReactNode } from 'react';
import type { Activity, Stays } from '#contract/operations/audit';
import { runtimeTitle } from '#contract/runtimes';
import { useAnswer } from '../gateway/queries.js';
import { SpendingSection } from '../jobs/spending.js';
import { ChoiceFilter, useParameter } from '../parts/filters.js';
import { Loaded, Page, Section, Table } from '../parts/page.js';
import { duration, useNow } from '../parts/time.js';
import { BarChart } from './bar-chart.js';
import { Chain } from './chain.js';
import { EventLog } from './event-log.js';
import { rangeOf } from './range.js';

const ranges = { '1': 'Last 24 hours', '7': 'Last 7 days', '90': 'Last 90 days' };

interface Measure {
  title: string;
  of: (activity: Activity) => number | null;
  format: (value: number) => string;
}

const count = (title: string, of: Measure['of']): Measure => ({ title, of, format: (value) => value.toLocaleString() });
const mean = (title: string, of: (activity: Activity) => Stays): Measure => ({
  title,
  of: (activity) => of(activity).meanSeconds,
  format: (seconds) => duration(1000 * seconds),
});

const measures = [
  count('Completed', ({ completed }) => completed),
  count('Filed', ({ created }) => created),
  count('Lapses', ({ lapses }) => lapses),
  mean('Mean time in queue', ({ inQueue }) => inQueue),
  mean('Mean time in work', ({ inWork }) => inWork),
  mean('Mean time in review', ({ inReview }) => inReview),
];

export function ActivityPage(): ReactNode {
  const [range = ''] = useParameter('days');
  const days = Object.hasOwn(ranges, range) ? Number(range) : 30;
  const { interval, starts } = rangeOf(days, useNow(30_000));
  const since = starts[0]!;
  const stats = useAnswer('activity_stats', { interval, starts }, { source: 'timer' });
  const tools = (
    <div className="tools">
      <ChoiceFilter name="days" label="Range of the charts" any="Last 30 days" choices={ranges} />
    </div>
  );
  return (
    <Page title="Activity" tools={tools}>
      <Loaded answer={stats}>
        {({ periods, totals, interval }) => (
          <div className="charts">
            {measures.map(({ title, of, format }) => (
              <BarChart
                key={title}
                {...{ title, format, interval }}
                total={of(totals)}
                bars={periods.map((period) => ({ start: period.start, value: of(period) }))}
              />
            ))}
          </div>
        )}
      </Loaded>
      <Usage since={since} />
      <SpendingSection since={since} />
      <Chain />
      <EventLog />
    </Page>
  );
}

function Usage({ since }: { since: string }): ReactNode {
  const usage = useAnswer('usage', { since }, { source: 'timer' }).data?.usage ?? [];
  const most = Math.max(...usage.map(({ claims }) => claims), 1);
  if (usage.length === 0) return null;
  return (
    <Section title="Usage">
      <Table label="Usage" heads={['Member', 'Runtime', 'Claims', 'Completions', 'Lapses']}>
        {usage.map(({ member, runtime, claims, completions, lapses }) => (
          <tr key={JSON.stringify([member, runtime])}>
            <td>{member}</td>
            <td>{runtime ? runtimeTitle(runtime) : <span className="muted">not given</span>}</td>
            <td>
              <span className="share">
                <span className="gauge">
                  <span style={{ width: `${(100 * claims) / most}%` }} />
                </span>
                {claims.toLocaleString()}
              </span>
            </td>
            <td>{completions.toLocaleString()}</td>
            <td>{lapses.toLocaleString()}</td>
          </tr>
        ))}
      </Table>
      <p className="muted">
        A completion is a claim that ended with its work done or handed over, so an issue can have several, or none.
      </p>
    </Section>
  );
}
