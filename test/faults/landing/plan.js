// What the seed decides: the work of each issue, and the faults of each command.

/** Where a kill can fall, each with the highest count of its occurrences to wait for. `git *` is any call of git. */
const making = [
  ['git worktree add', 2],
  ['a checkout', 2],
  ['a checkout', 3],
  ['setup', 2],
];
const working = [
  ['the worker', 2],
  ['git add', 2],
  ['git commit', 1],
  ['the tests', 2],
];
const removing = [
  ['a removal', 1],
  ['git worktree [rp]*', 2],
  ['git branch', 1],
];
const landing = [
  ['git merge', 3],
  ['git fetch', 3],
  ['git push', 1],
  ['an update of the remote', 2],
];
const moments = {
  'run --land': [
    ...making,
    ...working,
    ...landing,
    ...landing,
    ...removing,
    ...removing,
    ['git *', 120],
    ['git *', 200],
  ],
  run: [...making, ...working, ['git *', 60]],
  land: [...making, ...landing, ...removing, ['git *', 80]],
  claim: [...making.map(([at]) => [at, 1]), ['git *', 25]],
  tidy: [...removing, ['git *', 25]],
};

export function planKill(dice, command, layout) {
  const hook = layout.judgesPushes && command.endsWith('land') ? [['the pre-push hook', 1]] : [];
  const [at, highest] = dice.pick([...moments[command], ...hook]);
  const isGroup = dice.chance(0.65);
  return {
    at,
    nth: dice.upTo(highest),
    when: dice.pick(at === 'git *' ? ['later', 'later', 'inside', 'after'] : ['before', 'inside', 'inside', 'after']),
    depth: dice.upTo(30),
    isGroup,
    // A slow git outlives its runner, and the next command meets it at work.
    lingers: !isGroup && ['a checkout', 'an update of the remote'].includes(at),
  };
}

/** A word for each of a command's first connections to a remote. */
export function planRemote(dice) {
  if (dice.chance(0.6)) return [];
  const words = dice.pick([['fine', 'fine', 'away'], ['fine', 'away', 'away', 'slow'], ['cut'], ['away']]);
  return Array.from({ length: 8 }, () => dice.pick(words));
}

/** The variables that worker.sh reads. `mayAppend` is false while another issue edits the shared file. */
export function planWork(dice, { number, layout, mayAppend }) {
  const plan = { deletes: `old/${number}.txt` };
  if (layout.submodule && number % 4 === 2) return { ...plan, submodule: layout.submodule };
  if (number > 1 && dice.chance(0.12)) return { ...plan, nests: `library-${number}` };
  return { ...plan, appends: dice.chance(0.8) && mayAppend, ignores: dice.chance(0.25), commits: dice.chance(0.25) };
}
