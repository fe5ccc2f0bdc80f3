// What format 2 added to a recorded installation. Like the rest, none of it changes with time alone.
import { timeless } from './recorded-work.js';

/** Landings, questions, memories, repositories and channels, in the project LAND. */
export async function deliveredWork(server) {
  const settings = { ...timeless, duplicateCheck: false, reviewBy: 'session', delivery: 'land' };
  const project = await server.project({ ...settings, mergeApproval: 'person', mergeMethod: 'squash' }, 'LAND');
  await landings(project);
  await questions(project);
  await memoriesAndChannels(project);
}

async function landings({ owner, agent, file, prefix }) {
  const inRepository = { 'dibs-repository': 'api' };
  const author = agent('author').with(inRepository);
  const lander = owner.with({ 'dibs-session': 'lander', ...inRepository });
  lander.key = (await owner.call('create_key', { project: prefix, kind: 'runner' })).key;
  const handOver = async (title, digit, status = 'done') => {
    const work = { identifier: await file({ title }), commit: digit.repeat(40) };
    await author.with({ 'idempotency-key': title }).call('claim_issue', { identifier: work.identifier });
    await author.call('save_issue', { ...work, status, note: 'Ready' });
    if (status === 'review') await owner.call('save_issue', { identifier: work.identifier, status: 'done' });
    return work;
  };
  const landed = await handOver('Reviewed and landed', '1', 'review');
  const returned = await handOver('Came back', '2');
  const waiting = await handOver('Waits for the remote', '3');
  await handOver('Waits for approval', '4');
  await file({ title: 'In another repository', repository: 'web', blockedBy: [waiting.identifier] });
  for (const work of [landed, returned, waiting]) await owner.call('approve', work);

  const { landingToken } = await lander.call('start_landing');
  const merge = { issues: [landed], mergeCommit: 'f'.repeat(40) };
  await lander.call('record_landing', { landingToken, ...merge, outcome: 'flaky', exitCode: 0, output: 'Passed' });
  await lander.call('confirm_landing', merge);
  await lander.call('return_landing', { landingToken, ...returned, reason: 'merge-conflict', note: 'In a.ts' });
  await lander.call('record_landing', { landingToken, issues: [waiting], outcome: 'waiting', reason: 'remote-away' });
  await lander.call('end_landing', { landingToken });
}

async function questions({ owner, agent, file }) {
  const ask = async (title) => {
    const identifier = await file({ title });
    await agent('asker').call('claim_issue', { identifier });
    await agent('asker').call('ask_person', { identifier, question: 'Up or down?', options: ['Up', 'Down'] });
    return identifier;
  };
  await owner.call('answer_question', { identifier: await ask('Answered'), answer: 'Down' });
  await ask('Waits for an answer');
}

async function memoriesAndChannels({ owner, agent }) {
  const remember = async (args) => (await agent('author').call('remember', args)).memory.id;
  await remember({ text: 'Money is cents.', replaces: await remember({ text: 'Money is a float.' }) });
  await remember({ text: 'Migrations run in order.', paths: ['db'] });
  await owner.call('forget_memory', { id: await remember({ text: 'Forgotten' }) });

  // Nothing here lapses, so nothing is sent.
  const add = async () => (await owner.call('add_channel', { url: 'http://127.0.0.1:9/', kinds: ['lapsed'] })).channel;
  await add();
  await owner.call('remove_channel', { id: (await add()).id });
}
