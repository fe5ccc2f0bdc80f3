import { timeless } from './recorded-work.js';

/** An org chart that was built, changed and worked under, in the project TEAM. */
export async function organisedWork(server) {
  const { owner, agent, file } = await server.project(timeless, 'TEAM');
  await owner.call('add_org_role', { name: 'chief', members: ['owner'] });
  await owner.call('add_org_role', { name: 'lead', reportsTo: 'chief' });
  await owner.call('add_org_role', { name: 'backend', reportsTo: 'lead', paths: ['src/api'], worker: 'coder' });
  await owner.call('edit_org_role', { name: 'backend', labels: ['api'], instructions: 'Keep the API stable.' });
  await owner.call('remove_org_role', { name: 'lead' });
  const identifier = await file({ title: 'Routed', labels: ['api'] });
  await agent('author').call('claim_issue', { identifier });
  await agent('author').call('ask_person', { identifier, question: 'Which version?' });
}
