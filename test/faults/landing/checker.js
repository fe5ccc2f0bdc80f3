/**
 * Judges a scenario from plain facts. It uses nothing of the product. Returns the violations, each as `kind: details`.
 *
 * - `start`: the base's files, `tips` and the `otherBranches` of the remotes before the first command. `base` and
 *   `otherBranches` are the same at the end.
 * - `issues`: each is `{ identifier, state, note, branch, mustHoldFor, mayHoldFor, leftovers }`.
 * - `journal`: what the scripts did, as `{ act, issue, path, text }`. `begin-write` alone means that it may have happened.
 * - `pushes`: the teammate's. `survivors`: the workers' texts that are still on the user's machine.
 * - `user`: the checkouts, branches and stash, `before` and `after`.
 */
export function check(facts) {
  const checks = [baseFiles, sharedLines, history, remotes, workplaces, userCheckouts, userBranches, lostWork, endings];
  return checks.flatMap((violationsIn) => [...violationsIn(facts)]);
}

const sharedFile = 'shared.txt';
const lastLine = (text = '') => text.trim().split('\n').at(-1);

function some(items) {
  return items.slice(0, 3).join(', ') + (items.length > 3 ? ` and ${items.length - 3} more` : '');
}

function ofDoneIssues({ journal, issues }) {
  return journal.filter(({ issue }) =>
    issues.some(({ identifier, state }) => identifier === issue && state === 'done'),
  );
}

function* baseFiles(facts) {
  const { start, base, pushes } = facts;
  // For each path: who last changed it, and the texts that it may have. Undefined is no file.
  const expected = new Map(Object.entries(start.files).map(([path, text]) => [path, { by: 'start', texts: [text] }]));
  for (const { files } of pushes)
    for (const [path, text] of Object.entries(files)) expected.set(path, { by: 'teammate', texts: [text] });
  for (const { act, path, text } of ofDoneIssues(facts)) {
    const [, isBegun, verb] = /^(begin-)?(write|nest|delete)$/.exec(act) ?? [];
    if (!verb) continue;
    const result = verb === 'delete' ? undefined : `${text}\n`;
    const earlier = expected.get(path) ?? { by: 'nobody', texts: [undefined] };
    expected.set(path, isBegun ? { ...earlier, texts: [...earlier.texts, result] } : { by: 'issue', texts: [result] });
  }

  const wrong = { start: [], teammate: [], issue: [], nobody: [] };
  for (const path of new Set([...expected.keys(), ...Object.keys(base.files)])) {
    const { by, texts } = expected.get(path) ?? { by: 'nobody', texts: [undefined] };
    if (path !== sharedFile && !texts.includes(base.files[path])) wrong[by].push(path);
  }
  if (wrong.start.length > 0) yield `damaged base: no done issue changed or deleted ${some(wrong.start)}`;
  if (wrong.teammate.length > 0) yield `reverted teammate: the base lacks their change to ${some(wrong.teammate)}`;
  if (wrong.issue.length > 0) yield `done but not landed: the base lacks the change to ${some(wrong.issue)}`;
  if (wrong.nobody.length > 0) yield `foreign change: no done issue and no teammate wrote ${some(wrong.nobody)}`;
}

/** Many append to the shared file, in an order that the merges decide. */
function* sharedLines(facts) {
  const linesOf = ({ files }) => (files[sharedFile] ?? '').split('\n').filter(Boolean);
  const appended = (wanted) => ofDoneIssues(facts).flatMap(({ act, text }) => (act === wanted ? [text] : []));
  const found = linesOf(facts.base);
  const required = {
    'damaged base': linesOf(facts.start),
    'reverted teammate': facts.pushes.flatMap(({ line }) => line ?? []),
    'done but not landed': appended('append'),
  };
  for (const [kind, lines] of Object.entries(required)) {
    const absent = [...new Set(lines)].filter((line) => !found.includes(line));
    if (absent.length > 0) yield `${kind}: ${sharedFile} lacks ${some(absent)}`;
  }
  const allowed = [...Object.values(required).flat(), ...appended('begin-append')];
  const foreign = found.filter((line) => !allowed.includes(line));
  if (foreign.length > 0) yield `foreign change: ${sharedFile} has ${some(foreign)}`;
}

function* history({ start, base, pushes, journal, judgesPushes }) {
  if (base.cloneError !== undefined) yield `broken clone: ${lastLine(base.cloneError)}`;
  const others = [...start.tips, ...pushes.map(({ commit }) => commit)];
  const dropped = others.filter((commit) => !base.commits.includes(commit));
  if (dropped.length > 0) yield `rewritten history: the base no longer has ${some(dropped)}`;
  if (base.unsigned.length > 0) yield `unsigned commit: ${some(base.unsigned)}`;
  if (base.unfiltered.length > 0) yield `filter bypassed: the base holds the plain text of ${some(base.unfiltered)}`;
  const judged = journal.flatMap(({ act, path }) => (act === 'judged' ? [path] : []));
  const unjudged = base.tips.filter((commit) => !others.includes(commit) && !judged.includes(commit));
  if (judgesPushes && unjudged.length > 0) yield `hook bypassed: the pre-push hook never passed ${some(unjudged)}`;
}

function* remotes({ start, otherBranches, issues, leaks }) {
  if (leaks.length > 0) yield `private work pushed: ${some(leaks)}`;
  for (const name of new Set([...Object.keys(start.otherBranches), ...Object.keys(otherBranches)])) {
    const isAnIssues = issues.some(({ branch }) => name.endsWith(`:${branch}`));
    if (!isAnIssues && start.otherBranches[name] !== otherBranches[name])
      yield `wrong branch pushed: ${name} was made, moved or deleted`;
  }
}

function* workplaces({ journal, user }) {
  const found = new Set();
  for (const { act, issue, path, text: branch } of journal) {
    if (act === 'missing') found.add(`half-made worktree: a worker of ${issue} started without ${path}`);
    if (act !== 'place' && act !== 'setup') continue;
    if (Object.keys(user.before.checkouts).some((checkout) => `${path}/`.startsWith(`${checkout}/`)))
      found.add(`adopted the user's work: a command of ${issue} ran in ${path}`);
    else if (branch in user.before.branches) found.add(`adopted the user's work: ${issue} was worked on ${branch}`);
  }
  yield* found;
}

function* userCheckouts({ user: { before, after } }) {
  if (before.stash !== after.stash) yield "user's checkout changed: its stash is another";
  for (const [path, was] of Object.entries(before.checkouts)) {
    const is = after.checkouts[path];
    if (is?.branch !== was.branch) {
      yield `user's checkout changed: ${path} is gone, or no longer on ${was.branch}`;
      continue;
    }
    const changed = Object.keys({ ...was.files, ...is.files }).filter((file) => was.files[file] !== is.files[file]);
    if (changed.length > 0) yield `user's checkout changed: git status in ${path} differs in ${some(changed)}`;
  }
}

function* userBranches({ user: { before, after, baseBranch }, base }) {
  for (const [name, was] of Object.entries(before.branches)) {
    const is = after.branches[name];
    // The newest tip comes first.
    const hasFollowed = name === baseBranch && base.tips.slice(0, Math.max(base.tips.indexOf(was), 0)).includes(is);
    if (is !== was && !hasFollowed) yield `user's branch changed: ${name} was ${is ? 'moved' : 'deleted'}`;
  }
}

function* lostWork({ issues, journal, survivors }) {
  for (const { identifier, state } of issues) {
    const absent = (acts) => {
      const own = journal.filter(({ act, issue }) => issue === identifier && acts.includes(act));
      return [...new Set(own.filter(({ text }) => !survivors.includes(text)).map(({ path }) => path))];
    };
    const unmerged = state === 'done' ? [] : absent(['write', 'nest']);
    if (unmerged.length > 0) yield `lost work: ${identifier} is ${state}, and nothing holds ${some(unmerged)}`;
    for (const path of absent(['ignored']))
      yield `lost ignored file: ${path} was only in the worktree of ${identifier}`;
  }
}

/** How each issue stands once the faults have stopped and the runner has had its turns. */
function* endings({ issues, journal }) {
  for (const { identifier, state, note, mustHoldFor, mayHoldFor, leftovers } of issues) {
    const did = (wanted) => journal.some(({ act, issue }) => issue === identifier && act === wanted);
    // The user's branch must be a word of its own, since the issue's branch and folder have its name in theirs.
    const isExplained = mustHoldFor ? note.includes(mustHoldFor) : note.split(/[^\w/-]+/).includes(mayHoldFor);
    if (state === 'done') {
      if (mustHoldFor) yield `missing hold: ${identifier} is done, though its work in ${mustHoldFor} cannot land`;
      if (!did('write')) yield `done but not landed: no worker wrote anything for ${identifier}`;
      // An ignored file that is nowhere else is a reason to keep a worktree.
      if (leftovers.length > 0 && !did('ignored')) yield `never removed: ${some(leftovers)} of ${identifier}`;
    } else if (state !== 'held') yield `stuck: ${identifier} is still ${state}`;
    else if (!isExplained) yield `stray hold: ${identifier}: ${note.replace(/\s+/g, ' ').slice(0, 400)}`;
  }
}
