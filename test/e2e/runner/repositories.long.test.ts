import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { eventually } from '../cli/testing/developer.js';
import { workshops } from './testing/workshop.js';

const workshop = workshops();
const outcomesOf = ({ stdout }) => JSON.parse(stdout).issues.map(({ outcome, reason }) => reason ?? outcome);

test("beside the user's look-alike branch, work lands on the chosen base once a slow remote is back", async () => {
  const shop = await workshop({ remote: true, files: { 'check.sh': '', '.gitignore': '.env\n' } });
  const remote = `${shop.root}.git`;
  shop.git('push', 'origin', 'trunk:release');
  const identifier = await shop.task(`touch a; echo only here > .env; mv '${remote}' '${remote}.away'`);
  shop.git('switch', '-c', identifier.toLowerCase());
  shop.developer.commit(shop.root, { diary: '' });
  shop.developer.write(shop.root, { draft: '' });
  expect(outcomesOf(await shop.drain(['--land', '--base', 'origin/release']))).toEqual(['awaiting-landing']);

  renameSync(`${remote}.away`, remote);
  // Longer than a command at a terminal waits.
  const slowOnce = `[ -e "$NOTES/slept" ] || { [ -e "$NOTES/asked" ] && sleep 12 && touch "$NOTES/slept"; touch "$NOTES/asked"; }`;
  shop.git('config', 'remote.origin.uploadpack', `${slowOnce}; git-upload-pack`);
  const landed = await shop.spawn(['land', '--json']).exited;
  expect(outcomesOf(landed)).toEqual(['landed']);
  const filesOn = (branch) => shop.developer.git(remote, 'ls-tree', '--name-only', branch).split('\n');
  expect([filesOn('release'), filesOn('trunk').length]).toEqual([['.gitignore', 'a', 'check.sh'], 2]);
  const [, folder] = /Moved ".env", .* to (.*)\.$/m.exec(landed.stderr);
  expect(readFileSync(join(folder, '.env'), 'utf8')).toBe('only here\n');
});

test('a fix round in a partial clone waits for the remote whose files its merge needs', async () => {
  const shop = await workshop({ remote: true });
  const [{ developer }, remote, teammate] = [shop, `${shop.root}.git`, `${shop.root} teammate`];
  developer.git(remote, 'config', 'uploadpack.allowFilter', 'true');
  shop.git('fetch', '--filter=blob:none', 'origin');
  shop.git('clone', remote, teammate);
  const push = (files) => {
    developer.commit(teammate, files);
    developer.git(teammate, 'push');
  };
  await shop.task('echo mine > a');
  await shop.drain();
  push({ a: 'theirs\n' });
  expect(outcomesOf(await shop.spawn(['land', '--json']).exited)).toEqual(['merge-conflict']);
  push({ b: 'not fetched\n' });
  shop.git('fetch');

  renameSync(remote, `${remote}.away`);
  const { output, exited } = shop.start(['--land', '--until-empty']);
  await Promise.race([exited, eventually(() => output.stderr.includes('git needs files from it'))]);
  renameSync(`${remote}.away`, remote);
  expect(outcomesOf(await exited)).toEqual(['landed']);
  expect(developer.git(remote, 'show', 'trunk:a', 'trunk:b')).toBe('mine\nnot fetched');
});

test('a nested repository is held by name, and a command that fails on the base costs no fix round', async () => {
  const shop = await workshop({ files: { 'packages/web/check.sh': '' } });
  const nesting = await shop.task('git init -q app && touch app/main.js');
  const good = await shop.task('touch a');
  const ran = await shop.drain(['--verify', 'test -e check.sh'], { cwd: join(shop.root, 'packages/web') });
  expect(outcomesOf(ran)).toEqual(['work-left-behind', 'base-failing']);
  expect(ran.stderr).toContain("--verify 'cd packages/web && test -e check.sh'");
  expect((await shop.issue(nesting)).comments.at(-1).body).toContain('"app"');
  expect(shop.read(`${good}.brief.2`)).toBe('');
});

test("a reviewer in another clone gets the author's commit, and only its merge frees the dependent", async () => {
  const shop = await workshop({ remote: true, settings: { waitForMerge: true, reviewBy: 'session' } });
  const { developer } = shop;
  const identifier = await shop.file();
  const dependent = await shop.file({ blockedBy: [identifier] });
  const clone = `${shop.root} clone`;
  shop.git('clone', `${shop.root}.git`, clone);
  const as = (session, cwd) => async (args) => {
    const ran = await shop.spawn([...args, '--json'], { cwd, env: { DIBS_SESSION: session } }).exited;
    if (ran.code !== 0) throw new Error(ran.stderr);
    return JSON.parse(ran.stdout);
  };
  const [author, reviewer] = [as('author', shop.root), as('reviewer', clone)];

  await author(['claim', identifier, '--no-worktree']);
  shop.git('switch', '-c', 'another-name');
  const commit = developer.commit(shop.root, { a: 'a' });
  shop.git('push', 'origin', 'another-name');
  await author(['review', identifier]);
  const { path } = await reviewer(['claim', identifier]);
  expect(developer.git(path, 'rev-parse', 'HEAD')).toBe(commit);
  await reviewer(['done', identifier]);
  expect((await shop.issue(dependent)).ready).toBe(false);

  shop.git('switch', 'trunk');
  developer.commit(shop.root, { a: 'a', squashed: '' });
  shop.git('push');
  await reviewer(['tidy', '--prune']);
  expect([(await shop.issue(dependent)).ready, existsSync(path)]).toEqual([true, false]);
});

test('work lands on the base that it began on, from a second clone and under another --base', async () => {
  const shop = await workshop({ remote: true });
  const [remote, second] = [`${shop.root}.git`, `${shop.root} second`];
  shop.git('push', 'origin', 'trunk:release', 'trunk:develop');
  const hotfix = await shop.task('touch hotfix');
  await shop.drain(['--base', 'release']);
  const feature = await shop.task('touch feature');
  await shop.drain();
  const jobs = [await shop.job(hotfix), await shop.job(feature)];
  expect(jobs.map(({ base }) => base)).toEqual(['release', 'trunk']);

  shop.git('push', 'origin', ...jobs.map(({ branch }) => branch));
  shop.git('clone', '--origin', 'forge', remote, second);
  const landed = await shop.spawn(['land', '--base', 'develop', '--json'], { cwd: second }).exited;
  expect(outcomesOf(landed)).toEqual(['landed', 'landed']);
  const filesOn = (branch) => shop.developer.git(remote, 'ls-tree', '--name-only', branch);
  expect(['release', 'trunk', 'develop'].map(filesOn)).toEqual(['check.sh\nhotfix', 'check.sh\nfeature', 'check.sh']);
});
