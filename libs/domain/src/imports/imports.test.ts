import { expect, test } from '@jest/globals';
import { parkedOnImport } from '#contract/imports';
import { TestQueue } from '../testing/test-queue.js';

const row = (key) => ({ key, id: key, title: `Row ${key}`, status: 'todo', priority: 'medium', work: true });

function importer(queue, importId) {
  const job = { importId, format: 'beads' };
  return {
    issues: (...keys) => queue.person.call('import_issues', { ...job, issues: keys.map(row) }),
    links: (...links) =>
      queue.person.call('import_links', { ...job, links: links.map(([from, type, to]) => ({ from, type, to })) }),
    finish: () => queue.person.call('import_finish', { importId }),
  };
}

test('nothing is dispatched before the import finishes, and a later run finishes it', () => {
  const queue = new TestQueue();
  importer(queue, 'interrupted').issues('a', 'b');
  expect([queue.person.offers(), queue.person.why('ACME-1').keptBack[0]]).toEqual([
    [],
    expect.stringMatching(/import that has not finished/),
  ]);
  const again = importer(queue, 'again');
  expect(again.issues('a', 'b', 'c')).toMatchObject({ created: 1, existing: 2 });
  again.links(['a', 'blocked_by', 'b']);
  expect([again.finish().released, queue.person.offers()]).toEqual([3, ['ACME-2', 'ACME-3']]);
});

test('importing again overwrites nothing, but links a new row to an old one', () => {
  const queue = new TestQueue();
  const job = importer(queue, 'same');
  job.issues('a', 'b');
  job.links(['a', 'blocked_by', 'b']);
  job.finish();
  queue.person.save('ACME-1', { title: 'Renamed', clear: ['blockedBy'] });
  job.issues('a', 'b', 'c');
  job.links(['a', 'blocked_by', 'b'], ['a', 'blocked_by', 'c']);
  expect(queue.issue('ACME-1')).toMatchObject({ title: 'Renamed', blockedBy: ['ACME-3'] });
});

test('a second parent, or a link that would close a cycle, is kept as related with a warning', () => {
  const queue = new TestQueue();
  const job = importer(queue, 'one');
  job.issues('child', 'parent', 'other');
  const { warnings } = job.links(
    ['child', 'parent', 'parent'],
    ['child', 'parent', 'other'],
    ['parent', 'blocked_by', 'child'],
  );
  expect(warnings).toEqual([expect.stringMatching(/second parent.*related/), expect.stringMatching(/cycle.*related/)]);
  const { relations } = queue.person.call('get_issue', { identifier: 'ACME-1' });
  expect(relations.map(({ type, identifier }) => `${type} ${identifier}`)).toEqual([
    'parent ACME-2',
    'related ACME-2',
    'related ACME-3',
  ]);
});

const keptBack = (key) => ({ ...row(key), status: 'blocked', note: `${parkedOnImport} its blocker is missing.` });

function withParkedImport(...issues) {
  const queue = new TestQueue();
  queue.person.call('import_issues', { importId: 'first', format: 'beads', issues });
  return [queue, importer(queue, 'first')];
}

test('an issue that its source no longer keeps back is freed, and not before its new blocker is linked', () => {
  const [queue, first] = withParkedImport(keptBack('epic'), row('child'));
  first.links(['child', 'parent', 'epic']);
  first.finish();
  const again = importer(queue, 'again');
  expect(again.issues('epic', 'child', 'blocker').warnings).toEqual([expect.stringContaining('ACME-1 is no longer')]);
  expect(queue.person.offers()).toEqual([]);
  again.links(['epic', 'blocked_by', 'blocker']);
  again.finish();
  expect([queue.issue('ACME-1').status, queue.person.offers()]).toEqual(['todo', ['ACME-3']]);
});

test('importing again leaves parked what a person parked, what came parked, and what is kept back once more', () => {
  const [queue, first] = withParkedImport(keptBack('a'), { ...row('b'), status: 'blocked' }, keptBack('c'));
  first.finish();
  queue.person.save('ACME-1', { status: 'blocked', note: 'Not before the audit.' });
  importer(queue, 'interrupted').issues('a', 'b', 'c');
  queue.person.call('import_issues', {
    importId: 'last',
    format: 'beads',
    issues: [row('a'), row('b'), keptBack('c')],
  });
  importer(queue, 'last').finish();
  expect([1, 2, 3].map((number) => queue.issue(`ACME-${number}`).status)).toEqual(['blocked', 'blocked', 'blocked']);
});
