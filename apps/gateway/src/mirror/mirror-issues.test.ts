import { limits } from '#contract/limits';
import { outsiderText } from '#domain/outsiders/events';
import { ForgeFault } from '#forge/port';
import { MemoryForge } from '#forge/testing/memory-forge';
import { importKeysOf } from '#importers/formats/github-issue';
import { BothSides } from './testing/both-sides.js';

const commit = 'c0ffee'.padEnd(40, '0');
let sides: BothSides;

const file = (fields = {}, by = sides.ana) => by.createIssue({ title: 'Fix the cart', body: 'It leaks.', ...fields });
const claim = (identifier) => sides.call('claim_issue', { identifier }, 'agent');
const messages = () => sides.site.events('MessageSent').map(({ data }) => `${data.address} ${data.body}`);
const statusOn = (number) => sides.commentsOn(number).map(({ body }) => body);

async function mirrored(options = {}, fields = {}) {
  sides = await BothSides.connected(options);
  await file(fields);
  await sides.sync();
}

afterEach(() => expect(sides.breaches()).toEqual([]));

describe('from the forge', () => {
  test('open issues come in with their labels, priority and comments, and nothing is written back', async () => {
    sides = await BothSides.connected();
    await file({ body: 'One\r\ntwo\r\n', labels: ['bug', 'P1'] });
    await sides.ana.editIssue((await file()).number, { state: 'closed' });
    await sides.self.createComment(1, 'By hand, with the same token.');

    expect(await sides.sync()).toEqual({ 'issues filed': 1, 'comments taken in': 1 });
    expect(sides.issues()).toMatchObject([
      {
        body: 'One\ntwo',
        labels: ['P1', 'bug'],
        priority: 'high',
        comments: ['By hand, with the same token.'],
        forgeIssue: { repo: 'acme/shop', number: 1, url: 'https://forge.example/acme/shop/issues/1' },
      },
    ]);
    expect(sides.world.allComments()).toHaveLength(1);
  });

  test('where both sides changed one field, the forge wins and a comment keeps ours', async () => {
    await mirrored({}, { labels: ['old'] });
    await sides.save('ACME-1', { title: 'Ours', body: 'Our body', addLabels: ['here'] });
    await sides.ana.editIssue(1, { title: 'Theirs', addLabels: ['there'], removeLabels: ['old'] });
    await sides.sync();

    const merged = { title: 'Theirs', body: 'Our body', labels: expect.arrayContaining(['here', 'there']) };
    expect(sides.issue('ACME-1')).toMatchObject({ ...merged, comments: [expect.stringMatching(/title.*\n\nOurs$/)] });
    expect(await sides.ana.issue(1)).toMatchObject(merged);
    expect(sides.issue('ACME-1').labels).toHaveLength(2);
  });

  test("a comment, its edit and an edit of the issue reach the holder, and a member's closing ends the claim", async () => {
    await mirrored();
    await sides.call('change_settings', { delivery: 'land', requireReview: true });
    await claim('ACME-1');
    const { id } = await sides.ana.createComment(1, 'Mind the tax.');
    await sides.sync();
    await sides.ana.editComment(id, 'Mind the VAT.');
    await sides.ana.editIssue(1, { body: 'It leaks a lot.' });
    await sides.sync();
    await sides.ana.editIssue(1, { state: 'closed' });
    await sides.sync();

    expect(messages()).toEqual([
      'session:agent:one ana commented on the forge: Mind the tax.',
      expect.stringContaining('edited ACME-1 (body)'),
      'session:agent:one ana commented on the forge: (edited)\n\nMind the VAT.',
      expect.stringMatching(/^session:agent:one Your claim on ACME-1 has ended.*Closed on the forge by ana/),
    ]);
    expect(sides.site.events('IssueClosed')).toMatchObject([{ data: { status: 'done', skipped: 'forced' } }]);
    await expect(sides.call('heartbeat', { identifier: 'ACME-1' }, 'agent')).rejects.toMatchObject({
      code: 'CLAIM_LOST',
    });

    await sides.ana.editIssue(1, { state: 'open' });
    await sides.sync();
    expect(sides.issue('ACME-1').status).toBe('todo');
    await sides.ana.editIssue(1, { state: 'closed', closeReason: 'not_planned' });
    await sides.sync();
    expect(sides.issue('ACME-1').status).toBe('canceled');
  });

  test('a closing holds whatever the issue waits for', async () => {
    await mirrored();
    await sides.call('change_settings', { delivery: 'land' });
    for (const by of [sides.ana, sides.ana, sides.eve]) await file({}, by);
    await sides.sync();
    const waits = [
      ['save_issue', { status: 'review', commit }],
      ['save_issue', { status: 'done', commit }],
      ['ask_person', { question: 'Which cart?' }],
    ];
    for (const [index, [operation, args]] of waits.entries()) {
      await claim(`ACME-${index + 1}`);
      await sides.call(operation, { identifier: `ACME-${index + 1}`, ...args }, 'agent');
    }
    expect(sides.issues().map(({ waitingFor }) => waitingFor)).toEqual([null, 'landing', 'answer', 'approval']);
    for (const number of [1, 2, 3, 4]) await sides.ana.editIssue(number, { state: 'closed' });
    await sides.sync();
    expect(sides.issues().map(({ status }) => status)).toEqual(Array(4).fill('done'));

    await sides.eve.editIssue(4, { state: 'open' });
    await sides.sync();
    expect(sides.issue('ACME-4').waitingFor).toBe('approval');
  });

  test("the merge of an issue's own pull request is left to whoever follows that, and a later closing is not", async () => {
    await mirrored();
    sides.world.push('work', commit);
    const { number, url } = await sides.self.openPull({
      headBranch: 'work',
      baseBranch: 'main',
      title: 'Fix',
      body: 'Closes #1',
    });
    const record = (type, data) =>
      sides.as('person', ({ project }) => project.recordOn('ACME-1', { type, data }, { member: 'owner' }));
    await record('PullRequestOpened', { connection: 'fg-1', number, url });
    await sides.self.markReady(number);
    await sides.ana.merge(number, { headCommit: commit, method: 'merge' });
    await sides.sync();
    expect(sides.issue('ACME-1').status).toBe('todo');

    await record('PullRequestEnded', { state: 'merged' });
    await sides.sync();
    expect(sides.issue('ACME-1').status).toBe('done');
  });

  test('text past the limits is cut, and the cut text never replaces the whole', async () => {
    const body = '🙂'.repeat(limits.bodyBytes / 2);
    const labels = Array.from({ length: 120 }, (_, index) => `${index} `.padEnd(250, 'x'));
    await mirrored({}, { title: '🙂'.repeat(400), body, labels });
    await sides.ana.createComment(1, `\0${'é'.repeat(limits.noteBytes)}`);
    await sides.sync();

    const issue = sides.issue('ACME-1');
    expect(issue.title).toBe(`${'🙂'.repeat(249)}…`);
    expect(issue.body).toMatch(/^(🙂)+\n\n\[Cut to fit/u);
    expect(Buffer.byteLength(issue.body)).toBeLessThanOrEqual(limits.bodyBytes);
    expect(Buffer.byteLength(issue.comments[0])).toBeLessThanOrEqual(limits.noteBytes);
    expect(issue.labels).toHaveLength(limits.labels);
    await sides.save('ACME-1', { body: 'Shorter' });
    await sides.sync();
    expect(await sides.ana.issue(1)).toMatchObject({ body, labels });
  });
});

describe('links', () => {
  test('blockers and sub-issues follow the forge, and nothing is ready before its links are made', async () => {
    sides = await BothSides.connected({}, { batchSize: 1 });
    for (const body of ['', '', '', 'Blocked by #3, #99 and other/repo#1']) await file({ body });
    sides.world.block(1, 2);
    sides.world.setParent(2, 3);
    await sides.ana.editIssue(2, { title: 'Told last' });
    const everReady = new Set();
    sides.atEachStep = async () => {
      sides.project.settle();
      for (const { standing, issue } of sides.project.nodes.values())
        if (standing === 'ready') everReady.add(issue.title);
    };
    await sides.sync();

    const named = (number) => sides.issues().find((issue) => issue.number === number);
    expect([...everReady]).toEqual(['Told last']);
    expect(named(1).blockedBy).toEqual([named(2).identifier]);
    expect(named(2).parent).toBe(named(3).identifier);
    expect(named(4).blockedBy).toEqual([named(3).identifier]);

    await sides.save(named(1).identifier, { blockedBy: [named(4).identifier] });
    sides.world.unblock(1, 2);
    sides.world.setParent(2, null);
    await sides.sync();
    expect([named(1).blockedBy, named(2).parent]).toEqual([[named(4).identifier], null]);
  });

  test('a cycle is told once, and its link is made when the cycle is broken', async () => {
    await mirrored();
    await file();
    sides.world.block(1, 2);
    sides.world.block(2, 1);
    await sides.sync();
    await sides.ana.editIssue(2, { title: 'Again' });
    await sides.sync();
    expect(sides.issues()).toMatchObject([
      { blockedBy: ['ACME-2'] },
      { blockedBy: [], comments: [expect.stringContaining('wait on itself')] },
    ]);

    sides.world.unblock(1, 2);
    await sides.sync();
    expect(sides.issues().map(({ blockedBy }) => blockedBy)).toEqual([[], ['ACME-1']]);
  });
});

describe('with a label', () => {
  test('an issue that gains it comes in with its earlier comments, and blocks what it blocks there', async () => {
    await mirrored({ label: 'dibs' }, { labels: ['Dibs'] });
    await file();
    await sides.ana.createComment(2, 'Said before.');
    sides.world.block(1, 2);
    await sides.sync();
    expect(sides.issues()).toMatchObject([{ blockedBy: [] }]);

    await sides.ana.editIssue(2, { addLabels: ['dibs'] });
    await sides.sync();
    expect(sides.issues()).toMatchObject([{ blockedBy: ['ACME-2'] }, { comments: ['Said before.'] }]);
  });

  test('one that loses it is parked, and catches up when it has it again', async () => {
    await mirrored({ label: 'dibs' }, { labels: ['dibs'] });
    await claim('ACME-1');
    await sides.sync();
    await sides.ana.editIssue(1, { removeLabels: ['dibs'], title: 'Meanwhile' });
    await sides.ana.createComment(1, 'Not yet.');
    await sides.sync();
    expect(sides.issue('ACME-1')).toMatchObject({ waitingFor: 'person', title: 'Fix the cart' });
    expect(statusOn(1)[0]).toContain('no longer kept in step');

    await sides.ana.editIssue(1, { addLabels: ['dibs'] });
    await sides.sync();
    expect(sides.issue('ACME-1')).toMatchObject({ status: 'todo', title: 'Meanwhile' });
    expect(sides.issue('ACME-1').comments.at(-1)).toBe('Not yet.');
  });

  test('setting the labels here keeps it there, and a published issue gets it', async () => {
    await mirrored({ label: 'dibs', publish: true }, { labels: ['dibs', 'bug'] });
    await sides.save('ACME-1', { labels: ['ui'] });
    await sides.save(undefined, { title: 'Filed here' });
    await sides.sync();
    expect(sides.world.allIssues().map(({ labels }) => labels)).toEqual([['dibs', 'ui'], ['dibs']]);
  });
});

describe('outsiders', () => {
  test('their text waits, their comments are dropped, and the placeholder never goes out', async () => {
    sides = await BothSides.connected();
    await file({ title: 'EVIL title', body: 'EVIL body' }, sides.eve);
    await sides.eve.createComment(1, 'EVIL comment');
    await sides.sync();
    await sides.eve.editIssue(1, { body: 'EVIL edit' });
    await sides.save('ACME-1', { addLabels: ['triage'] });
    await sides.sync();
    sides.world.grantWrite('eve');
    await sides.eve.editIssue(1, { title: 'EVIL member' });
    await sides.sync();

    expect(sides.issue('ACME-1').waitingFor).toBe('approval');
    const telling = sides.site.events().filter((event) => JSON.stringify(event).includes('EVIL'));
    expect(telling.map(({ type }) => type)).toEqual(['TextProposed', 'TextProposed', 'TextProposed']);
    expect(await sides.ana.issue(1)).toMatchObject({ title: 'EVIL member', body: 'EVIL edit', labels: ['triage'] });
  });

  test('a comment waits, and holds up no other, while the forge does not say who may write', async () => {
    await mirrored();
    await sides.ana.createComment(1, 'Mind the tax.');
    await sides.self.createComment(1, 'And the tips.');
    sides.world.failNext(new ForgeFault('forbidden', 'It does not say.'), { method: 'canWrite', times: Infinity });
    await sides.save('ACME-1', { addLabels: ['here'] });
    await sides.sync();
    expect([sides.issue('ACME-1').comments, [...sides.faults.keys()]]).toEqual([['And the tips.'], ['#1']]);

    sides.world.recover();
    await sides.sync();
    expect([sides.issue('ACME-1').comments, sides.faults.size]).toEqual([['And the tips.', 'Mind the tax.'], 0]);
    expect((await sides.ana.issue(1)).labels).toEqual(['here']);
  });

  test('their closing and their reopening park the issue', async () => {
    await mirrored();
    sides.world.revokeWrite('ana');
    await claim('ACME-1');
    await sides.ana.editIssue(1, { state: 'closed' });
    await sides.sync();
    expect(sides.issue('ACME-1').waitingFor).toBe('person');
    expect((await sides.ana.issue(1)).state).toBe('closed');

    await sides.save('ACME-1', { status: 'canceled', note: 'Fine' });
    await sides.sync();
    await sides.ana.editIssue(1, { state: 'open' });
    await sides.sync();
    expect(sides.issue('ACME-1').waitingFor).toBe('person');
    expect(outsiderText.of(sides.project.node('ACME-1').issue).waiting).toBeNull();
  });

  test('a marker that they copy claims nothing, even while its issue is unconfirmed', async () => {
    sides = await BothSides.connected({ publish: true });
    await sides.save(undefined, { title: 'Filed here' });
    sides.world.failNext('outage', { method: 'createIssue' });
    await expect(sides.sync()).rejects.toMatchObject({ kind: 'outage' });
    const { nonce } = sides.site.events('MirrorUpdated')[0].data.publishing;
    await file({ title: 'Filed here', body: `<!-- dibs issue ACME-1 ${nonce} -->` }, sides.eve);
    await sides.sync();
    expect(sides.issues()).toMatchObject([{ number: 2 }, { number: 1, waitingFor: 'approval' }]);
  });
});

describe('to the forge', () => {
  test('one status comment follows the work but not its heartbeats, and links to it at the closing', async () => {
    await mirrored();
    await claim('ACME-1');
    await sides.sync();
    expect(statusOn(1)).toEqual([expect.stringContaining('ACME-1 is being worked on by `owner`')]);
    await sides.call('heartbeat', {}, 'agent');
    await sides.call('checkpoint', { identifier: 'ACME-1', note: 'Half way' }, 'agent');
    expect(await sides.sync()).toEqual({});

    sides.world.deleteComment(sides.commentsOn(1)[0].id);
    await sides.call('save_issue', { identifier: 'ACME-1', status: 'done', note: 'Private', commit }, 'agent');
    await sides.sync();
    await sides.sync();
    expect(statusOn(1)).toEqual([
      expect.stringContaining(`is done.\n\n- Commit: https://forge.example/acme/shop/commit/${commit}`),
    ]);
    expect(await sides.ana.issue(1)).toMatchObject({ state: 'closed', closeReason: 'completed' });
    expect(sides.issue('ACME-1').comments).toEqual(['Private']);
  });

  test('publishing is opt-in, and takes open issues only', async () => {
    sides = await BothSides.connected();
    await sides.save(undefined, { title: 'Open one', body: 'x'.repeat(70_000) });
    await sides.save(undefined, { title: 'Closed thing', status: 'done' });
    expect(await sides.sync()).toEqual({});
    await sides.connect({ publish: true });
    expect(await sides.sync()).toEqual({ 'issues published': 1 });
    await sides.sync();
    expect((await sides.ana.issue(1)).body.length).toBeLessThan(65_536);
    expect(sides.issue('ACME-1').body).toHaveLength(70_000);
  });

  test('a secret is masked, or else its text stays here', async () => {
    const token = `ghp_${'a1B2'.repeat(9)}`;
    const hook = ['https://hooks.slack.com/services', 'T0A1B2C3D4E', 'B0A1B2C3D4E', 'a1B2c3D4e5F6g7H8i9J0k1L2'].join(
      '/',
    );
    await mirrored({ publish: true });
    await sides.save('ACME-1', { body: `Use ${token}`, addLabels: [token] });
    await sides.save(undefined, { title: 'Post alerts', body: hook });
    await sides.sync();
    await sides.sync();
    expect(sides.world.allIssues()).toMatchObject([{ body: 'Use [masked]', labels: [] }]);
    expect(sides.issue('ACME-1').body).toContain(token);
    expect([...sides.faults]).toEqual([['ACME-2', expect.stringContaining('body seems to hold a secret')]]);

    await sides.save('ACME-2', { body: 'See the vault.' });
    await sides.sync();
    expect([sides.world.allIssues().length, sides.faults.size]).toEqual([2, 0]);
  });

  test('a refused edit holds up no other, and is tried again without growing the log', async () => {
    await mirrored();
    await sides.save('ACME-1', { title: 'Refused' });
    sides.world.failNext('invalid', { method: 'editIssue', times: 3 });
    await sides.sync();
    const { position } = sides.project;
    await sides.sync();
    await sides.sync();
    expect([sides.project.position, [...sides.faults.keys()]]).toEqual([position, ['ACME-1']]);
    await sides.sync();
    expect([(await sides.ana.issue(1)).title, sides.faults.size]).toEqual(['Refused', 0]);
  });

  test.each(['deleteIssue', 'moveIssue'])(
    'after %s, the issue is parked and shown, and not published anew',
    async (lose) => {
      await mirrored({ publish: true });
      await file();
      await sides.sync();
      sides.world[lose](1);
      await sides.save('ACME-2', { title: 'Goes on' });
      await sides.sync();
      expect(sides.issue('ACME-1')).toMatchObject({ waitingFor: 'person', number: undefined });
      expect([...sides.faults]).toEqual([['ACME-1', expect.stringContaining('issues/1 was deleted or moved')]]);

      await sides.save('ACME-1', { status: 'todo', title: 'Ours now' });
      await sides.sync();
      expect([sides.world.allIssues().map(({ title }) => title), sides.faults.size]).toEqual([['Goes on'], 0]);
    },
  );
});

describe('another repository in the place of the first', () => {
  async function moveTo(world) {
    Object.assign(sides, { world, ana: world.as('ana'), self: world.as('dibs') });
    await sides.connect({}, true);
    await sides.sync();
  }

  test('takes over no issue by its number, and the first finds its own again', async () => {
    await mirrored();
    await file({ title: 'Second' });
    await sides.sync();
    const first = sides.world;
    const other = new MemoryForge({ repository: 'acme/other', now: () => sides.site.now + 5000 });
    other.grantWrite('ana');
    await file({ title: 'Unrelated' }, other.as('ana'));
    await sides.save('ACME-1', { body: 'Ours' });
    await moveTo(other);
    expect(sides.issues()).toMatchObject([
      { title: 'Fix the cart', waitingFor: 'person', number: undefined },
      { title: 'Second', waitingFor: 'person', number: undefined },
      { title: 'Unrelated', status: 'todo', number: 1 },
    ]);
    expect(other.allIssues()).toMatchObject([{ title: 'Unrelated', body: 'It leaks.' }]);

    await moveTo(first);
    expect(sides.issues().map(({ status, number }) => [status, number])).toEqual([
      ['todo', 1],
      ['todo', 2],
      ['blocked', undefined],
    ]);
    expect(first.allIssues()[0]).toMatchObject({ title: 'Fix the cart', body: 'Ours' });
  });

  test("a migration keeps the issues, and the status comment's old id overwrites nobody's comment", async () => {
    await mirrored();
    const { createdAt } = await sides.ana.issue(1);
    await claim('ACME-1');
    await sides.sync();
    const migrated = new MemoryForge({ repository: 'acme/store', now: () => Date.parse(createdAt) });
    migrated.grantWrite('ana');
    await file({}, migrated.as('ana'));
    expect((await migrated.as('ana').createComment(1, 'Mine.')).id).toBe(sides.commentsOn(1)[0].id);
    await moveTo(migrated);
    expect(sides.issues()).toMatchObject([
      { status: 'doing', comments: ['Mine.'], forgeIssue: { repo: 'acme/store' } },
    ]);
    expect(statusOn(1)).toEqual(['Mine.', expect.stringContaining('is being worked on')]);
  });
});

describe('imports', () => {
  const row = (seen, fields = {}) => ({
    key: importKeysOf(seen)[0],
    id: String(seen.number),
    title: seen.title,
    body: seen.body,
    status: 'todo',
    priority: 'medium',
    work: true,
    labels: seen.labels,
    touches: [],
    comments: [],
    ...fields,
  });
  async function importRows(issues) {
    const result = await sides.call('import_issues', { importId: 'one', format: 'github', issues });
    await sides.call('import_finish', { importId: 'one' });
    return result;
  }

  test('an earlier one is adopted, with what each side has changed since', async () => {
    sides = await BothSides.connected();
    const seen = [await file(), await file(), await file({ title: 'No address' }, sides.eve), await file()];
    await sides.ana.createComment(1, 'Imported too.');
    await importRows([
      row(seen[0], { comments: [{ body: 'Imported too.' }], body: 'It leaks.\n\nFormerly assigned to ana.' }),
      row(seen[1]),
      row(seen[2], { key: 'by-path' }),
      row(seen[3], { key: 'other-repository', title: 'Something else' }),
    ]);
    await sides.save('ACME-1', { title: 'Edited here' });
    await sides.ana.createComment(1, 'Said since.');
    await sides.ana.editIssue(2, { state: 'closed' });

    expect(await sides.sync()).toMatchObject({ 'imported issues adopted': 3, 'issues filed': 1 });
    expect(sides.issues()).toMatchObject([
      { number: 1, comments: ['Imported too.', 'Said since.'] },
      { number: 2, status: 'done' },
      { number: 3, status: 'todo' },
      { number: undefined },
      { number: 4 },
    ]);
    expect(await sides.ana.issue(1)).toMatchObject({ title: 'Edited here', body: 'It leaks.' });
  });

  test('each imported comment matches one on the forge, and their list is written once', async () => {
    sides = await BothSides.connected();
    const seen = await file();
    for (const body of ['+1', 'Why?', '+1', '+1']) await sides.ana.createComment(1, body);
    await importRows([row(seen, { comments: ['+1', 'Why?', '+1'].map((body) => ({ body })) })]);
    await sides.sync();
    expect(sides.issues()).toMatchObject([{ comments: ['+1', 'Why?', '+1', '+1'] }]);
    expect(sides.site.events().filter(({ data }) => data.importedComments)).toHaveLength(1);
  });

  test('a later one doubles nothing', async () => {
    await mirrored();
    const seen = await sides.ana.issue(1);
    const rows = [row(seen), row(seen, { key: importKeysOf(seen)[1] }), row(seen, { key: 'by-path' })];
    expect(await importRows(rows)).toMatchObject({ created: 0, existing: 3 });
    expect(await importRows([row(seen, { key: 'elsewhere', title: 'Something else' })])).toMatchObject({ created: 1 });
  });
});

test('an idle round makes two calls, records nothing and walks over no issues', async () => {
  sides = await BothSides.connected({ publish: true });
  for (let count = 0; count < 300; count++) await file();
  await sides.sync();
  await sides.sync();
  const { project, world } = sides;
  const { position } = project;
  world.calls.length = 0;
  project.nodes.values = () => {
    throw new Error('A walk over all issues');
  };
  await sides.sync();
  expect([world.calls.map(({ method }) => method), project.position]).toEqual([['changes', 'openIssues'], position]);
});
