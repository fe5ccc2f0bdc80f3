import { storable } from '#store/postgres/literals';
import { numberOf } from './projection.js';
import { rowPerEvent } from './row-per-event.js';

/** What each run of a worker or a reviewer used. */
export const spending = rowPerEvent('agent_runs', (project, event) => {
  if (event.type !== 'UsageRecorded') return undefined;
  const { step, runtime, tokens = null, costUsd } = event.data;
  return {
    project,
    position: event.position,
    at: event.at,
    number: numberOf(event)!,
    member: storable(event.actor.member),
    runtime: storable(runtime),
    step,
    tokens,
    micro_usd: costUsd === undefined ? null : Math.round(costUsd * 1e6),
  };
});
