import { expect, jest, test } from '@jest/globals';
import { parseArguments, parseRowByRow } from './arguments.js';
import { isCrowded } from './crowded-json.js';
import { wholeInputSchemaOf } from './input-schema.js';
import { limits } from './limits.js';
import { toolList } from './mcp/surface.js';
import { operations } from './operations.js';

function refusalOf(operation, args) {
  try {
    parseArguments(operation, args);
  } catch (error) {
    return error.toBody().error;
  }
}

test('numbers, booleans and lists that arrive as strings are understood', () => {
  expect(parseArguments('next_batch', { n: '3', claim: 'false', labels: '["api"]', kind: 'Review' })).toEqual({
    n: 3,
    claim: false,
    labels: ['api'],
    kind: 'review',
    allLanes: false,
  });
  expect(parseArguments('save_issue', { labels: 'api, ui', touches: 'src/{a,b}.ts' })).toEqual({
    labels: ['api', 'ui'],
    touches: ['src/{a,b}.ts'],
  });
  expect(
    parseArguments('report_worktrees', { worktrees: '[{"identifier":"A-1","dirty":"true"}]' }).worktrees[0].dirty,
  ).toBe(true);
});

test('a list is read only as far as its limit, which the tool list does not spell out', () => {
  const labels = [...Array(100).fill(''), ...Array(100).fill('api')];
  expect(parseArguments('save_issue', { labels }).labels).toHaveLength(100);
  labels.push('one more');
  Object.defineProperty(labels, labels.length, { get: () => expect('the rest').toBe('not read') });
  expect(refusalOf('save_issue', { labels })).toMatchObject({ code: 'TOO_LARGE', argument: 'labels' });
  expect(JSON.stringify(toolList)).not.toContain('maxItems');
});

test('only different names of fields count against a request', () => {
  const fields = (count) => Array.from({ length: count }, (_, n) => [`name${n}`, 'a: "b":']);
  const apart = fields(1001).map((field) => Object.fromEntries([field]));
  const bodies = [Object.fromEntries(fields(1000)), Object.fromEntries(fields(1001)), apart, apart.map(() => apart[0])];
  expect(bodies.map((body) => isCrowded(JSON.stringify(body)))).toEqual([false, true, true, false]);
});

test('all operations together use under half of the names of fields that a request may have', () => {
  const namesIn = ({ properties = {}, items }) => [
    ...Object.entries(properties).flatMap(([name, schema]) => [name, ...namesIn(schema)]),
    ...(items ? namesIn(items) : []),
  ];
  const names = new Set(Object.keys(operations).flatMap((name) => namesIn(wholeInputSchemaOf(name))));
  expect(names).toContain('changedFiles');
  expect(names.size).toBeLessThan(limits.requestFieldNames / 2);
});

test.each([
  [
    'import_issues',
    'issues',
    { key: 'a', id: 'a', title: 'Work', status: 'Todo', priority: 'low', work: 'true' },
    { importId: 'a', format: 'b' },
  ],
  ['report_worktrees', 'worktrees', { identifier: 'A-1', dirty: 'true', changedFiles: ['a.ts'] }, { checkout: 'a' }],
])('the rows of %s, checked one by one, give what they give at once', (name, argument, row, rest) => {
  const outcomeOf = (parse) => {
    try {
      return parse();
    } catch (error) {
      return { ...error, message: error.message };
    }
  };
  const badRows = Object.keys(row).map((field) => [row, { ...row, [field]: [{}] }]);
  const lists = [
    [row, null, row],
    ...badRows,
    [row, { ...row, comments: [{ body: 1 }] }],
    [row, 1],
    Array(1001).fill(row),
    [],
    7,
  ];
  for (const sent of [...lists.map((rows) => ({ ...rest, [argument]: rows })), { [argument]: [row] }, rest, [], 'a']) {
    const steps = parseRowByRow(name, sent);
    const take = (step = steps.next()) => {
      while (!step.done) step = steps.next();
      return step.value;
    };
    expect(outcomeOf(take)).toEqual(outcomeOf(() => parseArguments(name, sent)));
  }
  expect([...parseRowByRow(name, { ...rest, [argument]: [row, row, row] })]).toHaveLength(3);
});

test('brackets count against a request only outside its texts', () => {
  const brackets = '[{'.repeat(50_000);
  expect([brackets, `[${brackets}`, `["\\"${brackets}"]`, `["\\\\",${brackets}`].map(isCrowded)).toEqual([
    false,
    true,
    false,
    true,
  ]);
});

test.each([
  ['claim_token', 'claimToken'],
  ['id', 'identifier'],
  ['titel', 'title'],
  ['description', 'body'],
  ['depends_on', 'blockedBy'],
  ['files', 'touches'],
  ['__proto__', expect.any(String)],
])('the unknown argument %s is refused by name, with the nearest', (argument, nearest) => {
  expect(refusalOf('save_issue', JSON.parse(`{"${argument}": "x"}`))).toMatchObject({
    code: 'INVALID',
    argument,
    nearest,
  });
});

test.each([1, '0', 'P1'])('the priority %j is refused with the list of names', (priority) => {
  expect(refusalOf('save_issue', { priority }).message).toContain('urgent, high, medium, low, none');
});

test.each([
  ['title', '🙂'.repeat(500), 'x', '500 characters'],
  ['body', 'é'.repeat(128 * 1024), 'x', '256 KiB'],
  ['note', 'x'.repeat(64 * 1024), 'x', '64 KiB'],
  ['labels', Array(100).fill('x'), ['x'], '100 items'],
  ['touches', Array(500).fill('x'), ['x'], '500 items'],
])('%s is taken up to its limit, and refused past it', (name, full, more, limit) => {
  expect(refusalOf('save_issue', { [name]: full })).toBeUndefined();
  expect(refusalOf('save_issue', { [name]: full.concat(more) })).toMatchObject({
    code: 'TOO_LARGE',
    message: expect.stringContaining(limit),
  });
});

test.each([
  [[]],
  ['text'],
  [{ dueAt: '03/04/2027' }],
  [{ dueAt: '2027-02-30' }],
  [{ labels: '["open' }],
  [{ work: 'maybe' }],
  [{ title: ' ' }],
])('%j is invalid', (args) => {
  expect(refusalOf('save_issue', args).code).toBe('INVALID');
});

test('every tool has a flat schema, and the list stays under 14 KB', () => {
  const json = JSON.stringify(toolList);
  expect(json).not.toMatch(/"(\$ref|\$defs|anyOf|oneOf|allOf)"|"type":\[/);
  expect(Buffer.byteLength(json)).toBeLessThan(14_000);
});

test('a list is checked only as far as its first fault', () => {
  const trim = jest.spyOn(String.prototype, 'trim');
  const args = { identifier: 'ACME-1', question: 'Which?', options: Array(5000).fill(' ') };
  expect(() => parseArguments('ask_person', args)).toThrow('"options.0" is blank');
  const looks = trim.mock.calls.length;
  trim.mockRestore();
  expect(looks).toBeLessThan(100);
});
