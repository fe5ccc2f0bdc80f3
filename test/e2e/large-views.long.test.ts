import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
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

test('a query on that thread gives no rows once its file has been discarded', () => {
  // The thread's program exists only in the build.
  const script = `
    import { ViewsFile } from '${new URL('../../dist/libs/views/src/views-file.js', import.meta.url).href}';
    const file = new ViewsFile('discarded.db');
    file.use((db) => db.exec('CREATE TABLE filler AS SELECT zeroblob(3000000)'));
    const query = { sql: 'SELECT 1', parameters: [] };
    await file.scan(query);
    const rows = file.scan(query);
    file.discard();
    console.log(await rows.catch((error) => error.message));`;
  writeFileSync(`${machine.folder}/scan.mjs`, script);
  const output = execFileSync(process.execPath, ['scan.mjs'], { cwd: machine.folder, encoding: 'utf8' });
  expect(output).toMatch(/being made again/);
});
