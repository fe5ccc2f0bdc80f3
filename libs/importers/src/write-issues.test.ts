import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { each, linksOf, read } from './testing/scratch.js';
import { writeCsv, writeJsonLines, type ListedIssue } from './write-issues.js';

const issue = (number: number, more: Partial<ListedIssue> = {}): ListedIssue => ({
  identifier: `ACME-${number}`,
  title: 'Work',
  status: 'todo',
  priority: 'medium',
  work: true,
  labels: [],
  assignee: null,
  parent: null,
  blockedBy: [],
  touches: [],
  dueAt: null,
  createdAt: '2026-01-02T03:04:05.678Z',
  ...more,
});

async function textOf(chunks: AsyncIterable<string>) {
  let text = '';
  for await (const chunk of chunks) text += chunk;
  return text;
}

test('no cell starts a formula', async () => {
  const texts = ['=1+1', '+1', '-1', '@SUM(A1)', ' =1', '\t1', '\r1', '＝1'];
  const issues = texts.map((text, at) => issue(at, { title: text, body: text, assignee: text }));
  const rows = parse<Record<string, string>>(await textOf(writeCsv(issues)), { columns: true });
  expect(rows.map(({ title, body, assignee }) => [title, body, assignee])).toEqual(
    texts.map((text) => Array(3).fill(`'${text}`)),
  );
});

test('the CSV reads back with its statuses, links and fields, and work in progress as todo', async () => {
  const fields = {
    priority: 'none',
    work: false,
    labels: ['a, b', '-c'],
    touches: ['src/{a,b}.ts'],
    dueAt: '2026-05-01T00:00:00.000Z',
  };
  const statuses = ['todo', 'blocked', 'done', 'canceled', 'doing', 'review'];
  const issues = statuses.map((status, at) => issue(at + 1, { status, labels: ['none'] }));
  const backlog = await read(
    'out.csv',
    await textOf(writeCsv([...issues, issue(7, { ...fields, parent: 'ACME-1', blockedBy: ['ACME-2', 'ACME-3'] })])),
  );
  expect(each(backlog, 'status')).toEqual(['todo', 'blocked', 'done', 'canceled', 'todo', 'todo', 'todo']);
  expect(linksOf(backlog)).toEqual(['ACME-7 parent ACME-1', 'ACME-7 blocked_by ACME-2', 'ACME-7 blocked_by ACME-3']);
  expect(backlog.issues[0]?.labels).toEqual(['none']);
  expect(backlog.issues[6]).toMatchObject({ ...fields, createdAt: '2026-01-02T03:04:05.678Z' });
  expect(backlog.warnings).toEqual([]);
});

test('any title and body read back exactly', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'\'"=-@,;| \t\r\n\0aé😀'), minLength: 1 });
  const property = fc.asyncProperty(
    fc.array(fc.record({ title: text, body: text }, { noNullPrototype: true }), { minLength: 1, maxLength: 4 }),
    async (texts) => {
      const csv = await textOf(writeCsv(texts.map((more, at) => issue(at + 1, more))));
      expect((await read('out.csv', csv)).issues).toMatchObject(texts);
    },
  );
  await fc.assert(property, { seed: 8, numRuns: 200 });
}, 60_000);

test('JSON Lines has one issue a line, unchanged', async () => {
  const issues = [issue(1, { title: '=a\nb\u2028c\u009b' }), issue(2)];
  const lines = (await textOf(writeJsonLines(issues))).trimEnd().split(/[\n\u2028\u009b]/);
  expect(lines.map((line) => JSON.parse(line))).toEqual(issues);
});

test('JSON Lines, and the list as JSON, import as the CSV does', async () => {
  const issues = [
    issue(1, { status: 'blocked', title: ' Spaced ', body: 'Text\n', labels: ['a, b'], repository: 'api' }),
    issue(2, { status: 'review', work: false, parent: 'ACME-1', dueAt: '2026-05-01T00:00:00.000Z' }),
    issue(3, { blockedBy: ['ACME-2'], touches: ['src/{a,b}.ts'], assignee: 'dev', priority: 'none' }),
  ].map((one) => ({ ...one, branch: 'acme/work' }));
  const fromCsv = await read('out', await textOf(writeCsv(issues, true)));
  const expected = { format: 'dibs', issues: fromCsv.issues, links: fromCsv.links, leftOut: ['branch'] };
  expect(await read('out', await textOf(writeJsonLines(issues)))).toMatchObject(expected);
  expect(await read('out', JSON.stringify({ issues, total: 3 }, null, 2))).toMatchObject(expected);
});
