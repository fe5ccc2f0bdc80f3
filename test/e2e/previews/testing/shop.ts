import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Developer, eventually } from '../../cli/testing/developer.js';

const app = readFileSync(new URL('app.js', import.meta.url), 'utf8');

export const addColumn = (type, value) => `ALTER TABLE items ADD COLUMN price ${type} DEFAULT ${value}`;
export const visit = async (url) => (await fetch(url, { headers: { connection: 'close' } })).json();

/** A machine whose previews are stopped when its test file ends. */
export function previewer() {
  const developer = new Developer();
  developer.env.PACKAGES_OF = fileURLToPath(import.meta.url);
  developer.write(developer.home, { 'runner.json': JSON.stringify({ version: 1, machine: { freeMemoryMb: 0 } }) });
  developer.farewells.push(() => developer.run(['preview', 'stop', '--all']));
  return developer;
}

/** A bound repository with the app in it. `config` are further flags of `dibs preview config`. */
export async function webShop(developer, config, settings = {}) {
  const files = { 'app.mjs': app, 'migration.sql': 'SELECT 1' };
  const shop = await developer.bound({ files, settings: { duplicateCheck: false, reviewBy: 'session', ...settings } });
  await shop.json(['preview', 'config', '--start', 'node app.mjs', ...config]);
  const shown = async (identifier) => (await shop.issue(identifier)).previews ?? [];
  return {
    ...shop,
    shown,
    /** Files and claims an issue, and commits a migration in its worktree. */
    async migrating(sql) {
      const identifier = await shop.file();
      const { path } = await shop.json(['claim', identifier]);
      return { identifier, path, commit: developer.commit(path, { 'migration.sql': sql }) };
    },
    /** Resolves once the issue shows a preview, of that commit if one is given. */
    previewOf: (identifier, commit?) =>
      eventually(async () => (await shown(identifier)).find((one) => one.commit === (commit ?? one.commit))),
    list: async () => (await shop.json(['preview', 'list'])).previews,
  };
}
