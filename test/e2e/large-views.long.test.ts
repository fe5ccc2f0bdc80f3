import { afterAll, expect, test } from '@jest/globals';
import { Machine } from '../support/dibs.js';

const machine = new Machine();
afterAll(() => machine.remove());

test('large views are searched on another thread, which sees each write, a rebuild and a stop', async () => {
  const server = await machine.serve([], { env: { NODE_DEBUG: 'worker' } });
  const project = await server.project();
  const threads = () => server.output.stderr.match(/created Worker/g)?.length ?? 0;
  const found = async (query) => (await project.owner.call('list_issues', { query })).total;
  await project.file({ title: 'A needle' });
  expect([await found('needle'), threads()]).toEqual([1, 0]);

  const body = Array.from({ length: 10_000 }, (_, index) => `word${index}`).join(' ');
  for (let count = 0; count < 30; count++) await project.file({ body });
  expect(await found('word9999')).toBe(30);
  await project.file({ title: 'Another needle' });
  expect([await found('needle'), threads()]).toEqual([2, 1]);

  await project.owner.call('rebuild_views');
  expect(await found('needle')).toBe(2);
  expect((await server.stop()).code).toBe(0);
});
