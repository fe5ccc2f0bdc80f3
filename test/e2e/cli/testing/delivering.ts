import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning } from '#workspace/worktrees/processes';
import { Developer, eventually } from './developer.js';

export const deliverFlags = (verify = 'test ! -e broken') => [
  '--client',
  'none',
  '--deliver',
  'land',
  '--verify',
  verify,
];

/** The last lander that the proxy or the command line started in a clone, while it runs. */
export function landerIn(root) {
  const file = join(root, '.git/dibs/lander-start/last.json');
  const lander = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).process : undefined;
  return isRunning(lander) ? lander.pid : undefined;
}

function stopsLander(developer, root) {
  developer.farewells.push(() => landerIn(root) && process.kill(landerIn(root), 'SIGKILL'));
}

/** A repository with a remote, bound with --deliver land. */
export async function deliveringShop(developer, { verify, ...options } = {}) {
  const shop = await developer.bound({ remote: true, args: deliverFlags(verify), ...options });
  stopsLander(developer, shop.root);
  const onRemote = (...args) => developer.git(`${shop.root}.git`, ...args);
  const reaches = (identifier, status) =>
    eventually(async () => (await shop.issue(identifier)).issue.status === status);
  return { ...shop, onRemote, reaches };
}

/** Another member, with a machine and a clone of their own. */
export async function teammateOf(developer, shop, { args = deliverFlags(), cloneOptions = [] } = {}) {
  const mate = new Developer();
  developer.farewells.push(async () => {
    for (const farewell of mate.farewells) await farewell();
  });
  const member = `mate-${shop.prefix.toLowerCase()}`;
  await developer.owner().call('add_member', { name: member });
  const { key } = await developer.owner().call('create_key', { member, kind: 'person' });
  const root = join(mate.folder, 'clone');
  mate.git(mate.folder, 'clone', ...cloneOptions, `file://${shop.root}.git`, root);
  const env = { DIBS_URL: developer.read('server.json').url, DIBS_KEY: key };
  const run = (words, cwd = root) => mate.run(words, { cwd, env });
  await mate.json(['bind', '--yes', '--project', shop.prefix, ...args], { cwd: root, env });
  stopsLander(mate, root);
  return { mate, root, run };
}
