import { storable } from '#store/postgres/literals';
import { numberOf } from './projection.js';
import { rowPerEvent } from './row-per-event.js';

/** The index of a log, by time, type, actor and issue. */
export const logEntries = rowPerEvent('log_entries', (project, event) => {
  const { position, at, type, actor } = event;
  return {
    project,
    position,
    at,
    type,
    member: storable(actor.member),
    key_id: actor.keyId,
    session: actor.session && storable(actor.session),
    number: numberOf(event),
  };
});
