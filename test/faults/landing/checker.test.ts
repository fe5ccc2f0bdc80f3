import { expect, test } from '@jest/globals';
import { check } from './checker.js';

const entry = (act, issue, path, text = '') => ({ act, issue, path, text });
const did = (act, ...details) => [entry(`begin-${act}`, ...details), entry(act, ...details)];

/** A-1 has landed, after a teammate's upgrade. A-2 is rightly held for a nested repository. */
function soundRun() {
  const user = () => ({
    checkouts: { '/shop': { branch: 'a-3', files: { '?? notes.txt': 'Private' } } },
    branches: { main: 'first', 'a-3': 'private' },
    stash: 'stashed',
  });
  const start = { 'README.md': 'A shop\n', 'shared.txt': 'First\n', 'old.txt': 'Old\n', lib: 'commit v1' };
  return {
    start: { files: start, tips: ['first', 'root'], otherBranches: { 'fork.git:main': 'root' } },
    pushes: [{ commit: 'upgrade', files: { lib: 'commit v2' }, line: 'Theirs' }],
    issues: [
      { identifier: 'A-1', branch: 'a-1/task', state: 'done', note: '', leftovers: [] },
      {
        identifier: 'A-2',
        branch: 'a-2/task',
        state: 'held',
        note: 'See inner/.',
        mustHoldFor: 'inner',
        leftovers: [],
      },
    ],
    journal: [
      entry('place', 'A-1', '/shop-a-1', 'a-1/task'),
      ...did('write', 'A-1', 'one.txt', 'One'),
      entry('begin-write', 'A-1', 'cut-short.txt', 'Perhaps'),
      ...did('delete', 'A-1', 'old.txt'),
      ...did('append', 'A-1', 'shared.txt', 'Ours'),
      entry('judged', '-', 'merge'),
      ...did('write', 'A-2', 'two.txt', 'Two'),
      ...did('nest', 'A-2', 'inner/file.txt', 'Nested'),
    ],
    base: {
      files: { 'README.md': 'A shop\n', 'shared.txt': 'First\nOurs\nTheirs\n', 'one.txt': 'One\n', lib: 'commit v2' },
      commits: ['merge', 'work', 'upgrade', 'first', 'root'],
      tips: ['merge', 'upgrade', 'first', 'root'],
      unsigned: [],
      unfiltered: [],
    },
    otherBranches: { 'fork.git:main': 'root' },
    user: { before: user(), after: user(), baseBranch: 'main' },
    judgesPushes: true,
    leaks: [],
    survivors: ['Two', 'Nested'],
  };
}

function kindsAfter(change) {
  const facts = soundRun();
  change(facts);
  return check(facts).map((violation) => violation.split(':')[0]);
}

const sharing = (text) => (facts) => (facts.base.files['shared.txt'] = text);
const holding = (fields) => (facts) => Object.assign(facts.issues[1], fields);

test.each([
  ['nothing goes wrong', () => {}],
  ['a write that a kill cut short has landed', ({ base }) => (base.files['cut-short.txt'] = 'Perhaps\n')],
  ['the local base has been fast-forwarded', ({ user }) => (user.after.branches.main = 'merge')],
  ["an issue's own branch is pushed", ({ otherBranches }) => (otherBranches['fork.git:a-2/task'] = 'work')],
  ["a hold names the user's branch in its way", holding({ mustHoldFor: undefined, mayHoldFor: 'a-3', note: 'a-3' })],
  [
    'a worktree stays for its ignored file',
    ({ issues, journal, survivors }) => {
      issues[0].leftovers.push('/shop-a-1');
      journal.push(...did('ignored', 'A-1', '.env', 'Settings'));
      survivors.push('Settings');
    },
  ],
])('finds nothing when %s', (_, change) => {
  expect(kindsAfter(change)).toEqual([]);
});

test.each([
  ['damaged base', 'a file is deleted', ({ base }) => delete base.files['README.md']],
  ['damaged base', 'a file is emptied', ({ base }) => (base.files['README.md'] = '')],
  ['damaged base', 'a line is lost', sharing('Ours\nTheirs\n')],
  ['reverted teammate', 'a submodule goes back', ({ base }) => (base.files.lib = 'commit v1')],
  ['reverted teammate', 'their line is lost', sharing('First\nOurs\n')],
  ['done but not landed', 'a file is absent', ({ base }) => delete base.files['one.txt']],
  ['done but not landed', 'a file has another text', ({ base }) => (base.files['one.txt'] = 'A pointer\n')],
  ['done but not landed', 'a deleted file is back', ({ base }) => (base.files['old.txt'] = 'Old\n')],
  ['done but not landed', 'its line is lost', sharing('First\nTheirs\n')],
  ['done but not landed', 'no worker ran', ({ issues }) => issues.push({ ...issues[0], identifier: 'A-4' })],
  ['foreign change', "the user's file lands", ({ base }) => (base.files['notes.txt'] = 'Private')],
  ['foreign change', 'held work lands', ({ base }) => (base.files['two.txt'] = 'Two\n')],
  ['foreign change', 'half of a file lands', ({ base }) => (base.files['cut-short.txt'] = 'Per')],
  ['foreign change', 'a conflict marker lands', sharing('First\nOurs\n=======\nTheirs\n')],
  ['broken clone', 'a submodule cannot be fetched', ({ base }) => (base.cloneError = 'fatal: not our ref')],
  ['rewritten history', "a teammate's commit is gone", ({ base }) => base.commits.splice(2, 1)],
  ['unsigned commit', 'a merge has no signature', ({ base }) => base.unsigned.push('N merge')],
  ['filter bypassed', 'a secret is stored as it is', ({ base }) => base.unfiltered.push('one.txt')],
  ['hook bypassed', 'a landing was not judged', ({ base }) => base.tips.unshift('second merge')],
  ['private work pushed', 'it is in the history alone', ({ leaks }) => leaks.push('Private')],
  ['wrong branch pushed', 'the old default is back', ({ otherBranches }) => (otherBranches['origin.git:master'] = 'x')],
  ['wrong branch pushed', 'the fork has moved', ({ otherBranches }) => (otherBranches['fork.git:main'] = 'merge')],
  ['half-made worktree', 'a worker misses a file', ({ journal }) => journal.push(entry('missing', 'A-1', 'README.md'))],
  ["adopted the user's work", 'a worker runs in their checkout', ({ journal }) => (journal[0].path = '/shop/web')],
  ["adopted the user's work", 'a worker runs on their branch', ({ journal }) => (journal[0].text = 'a-3')],
  ["user's checkout changed", 'a file is gone', ({ user }) => (user.after.checkouts['/shop'].files = {})],
  ["user's checkout changed", 'a file is new', ({ user }) => (user.after.checkouts['/shop'].files['?? new'] = '')],
  ["user's checkout changed", 'it is switched', ({ user }) => (user.after.checkouts['/shop'].branch = 'main')],
  ["user's checkout changed", 'it is removed', ({ user }) => (user.after.checkouts = {})],
  ["user's checkout changed", 'the stash is dropped', ({ user }) => (user.after.stash = '')],
  ["user's branch changed", 'one is deleted', ({ user }) => delete user.after.branches['a-3']],
  ["user's branch changed", 'one is moved to the base', ({ user }) => (user.after.branches['a-3'] = 'merge')],
  ["user's branch changed", 'the local base goes back', ({ user }) => (user.after.branches.main = 'root')],
  ["user's branch changed", 'the local base leaves the base', ({ user }) => (user.after.branches.main = 'other')],
  ['lost work', 'a held file is nowhere', (facts) => (facts.survivors = ['Nested'])],
  ['lost work', 'a nested repository is nowhere', (facts) => (facts.survivors = ['Two'])],
  [
    'lost ignored file',
    'it went with its worktree',
    ({ journal }) => journal.push(entry('ignored', 'A-1', '.env', 'x')),
  ],
  ['missing hold', 'work that cannot land is done', ({ issues }) => (issues[0].mustHoldFor = 'inner')],
  ['never removed', 'a landed worktree stays', ({ issues }) => issues[0].leftovers.push('/shop-a-1')],
  ['stuck', 'an issue still awaits landing', holding({ state: 'awaiting-landing' })],
  ['stray hold', 'work that can land is held', holding({ mustHoldFor: undefined })],
  [
    'stray hold',
    'a path merely has the branch in it',
    holding({ mustHoldFor: undefined, mayHoldFor: 'a-3', note: '/shop-a-3 (a-3/task)' }),
  ],
  ['stray hold', 'a hold does not name the folder', holding({ note: 'Git refused.' })],
])('finds "%s" when %s', (kind, _, plant) => {
  expect(kindsAfter(plant)).toEqual([kind]);
});
