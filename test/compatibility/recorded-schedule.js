import { timeless } from './recorded-work.js';

/** Two agents that share a file under the schedule `throughput`, in the project PACE. */
export async function scheduledWork(server) {
  const { agent, file } = await server.project({ ...timeless, schedule: 'throughput' }, 'PACE');
  for (const title of ['Describe refunds', 'Explain the search', 'List the webhooks'])
    await file({ title, touches: ['README.md'] });
  for (const session of ['first', 'second']) await agent(session).call('next_issue');
}
