import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { each, linksOf, offeredOf, read, refusal } from '../testing/scratch.js';
import { blockersIn } from './github-references.js';

const issue = (number: number, more: object = {}) => ({
  number,
  title: `Issue ${number}`,
  state: 'OPEN',
  blockedBy: { nodes: [], totalCount: 0 },
  url: `https://github.com/o/r/issues/${number}`,
  ...more,
});
const issuesOf = (...issues: object[]) => read('issues.json', JSON.stringify(issues));

test.each([
  ['Blocked by #12', '12'],
  ['**Depends on:** #1, #2 and #3. See #4', '1 2 3'],
  ['blocked-by #1 (the schema), #2', '1 2'],
  ['## Blocked by\n\n- [ ] #5 first\n- #6\n\n## Related\n- #7', '5 6'],
  ['Depends on a/b#8 and https://github.com/c/d/issues/9', 'a/b8 c/d9'],
  ['Not blocked by #1, no longer depends on #2, unblocked by #3', ''],
  ['```\nblocked by #1\n```\n<!--\ndepends on #2\n-->\n`blocked by #3`', ''],
  ['It depends on the colour #123abc. Fixes #4', ''],
])('the body %j names the blockers %j', (body, expected) => {
  expect(
    blockersIn(body)
      .map(({ repository = '', number }) => repository + number)
      .join(' '),
  ).toBe(expected);
});

test('a blocker in another repository is reported, and not taken for the local issue of that number', async () => {
  const backlog = await issuesOf(
    issue(1),
    issue(2, { body: 'Blocked by other/repo#1' }),
    issue(3, { body: 'depends on #1' }),
  );
  expect(linksOf(backlog)).toEqual(['3 blocked_by 1']);
  expect(backlog.warnings).toEqual([expect.stringContaining('other/repo#1')]);
});

test('the highest priority label wins', async () => {
  const labels = [
    ['P0'],
    ['priority: low', 'high-priority'],
    ['priority/critical-urgent'],
    ['low hanging fruit'],
    ['prio:low'],
  ];
  const backlog = await issuesOf(
    ...labels.map((names, at) => issue(at + 1, { labels: names.map((name) => ({ name })) })),
  );
  expect(each(backlog, 'priority')).toEqual(['urgent', 'high', 'urgent', 'medium', 'low']);
});

test('pages of the REST API give the keys that gh gives, without pull requests or repeats', async () => {
  const rest = (number: number, more = {}) =>
    issue(number, { url: `https://api.github.com/repos/o/r/issues/${number}`, body: null, ...more });
  const pages = [
    [rest(1, { state: 'closed', state_reason: 'not_planned', comments: 2 }), rest(2, { pull_request: {} })],
    [rest(1), rest(3)],
  ];
  const backlog = await read('pages', pages.map((page) => JSON.stringify(page)).join(''));
  expect(each(backlog, 'status')).toEqual(['canceled', 'todo']);
  expect(backlog.skipped).toEqual(['pages:1: #2 is a pull request.', 'pages:1: #1 is listed twice.']);
  expect(backlog.warnings).toEqual([expect.stringContaining('comments are not in the file')]);
  expect(each(backlog, 'key')).toEqual(each(await issuesOf(issue(1), issue(3)), 'key'));
});

test('a list with few fields imports, and says what it lacks', async () => {
  const backlog = await issuesOf({ title: 'A', body: '', labels: [] }, { title: 'B', body: '', labels: [] });
  expect(each(backlog, 'title')).toEqual(['A', 'B']);
  expect(backlog.warnings).toEqual([
    expect.stringMatching(/and 1 more: there is no state/),
    expect.stringContaining('no number'),
    expect.stringMatching(/blockers.*parent,blockedBy/),
  ]);
});

test('a download that stopped between two issues is refused', async () => {
  await expect(read('issues.json', `[${JSON.stringify(issue(1))},`, { format: 'github' })).rejects.toMatchObject(
    refusal('INVALID', /ends before/),
  );
});

const node = (number: number, state = 'OPEN', repository = 'o/r') => ({
  number,
  state,
  url: `https://github.com/${repository}/issues/${number}`,
});
const listed = (...nodes: object[]) => ({ nodes, totalCount: nodes.length });

test("GitHub's own links are read from either end", async () => {
  const backlog = await issuesOf(
    issue(1, { subIssues: listed(node(2)), subIssuesSummary: { total: 2, completed: 0 } }),
    issue(2, { blocking: listed(node(4)) }),
    issue(3, { parent: node(1), blockedBy: listed(node(2)) }),
    issue(4, { blockedBy: undefined, issue_dependencies_summary: { blocked_by: 1, total_blocked_by: 1 } }),
  );
  expect(linksOf(backlog)).toEqual(['2 parent 1', '4 blocked_by 2', '3 parent 1', '3 blocked_by 2']);
  expect(backlog.warnings).toEqual([]);
  expect(offeredOf(backlog)).toHaveLength(4);
});

test('links that are only counted give a warning, and open ones park the issue', async () => {
  const backlog = await issuesOf(
    issue(1, { issue_dependencies_summary: { blocked_by: 1, total_blocked_by: 2 } }),
    issue(2, { sub_issues_summary: { total: 3, completed: 1 } }),
    issue(3, { blockedBy: { nodes: [], totalCount: 1 } }),
    issue(4, { issue_dependencies_summary: { blocked_by: 0, total_blocked_by: 2 } }),
    issue(5, { sub_issues_summary: { total: 3, completed: 3 } }),
  );
  expect(offeredOf(backlog)).toEqual(['4', '5']);
  expect(backlog.warnings.filter((line) => line.includes('parent,blockedBy'))).toEqual([
    expect.stringContaining('and 2 more: GitHub counts blockers'),
    expect.stringContaining('and 1 more: GitHub counts sub-issues'),
  ]);
});

test('a blocker outside the file parks the issue, unless it is known to be closed', async () => {
  const backlog = await issuesOf(
    issue(1, { blockedBy: listed(node(1, 'OPEN', 'o/other')) }),
    issue(2, { body: 'Depends on #90' }),
    issue(3, { blockedBy: listed(node(91, 'CLOSED')), body: 'Blocked by #91' }),
    issue(4, { body: 'Depends on #5' }),
    issue(5, { pull_request: {}, state: 'closed' }),
  );
  expect(offeredOf(backlog)).toEqual(['3', '4']);
});

test('labels, milestones, boards, titles and pins set an issue aside, and --map overrules a label', async () => {
  const issues = [
    { labels: ['status: on hold'] },
    { labels: ['blocked-upstream'] },
    { labels: ['wontfix'] },
    { milestone: { title: 'Icebox' } },
    { projectItems: [{ status: { name: 'Blocked' } }] },
    { title: '[Draft] Sync' },
    { isPinned: true },
    { issueType: { name: 'Epic' } },
    { labels: ['blocker', 'unblocked', 'triage'], title: 'Show drafts (in the list)' },
  ].map((more, at) => issue(at + 1, more));
  expect(offeredOf(await issuesOf(...issues))).toEqual(['9']);
  const map = ['status:wontfix=todo', 'status:triage=blocked'];
  expect(offeredOf(await read('issues.json', JSON.stringify(issues), { map }))).toEqual(['3']);
});

test('the documented command asks for every field that a link needs', () => {
  const manual = readFileSync('docs/import.md', 'utf8');
  expect(/--json (\S+)/.exec(manual)?.[1]?.split(',')).toEqual(expect.arrayContaining(['url', 'parent', 'blockedBy']));
});

test('a title that only names a part of the product parks nothing, and a blocker in a title is a link', async () => {
  const titles = [
    'fix(draft): keep the cursor',
    'Archive: export as zip',
    'Blocked users: show the list',
    'Images - deferred loading',
    'Support @deferred in templates',
    'Sync (blocked by #1)',
    'Badge (draft)',
    'Deferred to May: sync',
    'Sync #someday #mobile',
  ];
  const issues = titles.map((title, at) => issue(at + 1, { title }));
  const backlog = await read('issues.json', JSON.stringify(issues), { map: ['status:draft=todo'] });
  expect(offeredOf(backlog)).toEqual(['1', '2', '3', '4', '5', '6', '7']);
  expect(linksOf(backlog)).toEqual(['6 blocked_by 1']);
});
