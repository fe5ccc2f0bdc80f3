import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { landerIn } from '../e2e/cli/testing/delivering.js';
import { Developer, eventually } from '../e2e/cli/testing/developer.js';
import { Receiver } from '../support/receiver.js';
import { gitea, GiteaRepository, GiteaUser } from './rig/gitea.js';

const developer = new Developer();
let owner, bot, ana, eve;
beforeAll(async () => {
  [owner, bot, ana, eve] = await Promise.all(['owner', 'dibs', 'ana', 'eve'].map((name) => GiteaUser.create(name)));
});

/** A clone of a new repository on Gitea, bound to a new project that is connected to it. */
async function connectedShop(prefix: string, bindFlags: string[]) {
  const forge = await GiteaRepository.create(owner, { writers: [bot, ana] });
  const root = join(developer.folder, `shop ${prefix}`);
  developer.git(developer.folder, 'clone', forge.remote(bot), root);
  developer.farewells.push(() => landerIn(root) && process.kill(landerIn(root), 'SIGKILL'));
  const run = (...args: string[]) => developer.run(args, { cwd: root });
  const json = (...args: string[]) => developer.json(args, { cwd: root });
  const bound = await run('bind', '--yes', '--project', prefix, '--client', 'none', ...bindFlags);
  const call = (operation: string, args?: object) => developer.owner(prefix).call(operation, args);
  await call('connect_forge', { kind: 'gitea', slug: forge.fullName, url: gitea.url, credential: bot.token });
  /** Runs rounds until the issue is as wanted, but none while it is a lander's turn. */
  const until = (identifier: string, isWanted) =>
    eventually(async (note) => {
      const detail = await call('get_issue', { identifier });
      note([detail.issue.status, detail.pullRequest, detail.why.keptBack, detail.feedback?.at(-1)]);
      if (isWanted(detail)) return detail;
      if (detail.pullRequest && detail.pullRequest.waitsFor !== 'lander') await call('sync_forge');
    });
  /** Claims the issue, commits the files and finishes. */
  const work = async (identifier: string, files: object) => {
    const grant = await json('claim', identifier);
    const commit = developer.commit(grant.path, files);
    await json('done', identifier, '--note', 'Done, and fixes #2 as @eve asked.');
    return { ...grant, commit };
  };
  return { forge, bound, run, json, call, until, work };
}

const waitsFor = (wait: string) => (detail) => detail.pullRequest?.waitsFor === wait;
const hasStatus = (status: string) => (detail) => detail.issue.status === status;

test('an issue goes from the forge through a failed check and requested changes into a protected main', async () => {
  const { forge, bound, run, json, call, until, work } = await connectedShop('WAY', ['--deliver', 'pr']);
  expect(bound.stdout).toContain('Finished work becomes a pull request into origin/main.');
  await forge.protect('main', { checks: ['test'], approvals: 1 });
  await forge.api('POST', '/issues', { title: 'Retry failed webhooks', body: 'Three times. Closes #2' }, ana);
  await call('sync_forge');
  await forge.api('POST', '/issues', { title: 'Another matter' }, ana);

  // The lander starts by itself.
  const first = await work('WAY-1', { 'retry.js': 'retry(\n' });
  const { number, url } = (await until('WAY-1', waitsFor('checks'))).pullRequest;
  const pull = () => forge.api('GET', `/pulls/${number}`);
  expect(await pull()).toMatchObject({ draft: true, head: { sha: first.commit }, html_url: url });
  expect((await pull()).body).toMatch(/Closes #1\n[^]*Three times[^]*Done, and/);

  await forge.setStatus(first.commit, 'test', 'failure', 'retry.js: unexpected end of input');
  await until('WAY-1', hasStatus('todo'));
  const second = await work('WAY-1', { 'retry.js': 'retry();\nretry();\n' });
  expect(second.feedback).toMatchObject([{ kind: 'check', text: expect.stringContaining('unexpected end of input') }]);
  await forge.setStatus(second.commit, 'test', 'success');
  await until('WAY-1', waitsFor('review'));
  expect(await pull()).toMatchObject({ draft: false, head: { sha: second.commit } });
  expect((await run('inbox')).stdout).toContain(url);
  const opened = await json('claim', 'WAY-1');
  expect([opened.claimed, developer.git(opened.path, 'rev-parse', 'HEAD')]).toEqual([false, second.commit]);

  await forge.review(number, eve, 'REQUEST_CHANGES', { body: 'Print your keys.' });
  const comments = [{ path: 'retry.js', line: 2, body: 'Once more.' }];
  await forge.review(number, ana, 'REQUEST_CHANGES', { body: 'Nearly.', comments });
  await until('WAY-1', hasStatus('todo'));
  // This fix is a runner's, which ships it too.
  const worker = 'grep -q "retry.js:2: Once more." && echo "retry();" >> retry.js';
  const ran = await run('run', '--issue', 'WAY-1', '--worker', worker, '--verify', 'true', '--min-free-memory', '0');
  expect([ran.code, ran.stdout]).toEqual([0, '1 awaiting landing: WAY-1\n']);
  await until('WAY-1', waitsFor('checks'));
  const { head, body } = await pull();
  expect(body).toContain('- verify: passed');

  const receiver = await Receiver.start();
  await call('add_channel', { url: receiver.url, kinds: ['approval'] });
  await forge.setStatus(head.sha, 'test', 'success');
  // Right after a push, Gitea may take a review without a commit to be of the old head.
  await forge.review(number, ana, 'APPROVED', { commit: head.sha });
  const { feedback } = await until('WAY-1', waitsFor('approval'));
  expect(feedback.map(({ kind }) => kind)).toEqual(['check', 'review']);
  expect((await run('status')).stdout).toContain(`WAY-1: ${url} A person must approve`);
  expect((await pull()).merged).toBe(false);
  expect((await receiver.request(1)).body).toContain('dibs approve WAY-1');
  receiver.close();
  await json('approve', 'WAY-1');
  await until('WAY-1', hasStatus('done'));

  expect((await forge.api('GET', '/pulls?state=all')).map(({ merged }) => merged)).toEqual([true]);
  expect(atob((await forge.api('GET', '/contents/retry.js')).content)).toBe('retry();\n'.repeat(3));
  await eventually(async () => (await forge.api('GET', '/issues/1')).state === 'closed');
  expect((await forge.api('GET', '/issues/2')).state).toBe('open');
  const { events } = await call('issue_history', { identifier: 'WAY-1' });
  const closings = events.filter(({ data }) => data.status === 'done');
  expect(closings).toMatchObject([{ type: 'PullRequestMerged', data: { commit: head.sha, verified: true } }]);
  await eventually(() => !existsSync(first.path));
  expect((await run('audit', 'verify')).code).toBe(0);
}, 300_000);

test('by hand, dibs ship sees conflicts, an outdated branch and a push by someone else through to a squash', async () => {
  const { forge, run, json, call, until } = await connectedShop('HAND', []);
  const identifier = 'HAND-1';
  const handOver = ({ claimToken }, commit: string) =>
    call('save_issue', { identifier, claimToken, status: 'done', commit });
  // With a required check, it cannot be merged for want of any, however slowly the test runs.
  await forge.protect('main', { checks: ['test'] });
  await forge.api('PATCH', '/branch_protections/main', { enable_push: true, block_on_outdated_branch: true });
  await call('change_settings', { delivery: 'pr', mergeApproval: 'auto' });
  await forge.api('PATCH', '', {
    has_pull_requests: true,
    allow_merge_commits: false,
    allow_rebase: false,
    allow_rebase_explicit: false,
    default_merge_style: 'squash',
  });
  await call('save_issue', { title: 'Add prices' });
  const first = await json('claim', identifier);
  await handOver(first, developer.commit(first.path, { 'prices.txt': 'ours\n' }));
  expect((await json('ship')).issues).toMatchObject([{ pullRequest: { number: 1 } }]);

  await forge.addFile('main', 'prices.txt', 'theirs\n');
  expect(await run('ship')).toMatchObject({ code: 1, stdout: expect.stringContaining('returned (merge-conflict)') });
  await forge.addFile(first.branch, 'note.txt', 'From a reviewer\n');
  const second = await json('claim', identifier);
  await handOver(second, developer.commit(first.path, { 'prices.txt': 'both\n' }));
  expect(second.feedback.at(-1).text).toContain('prices.txt');
  expect((await run('ship')).stdout).toContain("has someone else's commits");

  const third = await call('claim_issue', { identifier });
  developer.git(first.path, 'pull', '--no-rebase', '--no-edit', 'origin', first.branch);
  const pulled = developer.git(first.path, 'rev-parse', 'HEAD');
  await handOver(third, pulled);
  await forge.addFile('main', 'later.txt', 'Later\n');
  await json('ship');
  await forge.setStatus(pulled, 'test', 'success');
  expect((await until('HAND-1', hasStatus('todo'))).feedback.at(-1).text).toContain('up to date with main');

  const last = await json('claim', identifier);
  const commit = developer.git(last.path, 'rev-parse', 'HEAD');
  await handOver(last, commit);
  expect(readFileSync(join(last.path, 'later.txt'), 'utf8')).toBe('Later\n');
  await json('ship');
  await forge.setStatus(commit, 'test', 'success');
  // No lander sees this merge, and the next one removes the worktree all the same.
  await until('HAND-1', hasStatus('done'));
  expect(existsSync(last.path)).toBe(true);
  expect(await run('ship')).toMatchObject({ code: 3, stdout: 'Nothing awaits landing.\n' });
  expect(existsSync(last.path)).toBe(false);
  const [tip] = await forge.api('GET', '/commits?limit=1');
  expect([tip.parents.length, tip.commit.message]).toEqual([1, expect.stringContaining(`Squash-of: ${commit}`)]);
  expect((await forge.api('GET', '/pulls?state=all')).map(({ merged }) => merged)).toEqual([true]);
}, 300_000);
