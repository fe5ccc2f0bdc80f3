import { expect, test } from '@jest/globals';
import { LandingQueue } from '../testing/landing-queue.js';
import { NaiveModel } from '../testing/naive-model.js';
import { breachInProject } from './invariants.js';

const [commit, other] = ['aaaaaaa', 'bbbbbbb'];
const pass = { commit, outcome: 'passed', mergeCommit: other, exitCode: 0 };
const lease = { repository: null, expiresAt: '2028-01-01T00:00:00Z' };
const ended = { member: 'owner', session: 'key_owner_agent:reviewer' };
const handover = { status: 'blocked', commit: other };

/** ACME-1 awaits approval and ACME-2 has it. ACME-3 is under review, ACME-4 was sent back and ACME-5 is new. */
function busyQueue() {
  const queue = new LandingQueue({ mergeApproval: 'person', requireVerify: true });
  queue.handOver(commit);
  queue.person.call('approve', queue.handOver(commit));
  queue.agent('reviewer').claim(queue.finish(queue.file(), commit, 'review').identifier);
  queue.person.save(queue.finish(queue.file(), commit, 'review').identifier, { status: 'todo', note: 'Again' });
  queue.file();
  queue.startLanding();
  return queue;
}

test.each([
  ['LanderStarted', 0, lease, 'owner', /beside that of owner/],
  ['LanderStarted', 0, { ...lease, resumed: true }, 'second', /beside that of owner/],
  ['LanderRenewed', 0, lease, 'second', /does not have the landing lease/],
  ['LandingTried', 2, pass, 'second', /has no lander at work/],
  ['LandingTried', 1, pass, 'owner', /without approval/],
  ['LandingTried', 2, { ...pass, exitCode: undefined }, 'owner', /untested/],
  ['LandingReturned', 2, { status: 'todo', commit: other, note: 'No' }, 'owner', /does not await/],
  ['IssueLanded', 5, { status: 'done', commit, verified: false }, 'owner', /does not await/],
  ['IssueLanded', 2, { status: 'done', commit, mergeCommit: other, verified: true }, 'owner', /passed no test/],
  ['LandingRequested', 3, { ...handover, accepted: true, ended }, 'owner', /did not submit/],
  ['LandingRequested', 4, handover, 'owner', /without its review/],
  ['IssueClosed', 5, { status: 'done' }, 'owner', /without a landing/],
])('a forged %s is found by the audit and by the model (%#)', (type, number, data, member, message) => {
  const { project, log, members } = busyQueue();
  const stream = number === 0 ? 'landing-ACME' : `issue-ACME-${number}`;
  const forged = { type, data, stream, position: log.length + 1, actor: { ...ended, member }, at: project.now };
  expect(breachInProject(project, forged)).toMatch(message);

  const model = new NaiveModel(() => members);
  for (const event of log) model.fold(event);
  expect(() => model.fold(forged)).toThrow(`${type} `);
});
