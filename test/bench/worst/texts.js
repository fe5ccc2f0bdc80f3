import { fill } from '../backlog.js';
import { byAgent, call, during, longestBody, longestNote, many, prose, row, times, word } from './cases.js';

/** Each of its 60 words is in 100 titles, which is the most that still count as rare. */
const titleOf = (n, count) =>
  times(60, (k) => word(k * 200 + ((n + k * Math.floor(n / 100)) % (count / 100)))).join(' ');
const reasons = { noDependency: 'It stands alone' };
const gated = { ...byAgent, refused: 'DUPLICATE_CHECK_REQUIRED' };

const titles = {
  name: 'Many similar titles',
  setUp: (s) => fill(s, s.n, (n) => ({ title: titleOf(n, s.n) })),
  cases: [
    call('save_issue', '', ({ n }) => ({ title: titleOf(1, n), ...reasons }), gated),
    call(
      'save_plan',
      '',
      ({ n }) => ({ issues: times(100, (k) => ({ ref: `r${k}`, title: titleOf(k, n) })), ...reasons }),
      gated,
    ),
    call(
      'save_issue',
      'that mentions all',
      ({ id, n }) => ({ title: 'New', body: times(n, id).join(' '), ...reasons }),
      gated,
    ),
    call('import_issues', 'whose titles are one word', ({ upTo }) => ({
      importId: 'words',
      format: 'words',
      issues: times(upTo(1000), (k) => row(k, { title: `${k}${'x'.repeat(490)}` })),
    })),
    call('import_finish', '', () => ({ importId: 'words' })),
  ],
};

const labels = times(20, (k) => `label${k}`);
const prefixes = ['w', ...times(35, (k) => `w${k.toString(36)}`), ...times(190, (k) => word(k).slice(0, -1))].join(' ');

const search = {
  name: 'Many words and labels',
  setUp: (s) => fill(s, s.n / 2, (n) => ({ body: prose(1000), labels: [...labels, `own${n}`] })),
  cases: [
    call('list_issues', 'by 200 starts of words', () => ({ query: prefixes, limit: 200 })),
    call('list_issues', 'ready, by those', () => ({ query: prefixes, ready: true, limit: 200 })),
    call('list_issues', 'by 100 labels', () => ({ labels: times(5, () => labels).flat(), limit: 200 })),
    call('dash_board', 'filtered', () => ({ query: prefixes, label: 'l', limit: 500 })),
    call('dash_queue', 'filtered', () => ({ query: prefixes, label: 'l', limit: 500 })),
    call('dash_filters'),
    call('rebuild_views', '', () => ({ waitSeconds: 50 })),
  ],
};

/** Starts of secrets that never end, which make a careless pattern try again from each. */
const baits = [
  '-----BEGIN PRIVATE KEY-----',
  'https://a:',
  'postgres://a:b',
  'ghs_1_',
  'xoxb-1-',
  'sk-',
  'a',
  'A1+/',
  '_authToken=',
  'aws_secret_access_key ',
  'mongodb://',
  'a.',
];
const bait = (bytes) =>
  baits
    .map((start) => start.repeat(bytes / baits.length / start.length))
    .join(' ')
    .slice(0, bytes);

const longTexts = {
  name: 'The longest texts',
  async setUp({ owner, upTo, id }) {
    await owner.call('save_issue', { title: 'Work', body: longestBody });
    await many(upTo(100), () => owner.call('save_comment', { identifier: id(1), body: longestNote }));
    await many(upTo(60), () =>
      owner.call('save_issue', { title: 'Part', parent: id(1), status: 'done', note: longestNote }),
    );
  },
  cases: [
    call('save_issue', 'of distinct words', ({ upTo }) => ({ title: 'Work', body: prose(upTo(256 * 1024), 99_999) })),
    call('save_issue', 'of near secrets', ({ upTo }) => ({ title: 'Work', body: bait(upTo(256 * 1024)) })),
    call('get_issue', '', ({ id }) => ({ identifier: id(1) })),
    call('dash_issue', '', ({ id }) => ({ identifier: id(1) })),
    call('claim_issue', '', ({ id }) => ({ identifier: id(1) }), byAgent),
    call('checkpoint', '', ({ id }) => ({ identifier: id(1), note: longestNote }), byAgent),
    call('ask_person', '', ({ id }) => ({ identifier: id(1), question: longestNote }), byAgent),
    call('answer_question', '', ({ id }) => ({ identifier: id(1), answer: longestNote })),
    call('issue_history', '', ({ id }) => ({ identifier: id(1) })),
    call('audit_log', '', () => ({ limit: 200 })),
    call('export_events', '', ({ prefix }) => ({ log: `project-${prefix}`, after: 0 })),
    during('get_issue', '100 times in a JSON-RPC batch', ({ agent, id }) => {
      const params = { name: 'get_issue', arguments: { identifier: id(1) } };
      const batch = JSON.stringify(times(100, (k) => ({ jsonrpc: '2.0', id: k, method: 'tools/call', params })));
      return async () => {
        const answers = JSON.parse(await agent.post('/mcp', batch));
        if (answers.some(({ result }) => !result.structuredContent.issue)) throw new Error('The batch was refused');
      };
    }),
  ],
};

const invalid = { refused: 'INVALID' };

const bodies = {
  name: 'Odd requests',
  cases: [
    call(
      'save_issue',
      'nested deeply',
      ({ upTo }) => `{"title":${'['.repeat(upTo(500_000))}${']'.repeat(upTo(500_000))}}`,
      invalid,
    ),
    call(
      'save_issue',
      'with unknown arguments',
      ({ upTo }) => Object.fromEntries(times(upTo(80_000), (k) => [word(k), 1])),
      invalid,
    ),
    call(
      'save_issue',
      'with labels that are numbers',
      ({ upTo }) => ({ labels: times(upTo(500_000), () => 1) }),
      invalid,
    ),
    call('save_issue', 'with too many labels', ({ upTo }) => ({ labels: 'a,'.repeat(upTo(500_000)) }), {
      refused: 'TOO_LARGE',
    }),
    call(
      'import_issues',
      'of empty rows',
      ({ upTo }) => ({ importId: 'a', format: 'a', issues: times(upTo(330_000), () => ({})) }),
      invalid,
    ),
    call(
      'ask_person',
      'with blank options',
      ({ id, upTo }) => ({ identifier: id(1), question: '?', options: times(upTo(250_000), () => ' ') }),
      invalid,
    ),
  ],
};

export const textScenes = [titles, search, longTexts, bodies];
