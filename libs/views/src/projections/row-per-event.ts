import { insert, type Tables } from '../database.js';
import { firstUnlike } from './comparing.js';
import type { LoggedEvent, Projection } from './projection.js';

/** A projection that adds at most one row for each event, and never changes one. */
export function rowPerEvent<Table extends 'log_entries' | 'claim_outcomes' | 'agent_runs' | 'issue_sources'>(
  table: Table,
  rowOf: (project: string, event: LoggedEvent) => Tables[Table] | undefined,
): Projection {
  const rowsOf = (project: string, events: LoggedEvent[]): Tables[Table][] =>
    events.map((event) => rowOf(project, event)).filter((row) => row !== undefined);
  return {
    tables: [table],
    writesFor: ({ project, events }) => [insert(table, rowsOf(project, events))],
    newCheck: ({ db, project }) => ({
      add: async (events) => {
        const stored = await db
          .selectFrom(table as 'log_entries')
          .selectAll()
          .where('project', '=', project)
          .where((row) => row.between('position', events[0]!.position, events.at(-1)!.position))
          .orderBy('position')
          .execute();
        const odd = firstUnlike<{ position: number }>(rowsOf(project, events), stored);
        if (odd.length === 0) return undefined;
        return { position: Math.min(...odd.map(({ position }) => position)), subject: table };
      },
    }),
  };
}
