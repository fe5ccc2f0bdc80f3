// What the scenes are written in.
import { setTimeout as pause } from 'node:timers/promises';

/**
 * One measured call. `argsOf(stage)` may prepare for it, which is not measured, and may give the body as a text.
 * `by(stage)` is its caller, by default the owner. `refused` is the code that it must be refused with. With
 * `waits`, it must take all of its `waitSeconds`.
 */
export function call(operation, what = '', argsOf = () => ({}), { by = ({ owner }) => owner, refused, waits } = {}) {
  return { operation, what, argsOf, by, refused, waits };
}

/** Something else that is measured, such as a timer. `prepare(stage)` resolves to the work. */
export const during = (operation, what, prepare) => ({ operation, what, prepare });

export const byAgent = { by: ({ agent }) => agent };
export const byRunner = { by: ({ runner }) => runner };

/** From 1. */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

/** Runs `work(n)` for n from 1 to `count`, many at a time, so that they share commits. */
export async function many(count, work) {
  let next = 1;
  await Promise.all(
    times(Math.min(count, 48), async () => {
      while (next <= count) await work(next++);
    }),
  );
}

export async function until(isSo) {
  while (!(await isSo())) await pause(100);
}

/** Words that differ from each other, whatever a stemmer does. */
export const word = (n) => `w${n.toString(36)}x`;

export function prose(bytes, first = 0) {
  return times(Math.ceil(bytes / 4), (n) => word(first + n))
    .join(' ')
    .slice(0, bytes);
}

export const longestNote = prose(64 * 1024);
export const longestBody = prose(256 * 1024);
export const commit = 'c'.repeat(40);

/** A row of `import_issues`. */
export function row(key, fields) {
  return { key: `${key}`, id: `${key}`, title: 'Work', status: 'todo', priority: 'medium', work: true, ...fields };
}

/** Has each of the first issues claimed and finished, by a session of its own. */
export function finishEach({ agent, id }, count, fields) {
  return many(count, async (n) => {
    await agent.as(`author-${n}`).call('claim_issue', { identifier: id(n), allowOverlap: true });
    await agent.as(`author-${n}`).call('save_issue', { identifier: id(n), ...fields });
  });
}
