import { fill } from '../backlog.js';
import { byAgent, call, many, row, times } from './cases.js';

const job = { importId: 'open', format: 'bench' };

/** Each issue waits on the one before it, but for the first of each half. */
const chains = {
  name: 'Two long chains',
  setUp: (s) => fill(s, s.n, (n) => ({ blockedBy: n % (s.n / 2) === 1 ? [] : [n - 1] })),
  cases: [
    call('save_issue', 'raises the last', ({ id, n }) => ({ identifier: id(n), priority: 'urgent' })),
    call('get_issue', 'traces the rank', ({ id, n }) => ({ identifier: id(n / 2 + 1) })),
    call('add_relation', 'closes a cycle', ({ id, n }) => link(id(1), id(n / 2)), { refused: 'CYCLE' }),
    call('add_relation', 'joins them', ({ id, n }) => link(id(n / 2 + 1), id(n / 2))),
    call('plan'),
    call('dash_queue', '', () => ({ limit: 500 })),
    call('dash_graph'),
    call('remove_relation', 'parts them', ({ id, n }) => link(id(n / 2 + 1), id(n / 2))),
    call('save_issue', 'lets one wait on a tenth of the other', ({ id, n }) => ({
      identifier: id(n / 2 + 1),
      blockedBy: times(n / 20, (k) => id(n / 2 + 1 - k)),
    })),
    call('save_plan', 'between them', ({ id, n }) => ({
      issues: times(100, (k) => ({ ref: `r${k}`, title: 'Work', parent: id(n / 2 + 1 + k), blockedBy: [id(n / 2)] })),
    })),
    call('import_links', 'that each close a cycle', async ({ owner, n }) => {
      await owner.call('import_issues', { ...job, issues: times(1000, (k) => row(`new${k}`)) });
      const first = times(1000, (k) => ({ from: '1', to: `new${k}`, type: 'blocked_by' }));
      await owner.call('import_links', { ...job, links: first });
      return { ...job, links: times(1000, (k) => ({ from: `new${k}`, to: `${n / 2}`, type: 'blocked_by' })) };
    }),
  ],
};

const link = (sourceId, targetId) => ({ sourceId, targetId, type: 'blocked_by' });

const epic = {
  name: 'A huge epic',
  async setUp(s) {
    await fill(s, 2, () => ({}));
    for (let start = 0; start < s.n; start += 1000) {
      const keys = times(1000, (k) => `child${start + k}`);
      await s.owner.call('import_issues', { ...job, issues: keys.map((key) => row(key, { title: `Do ${key}` })) });
      await s.owner.call('import_links', { ...job, links: keys.map((from) => ({ from, to: '1', type: 'parent' })) });
    }
  },
  cases: [
    call('count_imported', '', () => ({ format: job.format, keys: times(1000, (k) => `child${k}`) })),
    call('import_finish', '', () => ({ importId: job.importId })),
    call('get_issue', '', ({ id }) => ({ identifier: id(1), part: 'relations', offset: 500 })),
    call('dash_issue', '', ({ id }) => ({ identifier: id(1) })),
    call('dash_graph', '', ({ id }) => ({ around: id(1) })),
    call('list_issues', 'of its children', ({ id }) => ({ parent: id(1), limit: 200 })),
    call('plan'),
    call('add_relation', 'blocks it', ({ id }) => link(id(1), id(2))),
    call('dash_board', '', () => ({ limit: 500 })),
    call('save_issue', 'frees it', ({ id }) => ({ identifier: id(2), status: 'done' })),
    call('change_settings', 'that all issues depend on', () => ({ waitForMerge: true })),
    call('save_issue', 'gives an issue the most blockers', ({ id, n }) => ({
      title: 'After all',
      blockedBy: times(n, (k) => id(2 + k)),
    })),
    call('get_issue', 'with the most blockers', ({ id, n }) => ({ identifier: id(n + 3) })),
    call('save_issue', 'cancels it with cascade', ({ id }) => ({
      identifier: id(1),
      status: 'canceled',
      note: 'Not wanted',
      cascade: true,
    })),
  ],
};

const hubs = {
  name: 'A dense graph',
  settings: { sessionClaimCap: 100 },
  setUp: (s) => fill(s, s.n / 5, (n) => ({ blockedBy: n > 25 ? times(25, (k) => k) : [] })),
  cases: [
    call('dash_graph'),
    call('plan'),
    call('next_batch', '', () => ({ n: 25, claim: true }), byAgent),
    call(
      'finish_batch',
      'that frees all',
      ({ last }) => ({
        issues: last.next_batch.issues.map(({ issue, claimToken }) => ({ identifier: issue.identifier, claimToken })),
      }),
      byAgent,
    ),
    call('list_issues', '', () => ({ ready: true, limit: 200 })),
  ],
};

const history = {
  name: 'A long history',
  cases: [
    call('import_issues', 'of an issue with the most comments', ({ n }) => ({
      ...job,
      issues: [row(1, { comments: times(n, () => ({ body: 'a' })) })],
    })),
    call('import_issues', 'with as many comments as fit', ({ upTo }) => ({
      ...job,
      issues: times(upTo(700), (k) => row(1 + k, { comments: times(100, () => ({ body: 'a' })) })),
    })),
    call('save_comment', '', async ({ owner, id, n }) => {
      await owner.call('import_finish', { importId: job.importId });
      await many(n / 5, (k) => owner.call('save_issue', { identifier: id(1), title: `Title ${k}`, note: 'More' }));
      return { identifier: id(1), body: 'The last' };
    }),
    call('claim_issue', '', ({ id }) => ({ identifier: id(1) }), byAgent),
    call('get_issue', '', ({ id, n }) => ({ identifier: id(1), part: 'comments', offset: n })),
    call('issue_history', 'as of a time', ({ id }) => ({ identifier: id(1), at: '2999-01-01' })),
    call('dash_past_issue', '', ({ id, n }) => ({ identifier: id(1), revision: n })),
    call('dash_log', '', () => ({ limit: 100 })),
    call('audit_log', 'of a session that did nothing', async ({ owner }) => ({
      actor: `${(await owner.call('whoami')).keyId}:nobody`,
      limit: 200,
    })),
    call('activity_stats', '', () => ({ since: new Date(Date.now() - 999 * 86_400_000).toISOString() })),
    call('export_heads'),
    call('export_events', '', ({ prefix }) => ({ log: `project-${prefix}`, after: 0 })),
    call('audit_verify', '', () => ({ waitSeconds: 50 })),
  ],
};

export const linkScenes = [chains, epic, hubs, history];
