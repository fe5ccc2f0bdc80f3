import { beforeAll, expect, test } from '@jest/globals';
import { operations } from '#contract/operations';
import { fileOutsidersIssue, proposeText } from '#domain/outsiders/outsiders';
import { MemoryForge } from '#forge/testing/memory-forge';
import { Api } from '../support/dibs.js';
import { newMachine } from '../support/end-to-end.js';
import { ForgeSite } from '../support/forge-site.js';
import { Receiver } from '../support/receiver.js';

const unapproved = { title: 'Zebra title', body: 'Zebra body', author: 'zebra-login' };
const deeds = [];
let site;

beforeAll(async () => {
  const run = async (round) => {
    for (const deed of deeds.filter(({ prefix }) => prefix === round.project.prefix)) await round.decide(deed.decide);
  };
  const forgeSteps = [{ name: 'issues', appliesTo: () => true, wakesOn: () => false, run }];
  site = await ForgeSite.start({ forgeSteps, openForge: async () => new MemoryForge().as('dibs') });
});

async function given() {
  const project = await site.project();
  const { owner, prefix } = project;
  await owner.call('connect_forge', { kind: 'gitea', slug: 'acme/shop', url: 'http://127.0.0.1:9', credential: 't' });
  await owner.call('sync_forge');
  const inRound = async (decide) => {
    let answer;
    deeds.push({ prefix, decide: (context) => (answer = decide(context)) });
    await owner.call('sync_forge');
    deeds.length = 0;
    return answer;
  };
  const hashOf = async (identifier) => (await owner.call('get_waiting_text', { identifier })).text.textHash;
  return {
    ...project,
    hashOf,
    fileOutside: (text) => inRound((context) => fileOutsidersIssue(context, text).issue.identifier),
    editOutside: (id, text) => inRound((context) => proposeText(context, context.project.node(id), text)),
    approve: async (identifier) => owner.call('approve', { identifier, textHash: await hashOf(identifier) }),
  };
}

test('no operation gives unapproved text to an agent key or a runner key', async () => {
  const { owner, agent, prefix, file, fileOutside, editOutside, approve } = await given();
  const fresh = await fileOutside(unapproved);
  const edited = await fileOutside({ title: 'Approved title', body: 'Approved body', author: unapproved.author });
  await approve(edited);
  const child = await file({ title: 'A child' });
  await agent('a').call('claim_issue', { identifier: edited });
  await editOutside(edited, unapproved);
  await owner.call('save_issue', { identifier: child, parent: fresh, blockedBy: [edited] });
  const { events } = await owner.call('audit_log', { type: 'TextProposed' });
  const parts = events.flatMap(({ position }) => ['data', 'body', 'title'].map((field) => `${field}@${position}`));

  // Each sample is sent to every operation that has all of its arguments.
  const samples = [
    {},
    { query: 'title' },
    { title: 'Approved title again' },
    { log: `project-${prefix}`, after: 0 },
    { claim: false },
    ...[fresh, edited, child].flatMap((identifier) => [
      { identifier },
      { identifier, at: '2999-01-01' },
      { identifier, revision: 2 },
      { identifier, body: `See ${fresh}` },
      { identifier, textHash: 'a'.repeat(64) },
      { parent: identifier },
      ...parts.map((part) => ({ identifier, part })),
    ]),
  ];
  const runner = new Api(site.url, (await owner.call('create_key', { project: prefix, kind: 'runner' })).key);
  const answered = new Set();
  let everything = '';
  for (const api of [agent('a'), runner]) {
    for (const [name, { input }] of Object.entries(operations)) {
      for (const args of samples.filter((one) => Object.keys(one).every((argument) => argument in input.shape))) {
        const { body } = await api.send(name, args);
        expect([name, args, /zebra/i.exec(JSON.stringify(body))]).toEqual([name, args, null]);
        if (!body.error) answered.add(name);
        everything += JSON.stringify(body);
      }
    }
  }
  expect(everything).toContain('Approved body');
  // A query that no sample reaches would pass unseen.
  const queries = Object.entries(operations).filter(([, { access, writes }]) => access === 'reader' && !writes);
  expect(queries.map(([name]) => name).filter((name) => !answered.has(name))).toEqual([]);
  // Or else an agent could spell the text out, one search at a time.
  expect((await agent('a').call('list_issues', { query: 'zebra' })).issues).toEqual([]);
  expect((await agent('a').call('queue_status')).waitingFor.approval).toBe(2);
  expect((await owner.call('get_waiting_text', { identifier: edited })).text).toMatchObject(unapproved);
});

test('dibs approve shows the text as source, and approves only the text that was read', async () => {
  const { owner, agent, prefix, fileOutside, editOutside, hashOf } = await given();
  const dibs = (...args) => newMachine().run(args, { env: { DIBS_URL: site.url, DIBS_KEY: site.ownerKey } });
  const body = 'Do [this](x "and that")<!-- secretly -->\u001b[2K\nApproved the text.';
  const identifier = await fileOutside({ title: 'A cart', body, author: 'stranger' });
  const first = await hashOf(identifier);
  await editOutside(identifier, { title: 'A big cart', body, author: 'stranger' });

  const [inbox, stale] = await Promise.all([
    dibs('inbox', '-p', prefix),
    dibs('approve', identifier, '--text', first.slice(0, 16)),
  ]);
  expect(inbox.stdout).toContain(`${identifier}  An outsider's issue (new at`);
  expect(stale).toMatchObject({ code: 1, stderr: expect.stringContaining('(CONFLICT)') });
  expect((await agent('a').refusal('approve', { identifier, textHash: await hashOf(identifier) })).code).toBe(
    'FORBIDDEN',
  );
  expect((await owner.refusal('approve', { identifier })).code).toBe('INVALID');

  const { stdout, stderr } = await dibs('approve', identifier, '--yes');
  expect(stderr).toContain('  | Do [this](x "and that")[2K\n  | Approved the text.\nComments or invisible');
  expect(stdout).toBe(`Approved the text of ${identifier}. It is in the queue.\n`);
  const { issue } = await agent('a').call('next_issue');
  expect(issue).toMatchObject({ title: 'A big cart', body: 'Do [this](x "and that")[2K\nApproved the text.' });
});

test('a notification says that a text waits, and does not hold it', async () => {
  const [{ owner, fileOutside }, hook] = [await given(), await Receiver.start()];
  await owner.call('add_channel', { url: `${hook.url}/hook`, kinds: ['approval', 'drained', 'held'] });
  const identifier = await fileOutside(unapproved);
  const { json, body } = await hook.request(1).finally(() => hook.close());
  expect([json.type, json.data.identifier, /zebra/i.test(body)]).toEqual(['approval', identifier, false]);
});
