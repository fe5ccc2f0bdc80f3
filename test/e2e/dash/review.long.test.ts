import { afterAll, expect, test } from '@jest/globals';
import { button, describeInBrowser, region } from '../../support/browser-suite.js';
import { seriousFindings } from '../../support/browser.js';
import { Api } from '../../support/dibs.js';
import { newMachine } from '../../support/end-to-end.js';
import { describeWithPostgres } from '../../support/postgres.js';
import { SmallGiteaWithPulls } from '../../support/small-gitea-pulls.js';
import { startAgent } from '../cli/testing/agent.js';
import { Developer } from '../cli/testing/developer.js';

const developer = new Developer();
const gitea = await SmallGiteaWithPulls.start();
afterAll(() => gitea.close());

const hash = (digit) => String(digit).repeat(40);
const retry = (wait) => `export function retry(send) {\n  const wait = ${wait};\n  return setTimeout(send, wait);\n}\n`;
const newFile = (path, lines) => ({ after: { path, mode: '100644' }, hunks: [{ oldStart: 1, newStart: 1, lines }] });
const upload = (identifier, commit, files, more?) => ({
  identifier,
  commit,
  base: 'main',
  forkCommit: hash(0),
  files,
  ...more,
});

async function handOver(project, commit, { status = 'done', ...fields } = {}) {
  const identifier = await project.file(fields);
  await project.agent('author').call('claim_issue', { identifier });
  await project.agent('author').call('save_issue', { identifier, status, commit, handoff: 'See its branch' });
  return identifier;
}

async function teammate(project, role) {
  const member = `${role}-${project.prefix.toLowerCase()}`;
  await project.owner.call('add_member', { name: member, role });
  const { key } = await project.owner.call('create_key', { member, kind: 'person' });
  return new Api(project.owner.url, key, project.owner.headers);
}

describeInBrowser('review and landing in the Dash', (site) => {
  test("an agent's work is read, sent back with comments on lines, and accepted and approved only as shown", async () => {
    const project = await site.server.project({ delivery: 'land', mergeApproval: 'person' });
    const identifier = await project.file({ title: 'Retry failed webhooks' });
    const root = developer.repository('hooks', { files: { 'src/retry.js': retry(100), 'notes.txt': 'Notes\n' } });
    const env = { DIBS_URL: site.server.url, DIBS_KEY: project.key };
    const agent = await startAgent(developer, root, { env, flags: ['--worktrees'] });
    const { worktree } = await agent.call('next_issue');
    developer.git(worktree, 'mv', 'notes.txt', 'NOTES.md');
    const files = {
      'src/retry.js': retry('Infinity'),
      'logo.png': 'PNG\0',
      '<b>.html': '<img src=x onerror=alert(1)>\u202e\r\n',
    };
    const first = developer.commit(worktree, files).slice(0, 8);
    await agent.call('save_issue', { identifier, status: 'review', handoff: 'It now waits **longer**.' });
    await project.owner.call('show_preview', { identifier, id: 'a', url: 'http://127.0.0.1:3000', commit: hash(9) });

    const page = await site.open(project.owner, `issues/${identifier}`);
    await page.getByRole('link', { name: 'Read the change' }).click();
    const changes = region(page, 'Changes');
    const shown = [
      'Supplied by owner',
      'Renamed from notes.txt',
      'Not shown: it is binary.',
      'alert(1)>⟨U+202E⟩',
      'CRLF line ends',
    ];
    for (const text of shown) await changes.getByText(text).waitFor();
    await region(page, 'Preview').getByText('It runs another commit, 99999999.').waitFor();
    await button(page, `Send back ${first}`).click();
    expect(await page.getByLabel('Remarks').evaluate((box) => box.validationMessage)).toMatch(/Say what must change/);
    await button(page, 'Comment on line 2 of src/retry.js').click();
    await page.keyboard.type('Cap the wait.');
    await button(page, 'Comment on removed line 2 of src/retry.js').click();
    await page.keyboard.type('Keep this default.');
    await page.reload();
    expect(await page.getByLabel('Your comment on line 2 of').inputValue()).toBe('Cap the wait.');
    await page.getByLabel('Remarks').fill('Nearly.');
    expect(await seriousFindings(page)).toEqual([]);
    await button(page, `Send back ${first}`).click();
    await page.getByText('You sent it back').waitFor();
    const { feedback } = await agent.call('claim_issue', { identifier });
    expect(feedback).toMatchObject([{ kind: 'review', by: 'owner' }]);
    expect(feedback[0].text).toMatch(
      new RegExp(`^Nearly.\n\n\`src/retry.js:2\`, in ${first}.*Infinity.*Cap the wait.*removes.*100.*default`, 's'),
    );

    const second = developer.commit(worktree, { 'src/retry.js': retry(5000) }).slice(0, 8);
    await agent.call('save_issue', { identifier, status: 'review' });
    await button(page, 'Show the newer work').waitFor();
    expect([
      await page.getByRole('button', { name: /^Accept/ }).count(),
      await changes.getByText('Infinity').count(),
    ]).toEqual([0, 1]);
    await button(page, 'Show the newer work').click();
    await changes.getByText('const wait = 5000;').waitFor();
    await button(page, `Accept ${second}`).click();
    await page.getByLabel('Remarks').fill('Thanks.');
    await button(page, `Approve ${second}`).click();
    await page.getByText('You approved its merge.').waitFor();
    expect((await project.owner.call('list_landings')).landings).toMatchObject([{ identifier, needsApproval: false }]);
    expect((await project.owner.call('get_issue', { identifier })).comments.at(-1).body).toBe('Thanks.');
    await agent.kill();
  });

  test("a runner's work comes with its gates, and a person's with its diff", async () => {
    const project = await site.server.project({ requireReview: true });
    const [ran, typed] = [await project.file({ title: 'Add a cart' }), await project.file({ title: 'Name the shop' })];
    const root = developer.repository('shop');
    developer.write(developer.home, { 'runner.json': JSON.stringify({ version: 1, machine: { freeMemoryMb: 0 } }) });
    const env = { DIBS_URL: site.server.url, DIBS_KEY: site.server.ownerKey };
    const dibs = (args, cwd = root) => developer.json([...args, '--project', project.prefix], { cwd, env });
    await dibs(['run', '--issue', ran, '--worker', 'echo A cart > cart.txt', '--verify', 'echo 3 tests passed']);
    const { path } = await dibs(['claim', typed]);
    developer.commit(path, { 'name.txt': 'Acme\n' });
    await dibs(['review'], path);
    const { diff } = await project.owner.call('get_diff', { identifier: typed });
    expect(diff).toMatchObject({ base: 'trunk', by: 'owner', files: [{ hunks: [{ lines: ['+Acme'] }] }] });

    const page = await site.open(await teammate(project, 'auditor'), `issues/${ran}/review`);
    await region(page, 'Changes').getByText('A cart').waitFor();
    await region(page, 'Gates').getByText('verify passed').click();
    await region(page, 'Gates').getByText('3 tests passed').waitFor();
    expect(await page.getByRole('button', { name: /^(Accept|Send back|Comment on)/ }).count()).toBe(0);
  });

  test('a late diff appears with what was cut, and remarks outlast a decision that someone else made first', async () => {
    const project = await site.server.project();
    const identifier = await handOver(project, hash(1), { status: 'review' });
    const page = await site.open(await teammate(project, 'member'), `issues/${identifier}/review`);
    await page.getByText('There is no diff of this commit here.').waitFor();
    const files = [
      newFile('.env', [`+TOKEN=ghp_${'a'.repeat(36)}`]),
      newFile('generated.js', Array(2000).fill('+folded')),
      { after: { path: 'bundle.js', mode: '100644' }, omitted: 'too-large' },
    ];
    await project.agent('author').call('upload_diff', upload(identifier, hash(1), files, { moreFiles: 7 }));
    for (const text of ['TOKEN=[masked]', 'The contents of 8 files are not shown', 'Not listed: 7 more files'])
      await page.getByText(text).waitFor();
    expect(await page.getByText('folded').count()).toBe(0);
    await button(page, 'Comment on line 1 of .env').click();
    await page.keyboard.type('Rotate this.');

    page.expectsFailedRequests = true;
    await page.route('**/save_issue', async (route) => {
      await (
        await teammate({ ...project, prefix: 'other' }, 'member')
      ).call('save_issue', { identifier, status: 'done' });
      await route.continue();
    });
    await button(page, 'Send back 11111111').click();
    await page.getByText('has changed since you looked').waitFor();
    await button(page, 'Only comment').click();
    await page.getByText('Your remarks are a comment').waitFor();
    const { issue, comments } = await project.owner.call('get_issue', { identifier });
    expect([issue.status, comments.at(-1).body]).toEqual(['done', expect.stringMatching(/\.env:1.*Rotate this/s)]);
  });

  test('Landing follows the queue, the batch, what is stuck, what came back and what landed', async () => {
    const project = await site.server.project({ delivery: 'land' });
    const { owner } = project;
    const page = await site.open(owner, 'landing');
    await page.getByText('Nothing awaits landing.').waitFor();
    const issues = [];
    for (const title of [
      'Retry failed webhooks',
      'Cache the prices',
      'Export orders',
      'Sign the receipts',
      'Mend the totals',
    ]) {
      const commit = hash(issues.length + 1);
      issues.push({
        identifier: await handOver(project, commit, { title, priority: title.startsWith('Mend') ? 'high' : 'low' }),
        commit,
      });
    }
    const [landed, returned, stuck, tested, urgent] = issues;
    const listed = (name) => region(page, name).locator('.identifier').allTextContents();
    await page.getByText('None is at work on 5 issues.').waitFor();
    await page.getByText(`dibs land --background --project ${project.prefix}`).waitFor();
    expect(await listed('Merge queue')).toEqual([urgent, landed, returned, stuck, tested].map((one) => one.identifier));

    const { landingToken } = await owner.with({ 'dibs-machine': 'build-1' }).call('start_landing');
    const record = (one, attempt) => owner.call('record_landing', { landingToken, issues: [one], ...attempt });
    await record(landed, { outcome: 'passed', mergeCommit: hash(9), exitCode: 0 });
    await owner.call('confirm_landing', { issues: [landed], mergeCommit: hash(9) });
    const note = 'Merged with main, the tests failed.\n<b>prices.test.js</b>: expected 3';
    await owner.call('return_landing', { landingToken, ...returned, reason: 'landing-failed', note });
    await record(stuck, { outcome: 'waiting', reason: 'commit-unreachable', message: 'Its commit was never pushed.' });
    await owner.call('renew_landing', { landingToken, testing: [tested.identifier] });
    await region(page, 'Under test').waitFor();
    expect(await Promise.all(['Under test', 'Merge queue', 'Came back', 'Landed'].map(listed))).toEqual(
      [[tested], [urgent, stuck], [returned], [landed]].map((some) => some.map((one) => one.identifier)),
    );
    await page.getByText("owner's lander on build-1").waitFor();
    await page.getByText('Its commit was never pushed.').waitFor();
    await region(page, 'Came back').locator('summary').click();
    await page.getByText('<b>prices.test.js</b>: expected 3').waitFor();
    expect(await seriousFindings(page)).toEqual([]);

    await owner.call('save_issue', { identifier: await project.file(), status: 'blocked', note: 'Some day' });
    await page.getByRole('link', { name: 'Inbox 2' }).click();
    const first = page.getByRole('article').first();
    expect(await first.getAttribute('aria-label')).toBe(`Cannot land: ${stuck.identifier}`);
    await first.getByText('Its commit was never pushed.').waitFor();
    await first.getByRole('link', { name: 'Read the change' }).click();
    await button(page, 'Send back 33333333').waitFor();
  });

  test('Landing says what a pull request waits for, and why it came back', async () => {
    const project = await site.server.project({ delivery: 'pr' });
    const identifier = await project.file({ title: 'Retry failed webhooks' });
    await project.owner.call('connect_forge', { ...gitea.connection, issues: false });
    gitea.statuses = { [hash(1)]: 'pending' };
    await gitea.ship(project, identifier, hash(1));
    const page = await site.open(project.owner, 'landing');
    for (const text of ['Waits for checks', 'Checks are running: test.'])
      await region(page, 'Pull requests').getByText(text).waitFor();
    await page.getByText('none is needed now').waitFor();

    await page.getByRole('link', { name: `Read 11111111 of ${identifier}` }).click();
    expect(await region(page, 'Pull request').getByRole('link').getAttribute('href')).toBe(
      `${gitea.url}/acme/shop/pulls/1`,
    );
    await page.getByLabel('Remarks').fill('Cap the wait');
    await button(page, 'Send back 11111111').click();
    await page.getByText('You sent it back').waitFor();
    await page.goBack();
    await region(page, 'Came back').locator('summary').getByText('Cap the wait').waitFor();
  });
});

describeWithPostgres('a diff among gateways', (cluster) => {
  test("comes only from its handover's author, once and within bounds, stays out of the log, and any gateway reads it", async () => {
    const machine = newMachine();
    const store = ['--store', await cluster.createDatabase()];
    const project = await (await machine.serve(store)).project({ reviewBy: 'session' });
    const other = await newMachine().serve(store);
    const identifier = await handOver(project, hash(1), { status: 'review' });
    const files = [newFile("it's \\ 😀", ['+a \0 NUL, a $1 and a lone \ud800'])];
    const author = project.agent('author');
    const refusals = await Promise.all([
      project.agent('reviewer').refusal('upload_diff', upload(identifier, hash(1), files)),
      author.refusal('upload_diff', upload(identifier, hash(2), files)),
      author.refusal('upload_diff', upload(identifier, hash(1), [newFile('a', [`+${'x'.repeat(600_000)}`])])),
      author.refusal('upload_diff', upload(identifier, hash(1), [{ hunks: [] }])),
    ]);
    expect(refusals.map(({ code }) => code)).toEqual(['FORBIDDEN', 'NOT_ELIGIBLE', 'TOO_LARGE', 'INVALID']);

    const history = () => project.owner.call('issue_history', { identifier });
    const before = await history();
    expect(await author.call('upload_diff', upload(identifier, hash(1), files))).toEqual({ isKept: true });
    expect(await author.at(other).call('upload_diff', upload(identifier, hash(1), []))).toEqual({ isKept: false });
    const read = async (commit) => (await project.owner.at(other).call('get_diff', { identifier, commit })).diff;
    expect([(await read(hash(1))).files, await read(hash(2)), await history()]).toEqual([files, null, before]);
  });
});
