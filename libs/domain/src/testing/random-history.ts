import fc from 'fast-check';
import { priorities } from '#contract/vocabulary';
import { modelFiles, modelPaths } from './model-files.js';

const maybe = (arbitrary, onceIn = 3) => fc.oneof({ arbitrary: fc.constant(undefined), weight: onceIn - 1 }, arbitrary);
/** Stands for one of the issues that exist when the step runs. */
const issue = fc.nat(30).map((pick) => ({ pick }));
/** Stands for an issue that is claimed then, with its holder as the caller. */
const held = fc.nat(30).map((holding) => ({ holding }));
/** Stands for an issue that waits for an answer then. */
const asked = fc.nat(30).map((asking) => ({ asking }));
const secondsFromNow = (min, max) => fc.integer({ min, max }).map((seconds) => ({ seconds }));
const commit = fc.option(fc.constant({ isNewCommit: true }), { nil: undefined });
const noChange = maybe(fc.constant(true), 6);
const member = fc.constantFrom('owner', 'second');
const labels = fc.subarray(['api', 'ui']);
const filter = {
  labels: maybe(labels, 4),
  kind: maybe(fc.constantFrom('work', 'review'), 4),
  allLanes: maybe(fc.constant(true)),
};
const fields = {
  priority: maybe(fc.constantFrom(...priorities), 2),
  work: maybe(fc.boolean(), 10),
  labels: maybe(labels),
  assignee: maybe(member, 6),
  parent: maybe(issue, 5),
  touches: maybe(fc.subarray(modelPaths, { minLength: 1, maxLength: 2 }), 2),
  repository: maybe(fc.constantFrom('api', 'web'), 5),
  dueAt: maybe(secondsFromNow(-10, 200), 6),
  blockedBy: maybe(fc.array(issue, { maxLength: 2 }), 4),
};
const status = fc.constantFrom('todo', 'todo', 'review', 'review', 'done', 'done', 'blocked', 'canceled');
const relation = { sourceId: issue, targetId: issue, type: fc.constantFrom('blocks', 'blocked_by', 'related') };
const settings = {
  reviewBy: maybe(fc.constantFrom('auto', 'member', 'session')),
  reviewLimit: maybe(fc.integer({ min: 1, max: 3 })),
  requireReview: maybe(fc.boolean(), 5),
  requireVerify: maybe(fc.boolean(), 5),
  delivery: maybe(fc.constantFrom('land', 'land', 'pr', 'manual'), 2),
  mergeApproval: maybe(fc.constantFrom('auto', 'person')),
  waitForMerge: maybe(fc.boolean(), 2),
  reviewDueSeconds: maybe(fc.constantFrom(50, 100)),
  overlapIgnore: maybe(fc.constantFrom(['docs'], ['**/package-lock.json'])),
  clear: maybe(fc.constant(['reviewLimit'])),
};
const roleName = fc.constantFrom('lead', 'back', 'front');
const role = {
  name: roleName,
  labels: maybe(labels, 2),
  paths: maybe(fc.subarray(['src', 'src/api', 'src/a.ts', 'docs'], { maxLength: 2 }), 2),
  reportsTo: maybe(roleName),
  members: maybe(fc.subarray(['owner', 'second'], { maxLength: 1 }), 2),
  worker: maybe(fc.constantFrom('coder', 'writer')),
};
const worktree = {
  dirty: fc.boolean(),
  lastChangeAt: maybe(secondsFromNow(-30, 0), 2),
  changedFiles: maybe(fc.subarray(modelFiles, { maxLength: 2 }), 2),
  merged: maybe(fc.constantFrom(false, false, true), 2),
};

const pullRequestDeeds = ['runs', 'passes', 'fails', 'is rejected', 'is merged', 'is closed'];

const step = (weight, operation, args) => ({
  weight,
  arbitrary: fc.record({
    operation: fc.constant(operation),
    args: fc.record(args),
    who: fc.nat(5),
    isUndone: maybe(fc.constant(true), 8),
  }),
});

const anyStep = fc.oneof(
  step(9, 'save_issue', { title: fc.constant('Work'), noDependency: fc.constant('none'), ...fields }),
  step(4, 'save_issue', {
    identifier: issue,
    ...fields,
    clear: maybe(fc.subarray(['parent', 'blockedBy', 'assignee', 'touches', 'dueAt', 'repository'])),
  }),
  step(4, 'save_issue', {
    identifier: issue,
    status,
    note: fc.constant('because'),
    force: maybe(fc.constant(true), 4),
  }),
  step(5, 'save_issue', { identifier: held, status, note: fc.constant('because'), commit }),
  step(2, 'save_issue', { identifier: held, status: fc.constant('done'), commit, noChange }),
  step(4, 'save_issue', {
    identifier: held,
    status: fc.constant('review'),
    handoff: fc.constant('branch'),
    reviewer: maybe(member),
    commit,
    noChange,
  }),
  step(3, 'add_relation', relation),
  step(1, 'remove_relation', relation),
  step(6, 'next_issue', filter),
  step(2, 'next_batch', { n: fc.integer({ min: 1, max: 4 }), claim: fc.boolean(), ...filter }),
  step(2, 'claim_issue', { identifier: issue, allowOverlap: fc.boolean() }),
  step(1, 'claim_issue', { identifier: held }),
  step(1, 'checkpoint', { identifier: held, note: fc.constant('so far') }),
  step(1, 'heartbeat', {}),
  step(2, 'ask_person', { identifier: held, question: fc.constant('which way') }),
  step(2, 'answer_question', { identifier: asked, answer: fc.constant('left') }),
  step(1, 'save_issue', { identifier: asked, status, note: fc.constant('because') }),
  step(1, 'remember', {
    text: fc.constant('a fact'),
    paths: fc.subarray(modelPaths, { maxLength: 2 }),
    replaces: maybe(fc.constant({ isOldestMemory: true })),
  }),
  step(1, 'release_issue', { identifier: fc.oneof(held, issue), force: maybe(fc.constant(true)) }),
  step(4, 'report_worktrees', {
    worktrees: fc.array(fc.record({ identifier: fc.oneof(held, issue), ...worktree }), {
      minLength: 1,
      maxLength: 2,
    }),
  }),
  step(2, 'change_settings', settings),
  step(4, 'run_job', {
    identifier: issue,
    passes: fc.constantFrom(true, true, false),
    ending: fc.constantFrom('awaiting-landing', 'awaiting-landing', 'review', 'verify-failed'),
  }),
  step(4, 'run_lander', {
    ending: fc.constantFrom('lands', 'lands', 'ships', 'returns', 'waits', 'approves'),
    isTested: fc.constantFrom(true, true, false),
    isKilled: fc.boolean(),
  }),
  step(2, 'follow_pull_request', { deed: fc.constantFrom(...pullRequestDeeds), which: fc.nat(3) }),
  step(2, 'add_org_role', role),
  step(1, 'edit_org_role', role),
  step(1, 'remove_org_role', { name: roleName }),
  step(2, 'act_outside', {
    identifier: fc.oneof(held, issue),
    deed: fc.constantFrom('files', 'edits', 'edits', 'edits', 'closes', 'is approved', 'is approved', 'is declined'),
    body: fc.constantFrom('one', 'two'),
  }),
  step(1, 'plan', { agents: maybe(fc.constant(2)) }),
  step(3, 'pass', { seconds: fc.constantFrom(1, 10, 45, 70) }),
);

const newest = { isNewest: true };
const filing = ['save_issue', { title: 'Work', noDependency: 'none' }];
const outside = (deed, body = 'one') => ['act_outside', { identifier: newest, deed, body }];

/** Steps in a row that reach what single steps reach only by luck. */
const episode = fc
  .constantFrom(
    ...['lands', 'returns', 'waits', 'approves'].map((ending) => [
      ['change_settings', { delivery: 'land', mergeApproval: ending === 'approves' ? 'person' : 'auto' }],
      filing,
      ['run_job', { identifier: newest, passes: true, ending: 'awaiting-landing' }],
      ['run_lander', { ending, isTested: true, isKilled: false }],
    ]),
    ...pullRequestDeeds
      .slice(0, 3)
      .map((deed) => [
        ['change_settings', { delivery: 'pr', mergeApproval: 'auto' }],
        filing,
        ['run_job', { identifier: newest, passes: true, ending: 'awaiting-landing' }],
        ['run_lander', { ending: 'ships', isTested: false, isKilled: false }],
        ['follow_pull_request', { deed, which: 0 }],
      ]),
    [
      filing,
      ['claim_issue', { identifier: newest }],
      ['ask_person', { identifier: { holding: 0 }, question: 'which way' }],
      ['answer_question', { identifier: { asking: 0 }, answer: 'left' }],
    ],
    [outside('files'), outside('is approved'), ['claim_issue', { identifier: newest }], outside('edits', 'two')],
  )
  .map((steps) => steps.map(([operation, args]) => ({ operation, args, who: 0 })));

export const randomHistory = fc
  .array(fc.oneof({ weight: 50, arbitrary: anyStep }, episode), { minLength: 40, maxLength: 85 })
  .map((steps) => steps.flat());
