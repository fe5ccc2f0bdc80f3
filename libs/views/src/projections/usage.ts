import { moveOf } from '#domain/project/catalogue';
import { storable } from '#store/postgres/literals';
import type { Tables } from '../database.js';
import type { LoggedEvent } from './projection.js';
import { rowPerEvent } from './row-per-event.js';

interface Outcome {
  outcome: Tables['claim_outcomes']['outcome'];
  member: string;
  runtime?: string | undefined;
}

/** Who claimed, completed and lapsed. */
export const usage = rowPerEvent('claim_outcomes', (project, event) => {
  const found = outcomeOf(event);
  if (!found) return undefined;
  return {
    project,
    position: event.position,
    at: event.at,
    outcome: found.outcome,
    member: storable(found.member),
    runtime: found.runtime === undefined ? null : storable(found.runtime),
  };
});

/** A completion is a claim that ended with its issue done, or handed over for review or for landing. */
function outcomeOf(event: LoggedEvent): Outcome | undefined {
  if (event.type === 'IssueClaimed')
    return { outcome: 'claim', member: event.actor.member, runtime: event.data.agent.runtime };
  const { ended, status } = moveOf(event);
  if (!ended) return undefined;
  if (event.type === 'LeaseExpired') return { outcome: 'lapse', ...ended };
  const awaitsLanding =
    event.type === 'LandingRequested' || (event.type === 'IssueParked' && event.data.waitingFor === 'landing');
  const isComplete = event.type === 'IssueSubmitted' || status === 'done' || awaitsLanding;
  return isComplete ? { outcome: 'completion', ...ended } : undefined;
}
