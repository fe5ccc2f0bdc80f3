import { expect, test } from '@jest/globals';
import { startAgent } from './testing/agent.js';
import { Developer } from './testing/developer.js';

const developer = new Developer();
const bind = ['bind', '--yes', '--client', 'none', '--project'];
const drain = ['run', '--worker', 'echo "$DIBS_ISSUE" >> work.txt', '--verify', 'true', '--land', '--until-empty'];

function repositoriesOf(prefix) {
  const make = (name) =>
    developer.repository(`${prefix}/${name}`, { files: { [`${name}.txt`]: prefix }, remote: true });
  developer.write(developer.home, { 'runner.json': JSON.stringify({ version: 1, machine: { freeMemoryMb: 0 } }) });
  return [make('api'), make('web')];
}

const dibs = (cwd, ...args) => developer.json(args, { cwd });
const landedIn = (root) => developer.git(`${root}.git`, 'show', 'trunk:work.txt').split('\n');

test('two named repositories share a backlog, and each lands only its own work', async () => {
  const [api, web] = repositoriesOf('SHOP');
  await dibs(api, ...bind, 'SHOP', '--repository', 'api');
  expect(await dibs(web, ...bind, 'SHOP', '--repository', 'web')).toMatchObject({ repository: 'web', warnings: [] });
  const owner = developer.owner('SHOP');
  await owner.call('change_settings', { delivery: 'land' });
  await dibs(api, 'add', 'The route', '--touches', 'work.txt');
  await dibs(api, 'add', 'The page', '--repository', 'web', '--blocked-by', 'SHOP-1');
  await owner.call('save_issue', { title: 'Anywhere' });

  const agent = await startAgent(developer, web);
  expect((await agent.refusal('claim_issue', { identifier: 'SHOP-1' })).code).toBe('NOT_ELIGIBLE');
  expect((await agent.call('list_issues', { ready: true })).issues).toMatchObject([{ identifier: 'SHOP-3' }]);
  await agent.kill();

  await dibs(web, ...drain);
  expect(landedIn(web)).toEqual(['SHOP-3']);
  await dibs(api, ...drain);
  const next = await dibs(web, 'next');
  expect(next).toMatchObject({ closedBlockers: [{ identifier: 'SHOP-1', repository: 'api' }], warnings: [] });
  expect((await dibs(next.path, 'status')).counts).toMatchObject({ claimed: 1, otherRepositories: 0 });
  expect([landedIn(api), landedIn(web)]).toEqual([['SHOP-1'], ['SHOP-3']]);

  const listed = await dibs(api, 'list', '--status', 'all', '--repository', 'web');
  expect(listed.issues.map(({ identifier }) => identifier)).toEqual(['SHOP-2', 'SHOP-3']);
  const { stdout: csv } = await developer.run(['list', '--format', 'csv'], { cwd: api });
  developer.write(developer.folder, { 'shop.csv': csv });
  await developer.owner().call('create_project', { prefix: 'COPY' });
  await dibs(developer.folder, 'import', 'shop.csv', '--project', 'COPY');
  const { issues } = await developer.owner('COPY').call('list_issues');
  expect(issues.map(({ repository }) => repository)).toEqual(['api', 'web', 'web']);
  expect((await dibs(api, 'audit', 'verify')).ok).toBe(true);
  const refusal = await owner.with({ 'dibs-repository': 'my%20api' }).refusal('next_issue');
  expect(refusal).toMatchObject({ code: 'INVALID', message: expect.stringContaining('Dibs-Repository') });
});

test('without names, binding an unrelated repository warns, on another machine too, and so does a landing', async () => {
  const [api, web] = repositoriesOf('MIX');
  const flag = expect.stringContaining('dibs bind --repository');
  expect((await dibs(api, ...bind, 'MIX')).warnings).toEqual([]);
  developer.git(developer.folder, 'clone', `${api}.git`, 'MIX/clone');
  expect((await dibs(`${developer.folder}/MIX/clone`, ...bind, 'MIX')).warnings).toEqual([]);
  expect((await dibs(web, ...bind, 'MIX')).warnings).toEqual([flag]);
  await dibs(api, 'add', 'The route');

  const colleague = new Developer();
  const { url, key } = developer.owner();
  const elsewhere = { cwd: colleague.repository('docs'), env: { DIBS_URL: url, DIBS_KEY: key } };
  expect((await colleague.json([...bind, 'MIX'], elsewhere)).warnings).toEqual([flag]);

  const { code, stderr } = await developer.run(drain, { cwd: web });
  expect({ code, stderr }).toEqual({ code: 0, stderr: flag });
});
