import { storable } from '#store/postgres/literals';
import { numberOf } from './projection.js';
import { rowPerEvent } from './row-per-event.js';

/** People type an id in any letter case, and a number with or without its `#`. */
export const plainId = (id: string): string => storable(id.trim().toLowerCase().replace(/^#/, ''));

/** The id that each imported issue had before. */
export const sources = rowPerEvent('issue_sources', (project, event) => {
  if (event.type !== 'IssueCreated' || !event.data.source) return undefined;
  return { project, position: event.position, number: numberOf(event)!, source_id: plainId(event.data.source.id) };
});
