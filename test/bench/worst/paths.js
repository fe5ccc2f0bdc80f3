import { fill } from '../backlog.js';
import { byAgent, call, finishEach, many, prose, times } from './cases.js';

const reportOf = (identifier, changedFiles) => ({ identifier, dirty: true, changedFiles });
const held = (files) => (s) => ({ worktrees: [reportOf(s.id(1), files(s))] });
const pull = (what) => call('next_issue', what, undefined, byAgent);
const finish = (what) =>
  call('save_issue', what, ({ last }) => ({ identifier: last.next_issue.issue.identifier, status: 'done' }), byAgent);

const changelog = {
  name: 'Reviews change the same files',
  settings: { reviewBy: 'session' },
  async setUp(s) {
    await fill(s, s.upTo(2000), () => ({}));
    await finishEach(s, s.upTo(2000), { status: 'review', handoff: 'On its branch' });
  },
  cases: [
    call(
      'report_worktrees',
      'with one',
      ({ id, upTo }) => ({
        worktrees: times(upTo(500), (k) => reportOf(id(k), ['CHANGELOG.md'])),
      }),
      byAgent,
    ),
    call(
      'report_worktrees',
      'with 20',
      ({ id, upTo }) => ({
        worktrees: times(upTo(500), (k) =>
          reportOf(id(upTo(500) + k), ['CHANGELOG.md', ...times(19, (f) => `f${f}.ts`)]),
        ),
      }),
      byAgent,
    ),
    call('dash_agents', '', () => ({ concerns: 500 })),
    call('dash_issue', '', ({ id }) => ({ identifier: id(1) })),
    call('dash_graph'),
  ],
};

const globs = {
  name: 'Globs that start anywhere',
  async setUp(s) {
    await fill(s, s.upTo(3000), (n) => ({ touches: [`**/gen${n}/**`, `**/*.k${n}.ts`] }));
    await s.agent.call('claim_issue', { identifier: s.id(1) });
  },
  cases: [
    call(
      'report_worktrees',
      'of the most files',
      held(({ n }) => times(n, (k) => `src/m${k % 100}/f${k}.ts`)),
      byAgent,
    ),
    call(
      'report_worktrees',
      'of the deepest files',
      held(({ upTo }) => times(upTo(250), (k) => `${k}${'/a'.repeat(2040)}`)),
      byAgent,
    ),
    call('change_settings', 'to globs that backtrack', () => ({ overlapIgnore: [`${'*a'.repeat(11)}*b`, '+(a|aa)b'] })),
    call(
      'report_worktrees',
      'of files that nearly match',
      held(({ upTo }) => times(upTo(1000), (k) => `${'a'.repeat(250)}${k}`)),
      byAgent,
    ),
    call('release_issue', '', ({ id }) => ({ identifier: id(1) }), byAgent),
  ],
};

const priorities = ['urgent', 'high', 'medium', 'low', 'none'];

const hotFile = {
  name: 'All touch one file',
  setUp: (s) =>
    fill(s, s.n, (n) => ({ touches: n % 2 ? ['hot.ts'] : ['hot.ts', `own/${n}.ts`], priority: priorities[n % 5] })),
  cases: [pull(''), call('queue_status'), call('dash_graph'), finish('closes it'), call('dash_queue'), call('plan')],
};

const role = (k) => ({
  name: `role${k}`,
  labels: times(20, (label) => `label${k}-${label}`),
  paths: ['src', ...times(19, (path) => `**/role${k}-${path}/**`)],
  instructions: prose(4000),
  reportsTo: k > 1 ? `role${k - 1}` : undefined,
});
const memory = (k) => ({
  text: prose(1000),
  paths: times(100, (path) => `${path % 4 ? 'lib' : '**'}/m${k}/f${path}.ts`),
});

const folder = {
  name: 'A folder and its files',
  setUp: (s) => fill(s, s.n, (n) => ({ touches: [n % 2 ? 'src/' : `src/f${n}.ts`] })),
  cases: [
    pull(''),
    finish('closes it'),
    call('add_org_role', 'for the folder', () => role(1)),
    call('edit_org_role', 'in the longest chart', async ({ owner }) => {
      for (let k = 2; k <= 50; k++) await owner.call('add_org_role', { ...role(k), paths: role(k).paths.slice(1) });
      return role(50);
    }),
    call('get_org'),
    call('remove_org_role', '', () => ({ name: 'role50' })),
    call('remember', 'as the last that fits', async ({ owner, upTo }) => {
      await many(upTo(500) - 1, (k) => owner.call('remember', memory(k)));
      return memory(0);
    }),
    pull('among those memories'),
    call('list_memories'),
    call('forget_memory', '', ({ last }) => ({ id: last.remember.memory.id })),
  ],
};

/** Both give an issue as many paths as it can have. */
const braces = (n) => times(15, (k) => `own${n}/${k}/${'{a,b}'.repeat(6)}.ts`);
const mostFiles = (n) => times(500, (k) => `own${n}/f${k}.ts`);

const manyPaths = {
  name: 'Each has the most paths',
  async setUp({ owner, upTo }) {
    const file = (n) => owner.call('save_issue', { title: 'Work', touches: n % 4 ? braces(n) : mostFiles(n) });
    await many(upTo(700), file);
  },
  cases: [
    call('save_issue', 'with braces', () => ({ title: 'Work', touches: braces(0) })),
    call('save_issue', 'with the longest', ({ upTo }) => ({
      title: 'Work',
      touches: times(upTo(500), (k) => `long/${k}/${'{a,b}'.repeat(6)}/${'name/'.repeat(60)}${'x'.repeat(650)}`),
    })),
    pull(''),
    finish('closes it'),
    call('dash_graph'),
  ],
};

export const pathScenes = [changelog, globs, hotFile, folder, manyPaths];
