import { timeless } from './recorded-work.js';

/** A preview that came and went, in the project SHOW. One that stayed would change with time alone. */
export async function previewedWork(server) {
  const { agent, file } = await server.project(timeless, 'SHOW');
  const named = { identifier: await file({ title: 'Previewed' }), id: 'show-1-0a1b2c3d' };
  const preview = { ...named, url: 'http://127.0.0.1:20019', commit: '1'.repeat(40) };
  await agent('author').call('show_preview', preview);
  await agent('author').call('show_preview', preview);
  await agent('author').call('end_preview', named);
}
