import { expect, test } from '@jest/globals';
import { orgChart } from '../model/org-chart.js';
import { reroutedBetween } from './rerouting.js';
import { routeOf } from './routing.js';

const role = (name, fields) => ({ name, labels: [], paths: [], reportsTo: null, ...fields });
const api = role('api', { labels: ['x'], paths: ['src/api/', 'db/*.sql'] });
const web = role('web', { labels: ['x', 'y'], paths: ['src/{web,app}', 'lib/**'] });
const charts = [
  [],
  [api],
  [api, web],
  [web, api],
  [api, { ...web, reportsTo: 'api' }],
  [api, web, role('docs', { paths: ['**/*.md'] })],
  [{ ...api, paths: ['src', 'été/a.ts'] }, web],
];
const touched = ['src/api', 'src/api/a.ts', 'src/app/**', 'src/b.md', 'db/1.sql', 'lib', 'lib/a', 'été/a.ts', 'a.md'];
const issues = [
  ...['x', 'y', 'z'].map((label) => ({ labels: [label], touches: [] })),
  ...touched.map((path) => ({ labels: [], touches: [path] })),
];

function roleOf(chart, issue) {
  const project = { features: {} };
  orgChart.set(project, chart);
  return routeOf(project, issue)?.role.name;
}

test('no issue that gets another role is passed over, from any chart to any other', () => {
  for (const before of charts) {
    for (const after of charts) {
      const moved = issues.filter((issue) => roleOf(before, issue) !== roleOf(after, issue));
      expect(moved.filter(reroutedBetween(before, after) ?? (() => false))).toEqual(moved);
    }
  }
});

test('the issues outside a new path are passed over', () => {
  const mayMove = reroutedBetween([web], [web, role('db', { paths: ['db/*.sql'] })]);
  expect(issues.filter(mayMove)).toEqual([{ labels: [], touches: ['db/1.sql'] }]);
});
