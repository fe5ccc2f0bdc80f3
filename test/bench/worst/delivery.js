import { SmallGitea } from '../../support/small-gitea.js';
import { fill } from '../backlog.js';
import { byAgent, byRunner, call, commit, finishEach, longestNote, many, prose, times } from './cases.js';

const leased = ({ last }, args) => ({ landingToken: last.start_landing.landingToken, ...args });
const batch = ({ id }) => times(64, (k) => ({ identifier: id(k), commit }));
const output = prose(8000);

const landings = {
  name: 'A long merge queue',
  settings: { delivery: 'land' },
  async setUp(s) {
    await fill(s, s.n / 2 + 1, () => ({}));
    await finishEach(s, s.n / 2, { status: 'done', commit });
  },
  cases: [
    call('list_landings'),
    call(
      'wait_for_landings',
      'for a second',
      async ({ owner }) => ({
        mark: (await owner.call('wait_for_landings')).mark,
        waitSeconds: 1,
      }),
      { waits: true },
    ),
    call('queue_status', '', undefined, { by: ({ agent }) => agent.with({ 'dibs-repository': 'shop' }) }),
    call('next_issue', 'that finds nothing', () => ({ kind: 'review' }), byAgent),
    call('count_inbox'),
    call('inbox'),
    call('dash_agents'),
    call('get_handover', '', ({ id }) => ({ identifier: id(1) })),
    call(
      'upload_diff',
      '',
      ({ id, upTo }) => ({
        identifier: id(1),
        commit,
        base: 'main',
        forkCommit: commit,
        files: [
          {
            after: { path: 'a', mode: '100644' },
            hunks: [{ oldStart: 0, newStart: 1, lines: times(upTo(130_000), () => '+') }],
          },
        ],
      }),
      byAgent,
    ),
    call('get_diff', '', ({ id }) => ({ identifier: id(1) })),
    call('approve', '', ({ id }) => ({ identifier: id(1), commit })),
    call('start_landing', '', undefined, byRunner),
    call('renew_landing', '', (s) => leased(s, { testing: times(64, s.id) }), byRunner),
    call(
      'record_landing',
      '',
      (s) => leased(s, { issues: batch(s), outcome: 'passed', mergeCommit: commit, exitCode: 0, output }),
      byRunner,
    ),
    call('confirm_landing', '', (s) => ({ issues: batch(s), mergeCommit: commit }), byRunner),
    call(
      'return_landing',
      '',
      (s) => leased(s, { identifier: s.id(65), commit, reason: 'merge-conflict', note: longestNote }),
      byRunner,
    ),
    call('dash_landing'),
    call(
      'ship_landing',
      '',
      async (s) => {
        await s.owner.call('change_settings', { delivery: 'pr' });
        return leased(s, { identifier: s.id(66), commit, head: commit, branch: 'work', base: 'main' });
      },
      byRunner,
    ),
    call('end_landing', '', leased, byRunner),
  ],
};

const first =
  (args) =>
  ({ id }) => ({ identifier: id(1), ...args });
const usage = { step: 'work', runtime: 'worker', tokens: 1000, costUsd: 1 };

const jobs = {
  name: 'Many jobs',
  async setUp(s) {
    await fill(s, s.n / 5, () => ({}));
    await many(s.n / 5 - 1, async (n) => {
      const identifier = s.id(n + 1);
      const runner = s.runner.as(`job-${n}`);
      await runner.call('claim_issue', { identifier });
      await runner.call('start_job', { identifier, worker: 'worker' });
      await runner.call('record_usage', { identifier, ...usage });
      await runner.call('ask_person', { identifier, question: 'Which one?' });
    });
    await s.runner.call('claim_issue', { identifier: s.id(1) });
  },
  cases: [
    call('start_job', '', first({ worker: 'worker' }), byRunner),
    call('record_gate', '', first({ gate: 'work', outcome: 'passed', output }), byRunner),
    call('record_usage', '', first(usage), byRunner),
    call('report_job', '', first({ step: 'work', output }), byRunner),
    call('get_job_output', '', first()),
    call('steer_job', '', first({ note: prose(4000) })),
    call('stop_job', '', first()),
    call('get_job', '', first()),
    call('park_job', '', first({ reason: 'awaiting-landing', commit, note: longestNote }), byRunner),
    call('return_job', '', first({ reason: 'merge-conflict', commit, note: longestNote }), byRunner),
    call('list_jobs'),
    call('spending'),
    call('inbox', 'of their questions'),
    call('count_inbox', 'of their questions'),
  ],
};

const forge = {
  name: 'A forge',
  settings: { forgePollSeconds: 86_400 },
  async setUp(s) {
    await fill(s, s.n, () => ({}));
    s.gitea = await SmallGitea.start();
    s.toClose.push(() => s.gitea.close());
  },
  cases: [
    call('connect_forge', '', ({ gitea }) => gitea.connection),
    call('sync_forge', "takes in outsiders' issues", async ({ owner, gitea, upTo }) => {
      await owner.call('sync_forge', { waitSeconds: 60 });
      for (let number = 1; number <= upTo(40); number++) gitea.save(number, 'A wish', longestNote);
      return { waitSeconds: 60 };
    }),
    call('forge_status'),
    call('get_waiting_text', '', ({ id, n }) => ({ identifier: id(n + 1) })),
    call('approve', 'of a text', ({ id, n, last }) => ({
      identifier: id(n + 1),
      textHash: last.get_waiting_text.text.textHash,
    })),
    call('disconnect_forge'),
  ],
};

export const deliveryScenes = [landings, jobs, forge];
