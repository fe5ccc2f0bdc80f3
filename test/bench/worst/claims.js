import { setTimeout as pause } from 'node:timers/promises';
import { Receiver } from '../../support/receiver.js';
import { fill } from '../backlog.js';
import { byAgent, call, commit, during, longestNote, many, times, until } from './cases.js';

async function claimAll({ agent, last }) {
  let wave;
  while ((wave = await agent.call('next_batch', { n: 25, claim: true, allLanes: true })).claimed) last.wave = wave;
}

const lastGrant = ({ last }) => ({
  identifier: last.wave.issues[0].issue.identifier,
  claimToken: last.wave.issues[0].claimToken,
});

const claims = {
  name: 'One session holds all',
  settings: { sessionClaimCap: 1_000_000 },
  async setUp(s) {
    await fill(s, s.n / 2, () => ({}));
    await claimAll(s);
    s.receiver = await Receiver.start();
    s.toClose.push(() => s.receiver.close());
  },
  cases: [
    call('whoami', '', undefined, byAgent),
    call('queue_status'),
    call('check_claim', '', ({ id }) => ({ identifier: id(1) })),
    call('dash_agents', '', () => ({ concerns: 500 })),
    call('heartbeat', 'by token', (s) => ({ claimToken: lastGrant(s).claimToken }), byAgent),
    call('heartbeat', 'for all', undefined, byAgent),
    call('release_issue', '', (s) => ({ ...lastGrant(s), note: longestNote }), byAgent),
    call('show_preview', '', ({ id }) => ({ identifier: id(1), id: 'one', url: 'http://127.0.0.1:1', commit })),
    call('end_preview', '', ({ id }) => ({ identifier: id(1), id: 'one' })),
    call('add_channel', 'as the last of 20', async ({ owner, receiver }) => {
      const channel = (k) => ({ url: `${receiver.url}/${k}`, kinds: ['lapsed'] });
      for (let k = 1; k < 20; k++) await owner.call('add_channel', channel(k));
      return channel(20);
    }),
    call('test_channels'),
    during('timers', 'end all leases at once, and half of 20 channels fail', async ({ owner, agent, receiver }) => {
      const told = receiver.requests.length + 20;
      receiver.answer = (response) => response.writeHead(response.req.url.slice(1) % 2 ? 500 : 200).end();
      await owner.call('change_settings', { leaseSeconds: 1, laneSeconds: 5 });
      await agent.call('heartbeat');
      return () => receiver.request(told);
    }),
    call('list_channels'),
    call('remove_channel', '', ({ last }) => ({ id: last.add_channel.channel.id })),
    call('usage'),
    call('dash_lapses'),
  ],
};

const lanes = {
  name: 'Lanes and due dates',
  async setUp(s) {
    s.member = `leaver-${s.prefix}`;
    await s.owner.call('add_member', { name: s.member });
    await s.owner.call('add_member', { name: `${s.member}-too` });
    await fill(s, s.n, (n) => ({ assignee: n % 2 ? s.member : `${s.member}-too` }));
  },
  cases: [
    call('set_member_role', 'to auditor', ({ member }) => ({ name: `${member}-too`, role: 'auditor' })),
    call('remove_member', '', async ({ owner, member, upTo, prefix }) => {
      await many(upTo(1000), () => owner.call('create_key', { member, project: prefix }));
      return { name: member };
    }),
    during('timers', 'make all issues overdue at once', async ({ owner, id, n }) => {
      // One date that all inherit, since a date for each would pass while they are filed.
      await owner.call('save_issue', { title: 'The release', blockedBy: times(n, id) });
      await owner.call('audit_log', { limit: 1 });
      // Giving the date takes time too, and the date must pass only once the measuring has begun.
      const dueAt = Date.now() + 5000;
      await owner.call('save_issue', { identifier: id(n + 1), dueAt: new Date(dueAt).toISOString() });
      await pause(dueAt - 300 - Date.now());
      const first = async () => (await owner.call('list_issues', { ready: true, limit: 1 })).issues[0];
      return async () => {
        if (Date.now() >= dueAt) throw new Error('The date passed before the measuring began');
        await until(async () => (await first()).effectivePriority === 'overdue');
      };
    }),
  ],
};

export const claimScenes = [claims, lanes];
