import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import { Api } from '../../support/dibs.js';
import { eventually } from '../cli/testing/developer.js';
import { mergeQueues } from './testing/merge-queue.js';
import { hasEnded, waitFor } from './testing/workshop.js';

jest.setTimeout(240_000);
const mergeQueue = mergeQueues();
const countingSetup = ['--setup', 'echo ran >> "$NOTES/setups"; cp needs installed'];

describe('batches', () => {
  test('of 16 with one bad one, 15 land with at most 10 runs of the tests, and few of the setup', async () => {
    const shop = await mergeQueue({ files: { needs: '', '.gitignore': 'installed\n' } });
    for (let index = 0; index < 16; index++) await shop.handOver({ [index === 1 ? 'broken' : `file-${index}`]: '' });
    const { outcomes } = await shop.land(countingSetup);
    expect(Object.values(outcomes).filter((outcome) => outcome === 'landed')).toHaveLength(15);
    expect(shop.lines('runs').length).toBeLessThanOrEqual(10);
    expect([shop.lines('setups').length, shop.untested()]).toEqual([3, []]);
  });

  test('32 good ones take at most 5 runs, without a remote too, and the next lander finds the worktree warm', async () => {
    const shop = await mergeQueue({ remote: false, files: { needs: '', '.gitignore': 'installed\nleftover\n' } });
    shop.meanwhile('[ ! -e leftover ] && cmp needs installed || exit 1; touch leftover');
    for (let index = 0; index < 32; index++) await shop.handOver({ [`file-${index}`]: '' });
    expect((await shop.land(countingSetup)).code).toBe(0);
    expect(shop.lines('runs').length).toBeLessThanOrEqual(5);
    await shop.handOver({ more: '' });
    expect([(await shop.land(countingSetup)).code, shop.lines('setups').length]).toEqual([0, 1]);
    await shop.handOver({ needs: 'another' });
    expect([(await shop.land(countingSetup)).code, shop.lines('setups').length]).toEqual([0, 2]);
    expect([shop.lines('runs'), shop.untested()]).toEqual([shop.lines('passed'), []]);
  });

  test('of two that fail together the first lands, and a flaky pass is recorded', async () => {
    const shop = await mergeQueue();
    shop.meanwhile('[ -e a ] && [ -e b ] && exit 1');
    const [a, b] = [await shop.handOver({ a: '' }), await shop.handOver({ b: '' })];
    expect((await shop.land()).outcomes).toEqual({ [a.identifier]: 'landed', [b.identifier]: 'landing-failed' });

    shop.meanwhile('rm "$NOTES/meanwhile"; exit 1');
    const flaky = await shop.handOver({ c: '' });
    expect((await shop.land()).code).toBe(0);
    expect((await shop.eventsOf(flaky, 'LandingTried')).map(({ data }) => data.outcome)).toEqual(['failed', 'flaky']);
  });

  test('a failing base blames nobody, and the work that mends it frees the rest', async () => {
    const shop = await mergeQueue({ files: { state: 'bad\n' } });
    shop.meanwhile('ls; grep good state || exit 1');
    const [a, b] = [await shop.handOver({ a: '' }), await shop.handOver({ b: '' })];
    expect(Object.values((await shop.land()).outcomes)).toEqual(['base-failing', 'base-failing']);
    expect([await shop.waitOf(a), await shop.waitOf(b)]).toEqual(['base-failing', 'base-failing']);
    await shop.handOver({ state: 'good\n' });
    expect([(await shop.land()).code, shop.filesInBase(), shop.untested()]).toEqual([0, ['a', 'b', 'state'], []]);
  });

  test('squashes keep their authors, and count as merged though the base has renamed the file', async () => {
    const text = 'one\ntwo\nthree\nfour\nfive\nsix\n';
    const shop = await mergeQueue({ settings: { mergeMethod: 'squash' }, files: { old: text } });
    const edit = await shop.handOver({ old: text.replace('one', 'first') }, { title: '# Edit\nit' });
    const other = await shop.handOver({ b: '' });
    shop.git('mv', 'old', 'new');
    shop.git('commit', '-m', 'Rename');
    shop.git('push');
    expect((await shop.land([], { env: { GIT_AUTHOR_NAME: 'Lander' } })).code).toBe(0);
    expect(shop.atHome('log', '-3', '--format=%an: %s', 'trunk').split('\n')).toEqual([
      `Test: ${other.identifier}: Some work`,
      `Test: ${edit.identifier}: # Edit it`,
      'Test: Rename',
    ]);
    await shop.spawn(['tidy', '--prune']).exited;
    expect([shop.atHome('rev-list', '--merges', 'trunk'), shop.git('branch')]).toEqual(['', '* trunk']);
    expect(shop.git('worktree', 'list').split('\n')).toHaveLength(1);
    expect(shop.atHome('show', 'trunk:new')).toMatch(/^first/);
  });
});

describe('who lands', () => {
  test("another member's work needs its name, an approval is awaited, and a person's merge is confirmed", async () => {
    const shop = await mergeQueue();
    await shop.owner.call('add_member', { name: 'robin' });
    const { key } = await shop.owner.call('create_key', { project: shop.prefix, member: 'robin' });
    const agent = new Api(shop.server.url, key, { 'dibs-project': shop.prefix, 'dibs-session': 'theirs' });
    const theirs = [];
    for (const name of ['a', 'b', 'c']) theirs.push(await shop.handOver({ [name]: '' }, { agent }));
    expect(await shop.land()).toMatchObject({ code: 3, stderr: expect.stringContaining('--all') });
    expect((await shop.land([theirs[0].identifier])).outcomes).toEqual({ [theirs[0].identifier]: 'landed' });

    await shop.owner.call('change_settings', { mergeApproval: 'person' });
    expect(await shop.land(['--all'])).toMatchObject({ code: 1, stdout: expect.stringContaining('dibs approve') });
    shop.git('merge', '--no-edit', theirs[1].branch);
    shop.git('push');
    await shop.owner.call('approve', { identifier: theirs[2].identifier, commit: theirs[2].commit });
    expect([(await shop.land(['--all'])).code, shop.lines('runs').length]).toEqual([0, 2]);
    expect((await shop.eventsOf(theirs[1], 'IssueLanded'))[0].data.verified).toBe(false);
  });

  test('a runner joins the merge queue, mends what comes back, and closes an epic', async () => {
    const shop = await mergeQueue({ settings: { requireVerify: true } });
    const epic = await shop.task(`echo 'STATUS: no-change'`);
    const tasks = [];
    for (const name of ['a', 'b']) {
      const script = `${waitFor('go')}; if grep -q '<<<' shared; then echo both > shared; else echo ${name} > shared; fi`;
      tasks.push(await shop.task(script, { parent: epic }));
    }
    const running = shop.drain(['--land', '--jobs', '2']);
    for (const identifier of tasks) await shop.noted(`${identifier}.pid`);
    shop.note('go');
    const { issues } = JSON.parse((await running).stdout);
    expect(issues.map(({ outcome }) => outcome)).toEqual(['landed', 'landed', 'closed']);
    expect([shop.atHome('show', 'trunk:shared'), shop.untested()]).toEqual(['both', []]);

    shop.meanwhile('[ $DIBS_STEP = land ] && [ -e c ] && [ ! -e mended ] && echo "Mend c" && exit 1');
    const named = await shop.task('touch c; grep -q "[M]end c" "$NOTES/$DIBS_ISSUE.brief.1" && touch mended; true');
    expect(JSON.parse((await shop.start(['--land', '--issue', named]).exited).stdout).issues).toMatchObject([
      { outcome: 'landed' },
    ]);
    expect(shop.filesInBase()).toEqual(['c', 'mended', 'shared']);
  });

  test("on a machine that delivers, a runner mends an agent's conflict, pushes the branch, and lands unasked", async () => {
    const shop = await mergeQueue();
    const mend = `DO grep -q '<<<' shared && echo both > shared`;
    await shop.handOver({ shared: 'first\n' });
    const second = await shop.handOver({ shared: 'second\n' }, { body: mend });
    expect((await shop.land()).outcomes[second.identifier]).toBe('merge-conflict');
    const bind = ['bind', '--yes', '--client', 'none', '--deliver', 'land', '--verify', 'sh check.sh'];
    expect((await shop.spawn(bind).exited).code).toBe(0);
    await shop.drain();
    expect(shop.atHome('show', 'trunk:shared', `${second.branch}:shared`)).toBe('both\nboth');
  });

  test('a background lander waits out a remote that is away, takes new work, and ends', async () => {
    const shop = await mergeQueue();
    const first = await shop.handOver({ a: '' });
    renameSync(shop.home, `${shop.home}.away`);
    const start = async () => JSON.parse((await shop.startLander(['--background']).exited).stdout);
    const lander = await start();
    shop.developer.farewells.push(() => hasEnded(lander.pid) || process.kill(lander.pid));
    await eventually(async () => (await shop.waitOf(first)) === 'remote-away');
    await shop.handOver({ b: '' });
    expect(await start()).toEqual(lander);
    renameSync(`${shop.home}.away`, shop.home);
    await eventually(() => hasEnded(lander.pid));
    expect([shop.filesInBase(), lander.log.startsWith(shop.developer.home)]).toEqual([['a', 'b'], true]);
    expect(shop.logOf(lander)).toContain(`${first.identifier} landed`);
  });

  test.each(['project', 'machine'])('a background lander ends when the %s stops delivering', async (which) => {
    const shop = await mergeQueue();
    const bind = ['bind', '--yes', '--client', 'none', '--deliver', 'land', '--verify', 'sh check.sh'];
    expect((await shop.spawn(bind).exited).code).toBe(0);
    const work = await shop.handOver({ a: '' });
    renameSync(shop.home, `${shop.home}.away`);
    const lander = JSON.parse((await shop.startLander(['--background']).exited).stdout);
    shop.developer.farewells.push(() => hasEnded(lander.pid) || process.kill(lander.pid));
    await eventually(async () => (await shop.waitOf(work)) === 'remote-away');

    if (which === 'project') await shop.owner.call('change_settings', { delivery: 'manual' });
    else {
      // As `dibs unbind` does where another binding keeps the runner key valid.
      const file = join(shop.developer.home, 'runner.json');
      writeFileSync(`${file}.new`, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), delivering: {} }));
      renameSync(`${file}.new`, file);
    }
    await eventually(() => hasEnded(lander.pid));
    expect(await shop.statusOf(work)).toBe('blocked');
  });

  test('a runner that lands only because its machine delivers stops when the project does', async () => {
    const shop = await mergeQueue();
    const bind = ['bind', '--yes', '--client', 'none', '--deliver', 'land', '--verify', 'sh check.sh'];
    expect((await shop.spawn(bind).exited).code).toBe(0);
    const identifier = await shop.task(`${waitFor('go')}; touch a`);
    const running = shop.drain();
    await shop.noted(`${identifier}.pid`);
    await shop.owner.call('change_settings', { delivery: 'manual' });
    shop.note('go');
    expect(JSON.parse((await running).stdout).issues).toMatchObject([{ outcome: 'awaiting-landing' }]);
    expect(shop.filesInBase()).toEqual([]);
  });
});

describe('the lease', () => {
  test.each(['merge', 'squash'])(
    'a lander killed during its tests, and one after its push, land a %s once',
    async (mergeMethod) => {
      const shop = await mergeQueue({ settings: { mergeMethod } });
      const work = await shop.handOver({ a: '' });
      shop.meanwhile(waitFor('never'));
      const first = shop.startLander();
      await shop.noted(`${work.identifier}.pid`);
      first.child.kill('SIGKILL');
      await first.exited;

      shop.meanwhile('');
      const second = shop.startLander();
      shop.hook(shop.home, 'post-receive', `kill -9 ${second.child.pid}`);
      expect([(await second.exited).signal, await shop.statusOf(work)]).toEqual(['SIGKILL', 'blocked']);
      rmSync(join(shop.home, 'hooks/post-receive'));
      const pushed = shop.atHome('rev-parse', 'trunk');

      const third = await shop.land();
      expect([third.code, shop.atHome('rev-parse', 'trunk'), shop.filesInBase()]).toEqual([0, pushed, ['a']]);
      expect(third.stderr).not.toContain('Waiting for');
      expect((await shop.eventsOf(work, 'IssueLanded')).map(({ data }) => data)).toMatchObject([
        { verified: true, mergeCommit: pushed },
      ]);
    },
  );

  test('is renewed during long tests, and a lander that has lost it pushes nothing', async () => {
    const shop = await mergeQueue({ settings: { leaseSeconds: 3 } });
    const work = await shop.handOver({ a: '' });
    shop.meanwhile(waitFor('go'));
    const { child, output, exited } = shop.startLander();
    const tests = await shop.noted(`${work.identifier}.pid`);
    const lander = async () => (await shop.owner.call('list_landings')).lander;
    const { expiresAt } = await lander();
    await eventually(async () => (await lander())?.expiresAt > expiresAt);

    child.kill('SIGSTOP');
    await shop.owner.call('change_settings', { leaseSeconds: 600 });
    const landingToken = await eventually(async () => (await shop.owner.call('start_landing')).landingToken);
    shop.note('go');
    await eventually(() => hasEnded(tests));
    child.kill('SIGCONT');
    await eventually(() => output.stderr.includes('Waiting for'));
    expect([shop.lines('passed').length, shop.filesInBase()]).toEqual([1, []]);
    await shop.owner.call('end_landing', { landingToken });
    expect([(await exited).code, shop.filesInBase()]).toEqual([0, ['a']]);
  });
});

describe('bad input', () => {
  test('a commit that no remote has waits by name, and holds up nothing', async () => {
    const shop = await mergeQueue();
    const clone = `${shop.root} second`;
    shop.git('clone', shop.home, clone);
    const works = [];
    for (const name of ['unpushed', 'forced', 'pushed']) works.push(await shop.handOver({ [name]: '' }, { clone }));
    const [unpushed, forced, pushed] = works;
    shop.developer.git(clone, 'push', 'origin', forced.branch, pushed.branch);
    shop.developer.git(clone, 'push', '--force', 'origin', `trunk:${forced.branch}`);
    shop.atHome('reflog', 'expire', '--expire=now', `refs/heads/${forced.branch}`);
    shop.atHome('gc', '--prune=now');
    const { outcomes } = await shop.land();
    expect(works.map(({ identifier }) => outcomes[identifier])).toEqual([
      'commit-unreachable',
      'commit-unreachable',
      'landed',
    ]);
    expect(await shop.waitOf(unpushed)).toBe('commit-unreachable');
    expect([(await shop.land([], { cwd: clone })).code, shop.filesInBase()]).toEqual([
      0,
      ['forced', 'pushed', 'unpushed'],
    ]);
  });

  test('work that is canceled or reopened during its tests stays out, and keeps its branch', async () => {
    const shop = await mergeQueue();
    const works = [];
    for (const name of ['canceled', 'reopened', 'kept']) works.push(await shop.handOver({ [name]: '' }));
    shop.meanwhile(waitFor('go'));
    const landing = shop.land();
    await shop.noted(`${works[0].identifier}.pid`);
    await shop.owner.call('save_issue', { identifier: works[0].identifier, status: 'canceled', note: 'No' });
    await shop.owner.call('save_issue', { identifier: works[1].identifier, status: 'todo' });
    shop.note('go');
    expect(Object.values((await landing).outcomes)).toEqual(['lost', 'lost', 'landed']);
    expect([shop.filesInBase(), shop.untested()]).toEqual([['kept'], []]);
    expect(shop.git('rev-parse', works[0].branch, works[1].branch)).toBe(`${works[0].commit}\n${works[1].commit}`);
  });

  test('a protected base and missing tests blame nobody, and a hook that refuses one piece of work does', async () => {
    const shop = await mergeQueue({ settings: { requireVerify: true } });
    const [a, b] = [await shop.handOver({ untidy: '' }), await shop.handOver({ b: '' })];
    const refused = await shop.land(['--verify', '']);
    expect([refused.code, await shop.waitOf(a)]).toEqual([1, 'no-tests']);
    expect(refused.stderr).toContain('VERIFY_REQUIRED');
    const missing = await shop.land(['--verify', 'no-such-program']);
    expect(Object.values(missing.outcomes)).toEqual(['command-missing', 'command-missing']);

    shop.hook(shop.home, 'pre-receive', 'echo "trunk is a protected branch"; exit 1');
    expect(Object.values((await shop.land()).outcomes)).toEqual(['base-protected', 'base-protected']);
    expect([await shop.waitOf(b), shop.lines('runs').length]).toEqual(['base-protected', 1]);

    rmSync(join(shop.home, 'hooks/pre-receive'));
    shop.hook(join(shop.root, '.git'), 'pre-push', '! ls | grep untidy');
    expect((await shop.land()).outcomes).toEqual({ [a.identifier]: 'landing-failed', [b.identifier]: 'landed' });
    expect(existsSync(join(shop.root, 'untidy'))).toBe(false);
  });

  test("work that carries the user's unpushed commit goes back, and a base that moves is tested again", async () => {
    const shop = await mergeQueue();
    const clone = `${shop.root} teammate`;
    shop.git('clone', shop.home, clone);
    shop.developer.commit(clone, { theirs: '' });
    const good = await shop.handOver({ a: '' });
    shop.developer.commit(shop.root, { unpushed: '' });
    const foreign = await shop.handOver({ b: '' });
    shop.meanwhile(`git -C '${clone}' push -q; rm "$NOTES/meanwhile"`);
    expect((await shop.land()).outcomes).toEqual({ [foreign.identifier]: 'foreign-work', [good.identifier]: 'landed' });
    expect([shop.filesInBase(), shop.lines('runs').length]).toEqual([['a', 'theirs'], 2]);
  });
});
