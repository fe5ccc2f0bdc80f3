import { expect } from '@jest/globals';
import { startAgent } from './agent.js';
import { eventually } from './developer.js';
import { relayed } from './relayed.js';

/** What the proxy promises of a waiting pull, with whichever gateway the developer runs. */
export async function expectProxyToWaitWell(developer) {
  const shop = await developer.bound();
  const { relay, env, count, failNext } = await relayed(developer, shop);
  const agent = await startAgent(developer, shop.root, { env });
  const hasEvent = async (identifier, type) => (await shop.eventsOf(identifier, type)).length > 0;
  const startPull = async (label, fault) => {
    const before = count('next_issue');
    const cancel = new AbortController();
    failNext('next_issue', fault);
    const call = { name: 'next_issue', arguments: { waitSeconds: 50, labels: [label] } };
    const answer = agent.client.callTool(call, undefined, { signal: cancel.signal }).catch(() => undefined);
    await eventually(() => count('next_issue') > before);
    return { granted: async () => (await answer).structuredContent.issue.identifier, cancel: () => cancel.abort() };
  };
  const file = (label) => shop.file({ labels: [label] });

  expect((await agent.call('next_issue', { waitSeconds: 2.5 })).issue).toBeNull();
  expect(count('next_issue')).toBe(1);

  const interrupted = await startPull('interrupted');
  relay.cut();
  expect(await file('interrupted')).toBe(await interrupted.granted());

  const unanswered = await startPull('unanswered', 'cut at the answer');
  const once = await file('unanswered');
  expect([await unanswered.granted(), (await shop.eventsOf(once, 'IssueClaimed')).length]).toEqual([once, 1]);

  const looks = count('whoami');
  (await startPull('canceled')).cancel();
  await eventually(() => count('whoami') > looks);
  const untouched = await file('canceled');

  for (const way of ['canceled late', 'left late']) {
    const late = await startPull(way, 'lose the answer');
    const identifier = await file(way);
    await eventually(() => hasEvent(identifier, 'IssueClaimed'));
    await (way === 'canceled late' ? late.cancel() : agent.client.close());
    await eventually(() => hasEvent(identifier, 'IssueReleased'));
  }
  expect([await hasEvent(untouched, 'IssueClaimed'), await hasEvent(once, 'IssueReleased')]).toEqual([false, false]);
}
