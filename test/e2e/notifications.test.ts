import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { newMachine } from '../support/end-to-end.js';
import { Receiver } from '../support/receiver.js';
import { eventually } from './gateways/eventually.js';

const receivers = [];
const receiver = async () => receivers[receivers.push(await Receiver.start()) - 1];
afterEach(() => receivers.splice(0).forEach((one) => one.close()));

test('a question is heard though the gateway is killed, and a dead address shows and delays nothing', async () => {
  const [machine, hook, hanging, gone] = [newMachine(), await receiver(), await receiver(), await receiver()];
  hanging.answer = () => {};
  gone.answer = (response) => response.writeHead(410).end();
  const first = await machine.serve();
  const { owner, agent, file, prefix } = await first.project({ dashUrl: 'https://dibs.test' });
  await owner.call('add_channel', { url: `${hanging.url}/hook`, format: 'slack' });
  const dead = (await owner.call('add_channel', { url: `${gone.url}/topic`, format: 'ntfy' })).channel.id;
  const { secret } = await machine.json(['notify', 'add', '-', '--on', 'question'], { input: `${hook.url}/hook\n` });

  const identifier = await file({ title: 'Add a cart' });
  await agent('a').call('next_issue');
  await agent('a').call('ask_person', { identifier, question: 'With tax?', options: ['Yes', 'No'] });
  await first.stop('SIGKILL');
  const second = await machine.serve();
  const { body, headers } = await hook.request(1);
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({
    type: 'question',
    data: {
      identifier,
      text: 'With tax?',
      options: ['Yes', 'No'],
      url: `https://dibs.test/p/${prefix}/inbox?issue=${identifier}`,
    },
  });

  await eventually(async () => (await owner.at(second).call('list_channels')).channels[1].state === 'off');
  const trouble = `${dead} is off. It answered 410 Gone.`;
  expect((await machine.run(['notify', 'list'])).stdout).toContain(trouble);
  const { checks } = JSON.parse((await machine.run(['doctor', '--json'])).stdout);
  expect(checks).toContainEqual({ name: 'notifications', ok: false, message: expect.stringContaining(trouble) });
  expect((await machine.run(['notify', 'test', dead])).code).toBe(1);

  gone.answer = (response) => response.end();
  const before = gone.requests.length;
  await machine.json(['notify', 'test', dead]);
  expect((await gone.request(before + 2)).json.title).toBe(`${identifier} has a question: Add a cart`);
  expect((await second.stop()).code).toBe(0);
});

test('an address and its secret are in no answer, file, log or export, and a restore says that they are gone', async () => {
  const [machine, hook] = [newMachine(), await receiver()];
  hook.answer = (response) => response.writeHead(500).end('s3cr3t-path');
  const server = await machine.serve([], { env: { DIBS_LOG_LEVEL: 'debug' } });
  const [{ owner, prefix }, other] = [await server.project(), await server.project()];
  const add = () => owner.with({ 'idempotency-key': 'k' }).call('add_channel', { url: `${hook.url}/s3cr3t-path` });
  const { channel, secret } = await add();
  expect(await add()).toMatchObject({ channel, secret });
  for (const name of ['test_channels', 'remove_channel'])
    expect((await other.owner.refusal(name, { id: channel.id })).code).toBe('NOT_FOUND');

  const answers = [await owner.call('test_channels'), await owner.call('list_channels'), await owner.call('audit_log')];
  expect(answers[1].channels).toMatchObject([{ state: 'failing', problem: 'It answered 500 Internal Server Error' }]);
  const exported = join(machine.home, 'export.jsonl');
  await machine.json(['export', exported]);
  const files = readdirSync(machine.home).map((name) => join(machine.home, name));
  const stored = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
  const everything = [JSON.stringify(answers), server.output.stderr, ...stored].join();
  expect([channel.id, 's3cr3t', secret.slice(6)].map((text) => everything.includes(text))).toEqual([
    true,
    false,
    false,
  ]);

  await owner.call('remove_channel', { id: channel.id });
  expect((await owner.call('list_channels')).channels).toEqual([]);
  const elsewhere = newMachine();
  await elsewhere.json(['restore', exported]);
  await elsewhere.serve(['--recover-owner']);
  expect((await elsewhere.json(['notify', 'list', '--project', prefix])).channels).toMatchObject([
    { id: channel.id, state: 'off', hint: null, problem: expect.stringContaining('add it again') },
  ]);
  await elsewhere.json(['notify', 'remove', channel.id, '--project', prefix]);
  expect(await elsewhere.json(['audit', 'verify'])).toMatchObject({ ok: true });
});

test('adding an address again names the channel that has it', async () => {
  const hook = await receiver();
  const { owner } = await (await newMachine().serve()).project({ dashUrl: 'https://dibs.test' });
  const add = (path) => owner.call('add_channel', { url: hook.url + path });
  const { channel } = await add('/one');
  expect((await add('/two')).warnings ?? []).toEqual([]);
  expect((await add('/one')).warnings).toEqual([expect.stringContaining(`dibs notify remove ${channel.id}`)]);
});
