import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { landingStatus } from '../delivery/merge-queue.js';
import { countInbox, inboxOf } from '../overview/inbox.js';
import { Project } from '../project/project.js';
import { Player } from '../testing/player.js';
import { randomHistory } from '../testing/random-history.js';
import { waitsFor } from './offers.js';
import { isOffered, Waiters } from './waiters.js';

const filters = [
  {},
  { allLanes: true },
  { kind: 'review' },
  { kind: 'work', labels: ['api'] },
  { labels: ['api', 'ui'] },
];
const run = { seed: Number(process.env.SEED ?? 20270101), numRuns: Number(process.env.RUNS ?? 40) };

test('whatever happens, exactly those pulls are woken that would get something', () => {
  let wakings = 0;
  fc.assert(
    fc.property(randomHistory, (steps) => {
      const player = new Player();
      const { project, person } = player.queue;
      const waiters = new Waiters(project, () => person.context.roster);
      const all = player.callers.flatMap(({ context }) =>
        filters.map((filter) => ({ context, filter: { kind: 'any', allLanes: false, ...filter } })),
      );
      const waiting = new Set();
      for (const step of steps) {
        for (const waiter of all) if (!waiting.has(waiter) && waiters.add(waiter)) waiting.add(waiter);
        player.take(step);
        const expected = [...waiting].filter(isOffered);
        // Nobody takes what it was woken for, so it passes on to the next.
        const woken = [];
        for (let due = waiters.takeDue(); due.length > 0; due = waiters.takeDue()) woken.push(...due);
        expect(all.map((waiter) => woken.includes(waiter))).toEqual(all.map((waiter) => expected.includes(waiter)));
        for (const waiter of woken) waiting.delete(waiter);
        wakings += woken.length;
      }
    }),
    run,
  );
  expect(wakings).toBeGreaterThan(20 * run.numRuns);
});

test('the counts of what waits equal its lists, and a count from nothing', () => {
  fc.assert(
    fc.property(randomHistory, (steps) => {
      const player = new Player();
      const { queue, callers } = player;
      steps.forEach((step, index) => {
        player.take(step);
        // Landings become a matter for a person after ten minutes.
        if (index % 15 === 14) queue.pass(400);
        const { context } = callers[index % callers.length];
        const { questions, reviews, approvals, texts, stuck, holds, pullRequests = [] } = inboxOf(context, undefined);
        const listed = [questions, reviews, approvals, texts, stuck, holds, pullRequests].flat();
        expect(countInbox(context).count).toBe(listed.length);
      });
      const project = new Project('ACME');
      for (const event of queue.log) project.replay(event);
      project.advanceTo(queue.project.now);
      const countsOf = (context) => [landingStatus(context), waitsFor(context)];
      for (const { context } of callers) expect(countsOf(context)).toEqual(countsOf({ ...context, project }));
    }),
    run,
  );
});
