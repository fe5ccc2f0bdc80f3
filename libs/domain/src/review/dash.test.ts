import { expect, test } from '@jest/globals';
import { adviceInDash, messageForDash } from '#contract/dash-wording';
import { Refusal } from '#contract/refusal';
import { breachInProject } from '../audit/invariants.js';
import { requireAccess } from '../directory/access.js';
import { Project } from '../project/project.js';
import { TestQueue } from '../testing/test-queue.js';

function atDash(settings = {}, members = ['owner']) {
  const queue = new TestQueue(settings, members);
  const dash = queue.caller('owner', 'person', 'dash');
  const identifier = queue.file();
  const words = (operation, args) => messageForDash(Refusal.fromBody({ error: dash.refusal(operation, args) }));
  const submit = (person = dash) => person.save(identifier, { status: 'review', handoff: 'PR 12' });
  return { queue, dash, identifier, words, submit };
}

test('alone, a person accepts in the Dash what they submitted there, and the audit agrees', () => {
  const { queue, dash, identifier, submit } = atDash({ requireReview: true });
  submit();
  expect(dash.save(identifier, { status: 'done' }).issue.summary.status).toBe('done');
  const replay = new Project('ACME');
  for (const event of queue.log) {
    expect(breachInProject(replay, event)).toBeUndefined();
    replay.replay(event);
  }
});

test('that holds neither in a team, nor in a terminal, nor for an agent that calls its session "dash"', () => {
  const team = atDash({}, ['owner', 'second']);
  team.submit();
  expect(team.words('save_issue', { identifier: team.identifier, status: 'done' })).toBe(
    'You submitted ACME-1, so another member must review it. ' +
      'To let members accept their own work, an owner sets “Review by” to session in Settings.',
  );
  const { queue } = atDash();
  for (const caller of [queue.person, queue.agent('dash')]) {
    const identifier = queue.file();
    caller.claim(identifier);
    caller.save(identifier, { status: 'review', handoff: 'PR 12' });
    expect(caller.refusal('save_issue', { identifier, status: 'done' }).code).toBe('AUTHOR_CANNOT_REVIEW');
  }
});

const notForTheDash = /[a-z]_[a-z]|`|--|"[a-zA-Z]+"|your user|claimToken|the status |\bSend (a|its|that)\b/;

test('no move that is refused speaks of tools, arguments or commands', () => {
  const situations = [
    () => {},
    ({ queue, identifier }) => queue.agent('one').claim(identifier),
    ({ queue, dash, identifier }) => dash.save(identifier, { blockedBy: [queue.file()] }),
    ({ dash, identifier }) => dash.save(identifier, { status: 'blocked', note: 'Not yet' }),
    ({ dash, identifier }) => dash.save(identifier, { status: 'canceled', note: 'Never' }),
    ({ dash, identifier }) => dash.refusal('save_issue', { identifier, status: 'review', handoff: 'PR 12' }),
  ];
  const codes = new Set();
  for (const settings of [
    {},
    { requireReview: true, reviewBy: 'member' },
    { requireVerify: true },
    { delivery: 'land' },
  ])
    for (const arrange of situations)
      for (const status of ['todo', 'doing', 'review', 'blocked', 'done', 'canceled'])
        for (const texts of [{}, { note: ' ' }, { handoff: 'PR 13' }]) {
          if (texts.handoff && status !== 'review') continue;
          const situation = atDash(settings);
          arrange(situation);
          const { dash, identifier } = situation;
          const error =
            status === 'doing'
              ? dash.refusal('claim_issue', { identifier })
              : dash.refusal('save_issue', { identifier, status, ...texts });
          if (!error) continue;
          codes.add(error.code);
          expect(messageForDash(Refusal.fromBody({ error }))).not.toMatch(notForTheDash);
        }
  expect(codes.size).toBeGreaterThanOrEqual(10);
  expect(Object.values(adviceInDash).filter((next) => notForTheDash.test(next))).toEqual([]);
});

test('a bad argument is named as its field, and a denial does not name the operation', () => {
  const { identifier, words } = atDash();
  expect(words('save_issue', { identifier, note: ' ' })).toBe('“Note” is blank; write one.');
  expect(words('save_issue', { identifier, labels: ['a', 'b'.repeat(999)] })).toMatch(/^Entry 2 of “Labels” is over/);
  expect.assertions(3);
  try {
    requireAccess({ kind: 'person', role: 'member' }, 'owner', 'change_settings');
  } catch (error) {
    expect(messageForDash(error)).toBe('That is for owners. Ask one to do it.');
  }
});
