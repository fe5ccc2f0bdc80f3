import { chmodSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { followRules, startAgent } from './testing/agent.js';
import { deliveringShop, landerIn, teammateOf } from './testing/delivering.js';
import { Developer, eventually } from './testing/developer.js';

const developer = new Developer();
const agentIn = (root, flags = ['--worktrees'], machine = developer) => startAgent(machine, root, { flags });
const read = (...path) => readFileSync(join(...path), 'utf8');
const pull = (agent) => eventually(() => agent.call('next_issue', { waitSeconds: 5 }).then((one) => one.issue && one));

function advanceBase(shop, files) {
  developer.git(shop.root, 'pull', '--ff-only');
  developer.commit(shop.root, files);
  developer.git(shop.root, 'push');
}

test.each([[['--worktrees']], [['--worktrees', '--commit']], [[]]])(
  'work that conflicts comes back ready to mend, with the flags %j',
  async (flags) => {
    const shop = await deliveringShop(developer);
    const identifier = await shop.file();
    const agent = await agentIn(shop.root, flags);
    const grant = await agent.call('next_issue');
    const worktree = grant.worktree ?? followRules(developer, grant.rules);
    const save = (files) => developer[flags.includes('--commit') ? 'write' : 'commit'](worktree, files);
    const done = { identifier, status: 'done' };
    save({ 'README.md': 'Mine\n' });
    advanceBase(shop, { 'README.md': 'Theirs\n' });
    await agent.call('save_issue', done);

    const again = await pull(agent);
    expect(again.feedback).toMatchObject([{ kind: 'landing', text: expect.stringContaining('README.md') }]);
    expect(again.warnings.join()).toContain('Resolve the conflicts in "README.md"');
    expect(read(worktree, 'README.md')).toMatch(/Mine\n=+\nTheirs/);
    save({});
    expect((await agent.refusal('save_issue', done)).message).toContain('"README.md"');
    save({ 'README.md': 'Both\n' });
    await agent.call('save_issue', done);
    await shop.reaches(identifier, 'done');
    expect(shop.onRemote('show', 'trunk:README.md')).toBe('Both');
    expect(await shop.eventsOf(identifier, 'HoldPlaced')).toEqual([]);
  },
);

test('finish_batch finds each commit, and one refusal stops no other', async () => {
  const shop = await deliveringShop(developer);
  for (let count = 0; count < 4; count++) await shop.file({ touches: [`${count}.txt`] });
  const agent = await agentIn(shop.root);
  const { issues } = await agent.call('next_batch', { claim: true });
  const entries = issues.map(({ issue, claimToken }) => ({ identifier: issue.identifier, claimToken }));
  developer.write(issues[0].worktree, { '0.txt': 'Uncommitted' });
  developer.commit(issues[1].worktree, { '1.txt': '' });
  developer.commit(issues[3].worktree, { '3.txt': '' });
  // Taking a claim again gives it a token that the model never sees.
  await agent.call('claim_issue', entries[1]);

  const batch = [entries[0], entries[1], { ...entries[2], noChange: true }, { ...entries[3], claimToken: 'stale' }];
  expect((await agent.call('finish_batch', { issues: batch })).issues).toMatchObject([
    { error: { code: 'COMMIT_REQUIRED' } },
    { status: 'blocked', waitingFor: 'landing' },
    { status: 'done' },
    { error: { code: 'CLAIM_LOST' } },
  ]);
  const held = [entries[0].identifier, entries[3].identifier];
  expect(
    developer.read('keystore.json').claims.filter((one) => one.identifier.startsWith(`${shop.prefix}-`)),
  ).toMatchObject(held.map((identifier) => ({ identifier })));
  expect(existsSync(issues[2].worktree)).toBe(false);
  expect(shop.onRemote('branch', '--list', issues[3].branch)).toBe('');
  await shop.reaches(entries[1].identifier, 'done');
});

test('another machine resumes from the pushed checkpoint, and reviews the handed-over commit', async () => {
  const shop = await deliveringShop(developer);
  const { mate, root, run } = await teammateOf(developer, shop, { cloneOptions: ['--single-branch'] });
  const identifier = await shop.file();
  const first = await agentIn(shop.root);
  const begun = await first.call('next_issue');
  developer.commit(begun.worktree, { 'cart.txt': 'Half' });
  await first.call('release_issue', { identifier, note: 'Half way' });
  await eventually(() => shop.onRemote('branch', '--list', begun.branch));

  const second = await agentIn(root, ['--worktrees'], mate);
  const { worktree, branch } = await second.call('claim_issue', { identifier });
  expect(read(worktree, 'cart.txt')).toBe('Half');
  mate.write(worktree, { 'cart.txt': 'Whole' });
  mate.git(worktree, 'commit', '--all', '--amend', '-m', 'Add a cart');
  await second.call('save_issue', { identifier, status: 'review' });
  await eventually(() => shop.onRemote('show', `${branch}:cart.txt`) === 'Whole');
  mate.commit(worktree, { 'cart.txt': 'Later' });
  mate.git(worktree, 'push', 'origin', branch);
  await second.kill();

  expect(read((await first.call('claim_issue', { identifier })).worktree, 'cart.txt')).toBe('Whole');
  await first.call('save_issue', { identifier, status: 'done' });
  // Landing runs the work's code, so only its author's machine starts a lander.
  expect(landerIn(shop.root)).toBeUndefined();
  expect((await run(['next'])).code).toBe(3);
  await shop.reaches(identifier, 'done');
  expect(shop.onRemote('show', 'trunk:cart.txt')).toBe('Whole');
});

test('a remote that hangs or is away fails no call, and gets the branch later', async () => {
  const shop = await deliveringShop(developer);
  const identifier = await shop.file();
  const agent = await agentIn(shop.root);
  const { worktree, branch } = await agent.call('next_issue');
  const [remote, go] = [`${shop.root}.git`, join(developer.folder, 'answer')];
  developer.write(remote, { 'hooks/pre-receive': `#!/bin/sh\nwhile [ ! -e '${go}' ]; do sleep 0.1; done\n` });
  chmodSync(join(remote, 'hooks/pre-receive'), 0o755);
  developer.commit(worktree, { 'a.txt': '' });
  expect((await agent.call('checkpoint', { identifier, note: 'One' })).warnings.join()).toContain('is slow');
  developer.write(developer.folder, { answer: '' });
  await eventually(() => shop.onRemote('branch', '--list', branch));

  renameSync(remote, `${remote}.away`);
  const commit = developer.commit(worktree, { 'b.txt': '' });
  expect((await agent.call('save_issue', { identifier, status: 'done' })).warnings.join()).toContain('slow or away');
  await eventually(async () => (await shop.run(['status'])).stdout.includes('waits: remote-away'));
  renameSync(`${remote}.away`, remote);
  await shop.reaches(identifier, 'done');
  expect(shop.onRemote('merge-base', 'trunk', commit)).toBe(commit);
});

test('the proxy starts a lander in place of one that was killed', async () => {
  const [started, go] = ['testing', 'pass'].map((name) => join(developer.folder, name));
  const shop = await deliveringShop(developer, {
    verify: `touch '${started}'; while [ ! -e '${go}' ]; do sleep 0.1; done`,
  });
  const identifier = await shop.file();
  await shop.file({ blockedBy: [identifier] });
  const agent = await agentIn(shop.root);
  developer.commit((await agent.call('next_issue')).worktree, { 'a.txt': 'Landed' });
  await agent.call('save_issue', { identifier, status: 'done' });
  await eventually(() => existsSync(started));
  process.kill(landerIn(shop.root), 'SIGKILL');
  developer.write(developer.folder, { pass: '' });
  expect(read((await pull(agent)).worktree, 'a.txt')).toBe('Landed');
});

test('a holder is told once that the base has changed its files', async () => {
  const shop = await deliveringShop(developer);
  const identifier = await shop.file();
  const agent = await agentIn(shop.root);
  const { worktree } = await agent.call('next_issue');
  developer.commit(worktree, { 'README.md': 'Mine\n', 'b.txt': 'Mine\n' });
  const told: string[] = [];
  const toldOf = (text) =>
    eventually(async () => {
      told.push(...((await agent.call('checkpoint', { identifier, note: 'At work' })).warnings ?? []));
      return told.join().includes(text);
    });
  advanceBase(shop, { 'README.md': 'Theirs\n' });
  await toldOf('would now conflict in "README.md"');
  developer.commit(worktree, { 'c.txt': '' });
  advanceBase(shop, { 'b.txt': 'Theirs\n' });
  await toldOf('"b.txt"');
  expect(told.filter((text) => text.includes('has changed'))).toHaveLength(2);
});

test.each([
  ['another proxy is the watcher', {}],
  ['the proxies can write nothing to share', { 'dibs/watchers': '', 'dibs/reports': '' }],
])('a holder is told of a moved base without a checkpoint, where %s', async (_, obstacles) => {
  const shop = await deliveringShop(developer);
  developer.write(join(shop.root, '.git'), obstacles);
  await shop.owner('change_settings', { idleSeconds: 3 });
  await (await agentIn(shop.root)).call('next_batch');
  const identifier = await shop.file();
  const agent = await agentIn(shop.root);
  developer.commit((await agent.call('next_issue')).worktree, { 'README.md': 'Mine\n' });
  advanceBase(shop, { 'README.md': 'Theirs\n' });
  const warnings = await eventually(async () => (await agent.call('check_claim', { identifier })).warnings);
  expect(warnings).toEqual([expect.stringContaining('has changed "README.md"')]);
});

test("a person's own checkout hands over only what was made for the issue, and pushes nothing private", async () => {
  const shop = await deliveringShop(developer, { settings: { mergeApproval: 'person' } });
  const identifier = await shop.file();
  developer.git(shop.root, 'switch', '-c', 'private');
  developer.write(shop.root, { 'diary.txt': '' });
  developer.shell(`cd '${shop.root}' && git add -A && GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -m Diary`);
  const { path, branch } = await shop.json(['claim', identifier]);
  developer.git(path, 'merge', 'private');
  expect((await shop.json(['checkpoint', 'Oops'], path)).warnings.join()).toMatch(/did not push.*"private"/);
  expect((await shop.run(['done'], path)).stderr).toMatch(/"private".*COMMIT_REQUIRED/);
  expect((await shop.json(['done', '--force'], path)).issue.status).toBe('done');
  expect(shop.onRemote('branch', '--list', branch)).toBe('');

  const other = await shop.json(['claim', await shop.file(), '--no-worktree']);
  developer.commit(shop.root, { 'cart.txt': '' });
  expect((await shop.run(['done'])).stderr).toContain('no commit that is clearly its work');
  developer.git(shop.root, 'switch', '-c', 'cart', 'trunk');
  const commit = developer.commit(shop.root, { 'cart.txt': '' });
  expect((await shop.json(['done'])).issue.waitingFor).toBe('landing');
  expect(shop.onRemote('rev-parse', other.branch)).toBe(commit);
});

test('only an owner sets the delivery, a machine that has not joined is told the commands, and unbind takes it back', async () => {
  const shop = await developer.bound({ remote: true });
  expect((await shop.owner('get_settings', {})).settings.delivery).toBe('manual');
  expect((await shop.run(['bind', '--deliver', 'mail'])).stderr).toContain('takes land, pr or manual');
  const { mate, run } = await teammateOf(developer, shop, { args: ['--client', 'none'] });
  expect((await run(['bind', '--yes', '--deliver', 'land'])).stderr).toMatch(/only an owner.*FORBIDDEN/);
  const bound = await shop.json(['bind', '--yes', '--client', 'none', '--deliver', 'land', '--verify', 'true']);
  expect(bound).toMatchObject({ delivery: 'land', deliversHere: true, verify: 'true', warnings: [] });

  const identifier = await shop.file();
  const { path, branch } = JSON.parse((await run(['next', '--json'])).stdout);
  mate.commit(path, { 'cart.txt': '' });
  const { stderr } = await run(['done'], path);
  expect(stderr).toContain(`git push -u origin ${branch}`);
  expect(stderr).toContain(`dibs land ${identifier}`);
  expect((await shop.run(['status'])).stdout).toMatch(/No lander is at work.*`--deliver` starts one.*`dibs land`/);

  const runnerKeys = async () =>
    (await developer.json(['key', 'list'])).keys.filter((key) => key.kind === 'runner' && key.project === shop.prefix);
  await developer.json(['key', 'revoke', (await runnerKeys())[0].id]);
  expect((await shop.run(['doctor'])).stdout).toMatch(/delivery +FAILED +The runner key/);
  await shop.json(['bind', '--yes', '--client', 'none', '--deliver', 'land']);
  expect((await shop.run(['doctor'])).stdout).toMatch(/delivery +ok +Work lands on origin\/trunk, once `true`/);
  await shop.json(['unbind']);
  expect((await runnerKeys()).map(({ revokedAt }) => revokedAt !== null)).toEqual([true, true]);
});

test("with manual delivery, the commands in a dependent's warning get it the blocker's code, and merge that", async () => {
  const shop = await developer.bound({ remote: true });
  const blocker = await shop.file();
  await shop.file({ blockedBy: [blocker] });
  const agent = await agentIn(shop.root);
  developer.commit((await agent.call('next_issue')).worktree, { 'cart.txt': 'A cart' });
  await agent.call('save_issue', { identifier: blocker, status: 'done' });
  const { worktree, warnings } = await agent.call('next_issue');
  const [, forAgent, forPerson] = /in its worktree: (.*)\n.*A person must, in their own checkout: (.*)/.exec(
    warnings.join(),
  );
  developer.shell(`cd '${worktree}' && ${forAgent} && cd '${shop.root}' && ${forPerson}`);
  expect(read(worktree, 'cart.txt')).toBe('A cart');
  expect(developer.git(`${shop.root}.git`, 'show', 'trunk:cart.txt')).toBe('A cart');
});
