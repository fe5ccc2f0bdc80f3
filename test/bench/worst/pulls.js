import { setMaxListeners } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { fill } from '../backlog.js';
import { byAgent, call, during, finishEach, longestNote, many, times, until } from './cases.js';

const others = times(20, (k) => `label${k}`);

const countWaiting = ({ server, prefix }) => server.metric(`dibs_waiting_pulls{project="${prefix}"`);

/** Gives the arguments, unless more than `gone` pulls have stopped waiting, which would make the case an easy one. */
const amongPulls =
  (args, gone = 0) =>
  async (s) => {
    const count = await countWaiting(s);
    if (count !== s.upTo(1000) - gone) throw new Error(`${count} pulls wait, not ${s.upTo(1000) - gone}`);
    return args;
  };

const waiting = {
  name: 'Pulls wait for two labels',
  async setUp(s) {
    await fill(s, s.n, (n) => ({ labels: [n % 2 ? 'backend' : 'bug', `own${n}`, ...others.toSpliced(n % 20, 1)] }));
    const leaving = new AbortController();
    setMaxListeners(0, leaving.signal);
    s.toClose.push(() => leaving.abort());
    for (let k = 0; k < s.upTo(1000); k++) {
      const labels = k % 2 ? ['backend', 'bug'] : ['backend', 'bug', `own${k}`];
      s.agent
        .as(`waiter-${k}`)
        .call('next_issue', { labels, waitSeconds: 50 }, leaving.signal)
        .catch(() => {});
      if (k % 50 === 0) await s.owner.call('whoami');
    }
    await until(async () => (await countWaiting(s)) === s.upTo(1000));
  },
  cases: [
    during('timers', 'for half a second', () => () => pause(500)),
    call('whoami', '', amongPulls({}), byAgent),
    call('save_issue', 'that none can take', amongPulls({ title: 'More', labels: ['bug'] })),
    call('save_issue', 'that one takes', amongPulls({ title: 'More', labels: ['backend', 'bug'] })),
    call(
      'wait_for_work',
      'for a second',
      amongPulls({ labels: others.slice(1).concat('backend', 'bug'), waitSeconds: 1 }, 1),
      { ...byAgent, waits: true },
    ),
    call('next_issue', 'with a new filter that none fits', amongPulls({ labels: others }, 1), byAgent),
  ],
};

const dispatch = [call('next_issue', '', undefined, byAgent), call('queue_status'), call('count_inbox'), call('inbox')];
const dispatchAs = (what) => dispatch.map((one) => ({ ...one, what }));

const reviews = {
  name: 'Reviews from as many sessions',
  settings: { reviewBy: 'session' },
  async setUp(s) {
    await fill(s, s.n / 2, () => ({}));
    await finishEach(s, s.n / 2, { status: 'review', handoff: 'On its branch' });
  },
  cases: [
    ...dispatchAs('by session'),
    call('change_settings', 'to reviews by member', () => ({ reviewBy: 'member' })),
    ...dispatchAs('by member'),
    call('dash_queue', '', () => ({ limit: 500 })),
  ],
};

const scattered = {
  name: 'Many repositories and lanes',
  async setUp(s) {
    const member = (k) => `${s.prefix}-member-${k % s.upTo(1000)}`;
    await many(s.upTo(1000), (k) => s.owner.call('add_member', { name: member(k) }));
    await fill(s, s.n / 2, (n) => ({ repository: `repository${n}`, assignee: n % 2 ? member(n) : undefined }));
  },
  cases: [
    ...dispatchAs(''),
    call('list_repositories'),
    call('plan'),
    call('dash_queue', '', () => ({ limit: 500 })),
    call('list_members'),
  ],
};

const messages = {
  name: 'Unread messages',
  async setUp({ owner, agent, n }) {
    const { keyId } = await agent.call('whoami');
    await many(n / 2, () => owner.call('send_message', { to: 'all', body: 'Hello' }));
    await many(n / 2, (k) => owner.call('send_message', { to: `${keyId}:session-${k}`, body: 'Hello' }));
  },
  cases: [
    call('whoami', '', undefined, byAgent),
    call('read_messages', 'by a reader', undefined, byAgent),
    call('read_messages', 'by their sender'),
    call(
      'read_messages',
      'by an auditor',
      async (s) => {
        const { member } = await s.owner.call('add_member', { name: `auditor-${s.prefix}`, role: 'auditor' });
        const { key } = await s.owner.call('create_key', { kind: 'person', member: member.name });
        s.auditor = s.owner.with({ authorization: `Bearer ${key}` });
        return {};
      },
      { by: ({ auditor }) => auditor },
    ),
    call('send_message', '', () => ({ to: 'all', body: longestNote })),
  ],
};

export const pullScenes = [waiting, reviews, scattered, messages];
