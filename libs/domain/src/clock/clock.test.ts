import { describe, expect, test } from '@jest/globals';
import { landersAtWork } from '../delivery/lease.js';
import { issueOwnerKey } from '../directory/administration.js';
import { createDashLink, keyBehind, linkSeconds } from '../directory/dash-passes.js';
import { Directory } from '../directory/directory.js';
import { inviteMember, listInvitations } from '../directory/invitations.js';
import { reviewDueAt } from '../indexes/rank.js';
import { isReserved } from '../model/issue.js';
import { iso } from '../model/time.js';
import { livePreviews } from '../previews/events.js';
import { eventInWords } from '../project/catalogue.js';
import { LandingQueue } from '../testing/landing-queue.js';
import { startOfTests } from '../testing/test-queue.js';

const day = 86_400_000;
const jump = (state, ms) => state.correctClock({ from: state.now, to: state.now + ms });

describe.each([30 * day, -30 * day])('a jump of %d ms', (ms) => {
  test('keeps what is left of lanes, reservations, previews, reviews, messages and the landing lease', () => {
    const queue = new LandingQueue({ leaseSeconds: 600 });
    const { project, author } = queue;
    const [inLane, reserved] = [queue.file(), queue.file()];
    author.claim(inLane);
    queue.pass(600);
    const { identifier: inReview } = queue.finish(queue.file(), 'abcdef0', 'review');
    author.call('report_worktrees', { worktrees: [{ identifier: reserved, dirty: true }] });
    author.call('show_preview', { identifier: reserved, id: 'p', url: 'http://127.0.0.1:1', commit: '1'.repeat(40) });
    author.call('send_message', { to: 'all', body: 'Hello' });
    queue.startLanding();
    queue.pass(10);

    const issue = (identifier) => project.node(identifier).issue;
    const times = () =>
      [
        issue(inLane).laneEndsAt,
        issue(reserved).reservation.until,
        livePreviews(issue(reserved), project.now)[0].expiresAt,
        reviewDueAt(issue(inReview), project.settings),
        Date.parse(landersAtWork(project)[0].expiresAt),
        project.mailboxes.lettersByAddress.get('all')[0].at,
        project.indexes.deadlines.nextAt,
      ].map((at) => at - project.now);
    const before = times();
    expect(project.dryRun(() => (jump(project, ms), times()))).toEqual(before);
    expect([project.now, times()]).toEqual([startOfTests + 610_000, before]);
    queue.jump(ms / 1000);
    queue.jump(-ms / 1000);
    expect([times(), isReserved(issue(reserved), project.now)]).toEqual([before, true]);
  });

  test('and back leaves links, invitations and the dates of keys as they would have been', () => {
    const directory = new Directory();
    directory.advanceTo(startOfTests);
    const { id: keyId } = issueOwnerKey(directory, { id: 'key_1', keyHash: 'key' }, undefined);
    const context = { directory, caller: { member: 'owner', role: 'owner', keyId, kind: 'person', session: keyId } };
    const letIn = (name) => [createDashLink(context, name), inviteMember(context, { name, role: 'member' }, name)];
    letIn('before');
    directory.advanceTo(startOfTests + 1000);
    jump(directory, ms);
    // The clock may be right to have gone ahead.
    expect(keyBehind(directory, 'link', 'before', directory.now) !== undefined).toBe(ms < 0);
    inviteMember(context, { name: 'during', role: 'member' }, 'during');
    jump(directory, -ms);

    expect(directory.dashPasses.get('before').expiresAt).toBe(startOfTests + linkSeconds * 1000);
    expect(listInvitations(context).invitations.map(({ expiresAt }) => Date.parse(expiresAt) - startOfTests)).toEqual([
      7 * day,
      7 * day + 1000,
    ]);
    expect(directory.keys.get(keyId).createdAt).toBe(iso(startOfTests));
  });
});

test('a jump back revives no lease that had ended', () => {
  const queue = new LandingQueue({ leaseSeconds: 600 });
  queue.author.claim(queue.file());
  queue.startLanding();
  queue.project.advanceTo(startOfTests + 600_000);
  queue.jump(-60);
  queue.pass(0);
  expect([queue.project.claimed(), landersAtWork(queue.project)]).toEqual([[], []]);
});

test('an issue that is due falls in priority again, and one filed in the future takes its place in line', () => {
  const queue = new LandingQueue();
  const due = queue.file({ priority: 'low', dueAt: queue.timeIn(86_400) });
  queue.pass(30 * 86_400);
  const early = queue.file();
  const order = () => [...queue.project.indexes.ready.inOrder(() => true)].map(({ node }) => node.issue.identifier);
  expect(order()).toEqual([due, early]);
  queue.jump(-30 * 86_400);
  expect(eventInWords(queue.log.at(-1))).toMatch(/^corrected for a clock that jumped back by 30 days, from /);
  const late = queue.file();
  expect(order()).toEqual([early, late, due]);
});

test('a jump is taken back though a larger one came before it', () => {
  const queue = new LandingQueue();
  const identifier = queue.file();
  queue.pass(30 * 86_400);
  for (const seconds of [-30 * 86_400, -3600, 3600]) queue.jump(seconds);
  expect(queue.project.node(identifier).issue.createdAt).toBe(startOfTests);
});
