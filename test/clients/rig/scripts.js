// What a model does that knows only what Dibs has told it. A step that goes wrong throws, which fails the test.

export function* dibs(tool, args = {}) {
  const text = yield { dibs: tool, args };
  const result = JSON.parse(/\{.*\}/s.exec(text)?.[0] ?? JSON.stringify({ error: text }));
  if (result.error) throw new Error(`${tool} failed: ${text}`);
  return result;
}

export function* expecting(pattern, step) {
  const text = yield step;
  if (!(typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text)))
    throw new Error(`${JSON.stringify(step)} gave: ${text}`);
  return text;
}

/** Reads, edits, tests, commits and checkpoints. */
export function* workOn({ issue: { identifier }, worktree, claimToken }, rules) {
  yield* expecting('A shop', { read: `${worktree}/README.md` });
  yield { write: `${worktree}/${identifier}.txt`, text: 'Done\n' };
  yield* expecting(`Tests passed in ${worktree}`, { shell: 'npm test', cwd: worktree });
  if (!rules.includes('Do not commit'))
    yield* expecting('1 file changed', { shell: `git add -A && git commit -m "${identifier}: Add it"`, cwd: worktree });
  yield* dibs('checkpoint', { identifier, claimToken, note: 'The tests pass' });
}

export function* finish({ issue: { identifier }, claimToken }) {
  yield* dibs('save_issue', { identifier, claimToken, status: 'done', note: 'Added' });
}

export function* takeAndFinish() {
  const grant = yield* dibs('next_issue');
  yield* workOn(grant, grant.rules);
  yield* finish(grant);
  return 'Finished.';
}
