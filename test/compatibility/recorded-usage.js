import { Api } from '../support/dibs.js';
import { timeless } from './recorded-work.js';

/** A job whose worker was interrupted, with usage that is known in whole, in part and not at all, in the project COST. */
export async function meteredWork(server) {
  const { owner, file } = await server.project(timeless, 'COST');
  const { key } = await owner.call('create_key', { project: 'COST', kind: 'runner' });
  const runner = new Api(server.url, key, { 'dibs-session': 'job' });
  const identifier = await file({ title: 'Metered' });
  await runner.call('claim_issue', { identifier });
  await runner.call('start_job', { identifier, worker: 'claude' });
  await owner.call('steer_job', { identifier, note: 'Use the other table.', interrupt: true });
  const record = (step, runtime, used) => runner.call('record_usage', { identifier, step, round: 1, runtime, ...used });
  await record('work', 'claude', { tokens: 48_210, costUsd: 0.31 });
  await record('review', 'codex', { tokens: 9100 });
  await record('review', 'script');
  await runner.call('park_job', { identifier, reason: 'review-findings', note: 'The reviewer asks for changes.' });
}
