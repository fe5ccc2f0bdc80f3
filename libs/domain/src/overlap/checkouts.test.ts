import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';

const [handedOver, other] = ['a'.repeat(40), 'b'.repeat(40)];
const empty = { changedFiles: [], merged: true };

const report = (agent, checkout, identifier, facts) =>
  agent.call('report_worktrees', { checkout, worktrees: [{ identifier, dirty: false, ...facts }] });

test.each([
  ['by name', 'laptop', 'desktop'],
  ['by session', undefined, undefined],
])('checkouts told apart %s do not overwrite each other, and an unchanged report writes nothing', (_, here, there) => {
  const queue = new TestQueue();
  const [holder, elsewhere] = [queue.agent('a'), queue.agent('b')];
  const identifier = queue.file();
  const [first, second] = [queue.file({ touches: ['7.ts'] }), queue.file({ touches: ['other.ts'] })];
  const changedFiles = Array.from({ length: 1000 }, (_, index) => `${index}.ts`);
  holder.claim(identifier);

  for (const [theirs, offered] of [
    [empty, [second]],
    [{ changedFiles: ['other.ts'], merged: false }, []],
    [empty, [second]],
  ]) {
    const round = () => {
      report(holder, here, identifier, { changedFiles, merged: false });
      report(elsewhere, there, identifier, theirs);
      return queue.log.length;
    };
    expect(round()).toBe(round());
    expect(holder.offers()).toEqual(offered);
  }
  report(holder, here, identifier, empty);
  expect(holder.offers()).toEqual([first, second]);
});

test("another member's claim replaces the files of the earlier holder's checkout", () => {
  const queue = new TestQueue({}, ['owner', 'second']);
  const [first, second] = [queue.agent('a'), queue.agent('b', 'second')];
  const [identifier, neighbour] = [queue.file(), queue.file({ touches: ['a.ts'] })];
  first.claim(identifier);
  report(first, 'laptop', identifier, { changedFiles: ['a.ts'], merged: false });
  first.call('release_issue', { identifier });
  second.claim(identifier);
  report(second, 'desktop', identifier, { changedFiles: ['b.ts'], merged: false });
  expect(second.offers()).toEqual([neighbour]);
});

function acceptedWork(checkout) {
  const queue = new TestQueue({ waitForMerge: true }, ['owner', 'second']);
  const [author, reviewer] = [queue.agent('a'), queue.agent('b', 'second')];
  const identifier = queue.file();
  const dependent = queue.file({ blockedBy: [identifier] });
  author.claim(identifier);
  report(author, checkout, identifier, { changedFiles: ['a.ts'], merged: false });
  author.save(identifier, { status: 'review', handoff: 'branch', commit: handedOver });
  const grant = reviewer.call('claim_issue', { identifier });
  reviewer.save(identifier, { status: 'done', commit: other });
  return { queue, author, reviewer, identifier, grant, standing: () => author.why(dependent).standing };
}

test("merged is a fact about the author's commit, which the reviewer is given", () => {
  const { author, reviewer, identifier, grant, standing } = acceptedWork('laptop');
  expect(JSON.stringify(grant)).toContain(`"handedOver":{"commit":"${handedOver}"`);
  for (const [agent, checkout] of [
    [reviewer, 'clone'],
    [author, 'laptop'],
  ]) {
    const { unconfirmed } = report(agent, checkout, identifier, { ...empty, commit: other });
    expect([unconfirmed, standing()]).toEqual([[{ identifier, commit: handedOver }], 'blocked']);
  }
  report(reviewer, 'clone', identifier, { merged: true, commit: handedOver });
  expect(standing()).toBe('ready');
});

test("from clients that name no commit, only the author's member can say that a checkout is merged", () => {
  const { queue, reviewer, identifier, standing } = acceptedWork(undefined);
  report(reviewer, undefined, identifier, empty);
  expect(standing()).toBe('blocked');
  report(queue.agent('another terminal'), undefined, identifier, empty);
  expect(standing()).toBe('ready');
});
