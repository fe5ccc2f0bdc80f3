import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readBacklog } from '#importers/read-backlog';
import { folderWith, linksOf, read } from '#importers/testing/scratch';
import { asStoredEarlier } from './earlier-keys.js';

const rows = ['Cesta,SH-1,', 'Recibo,SH-2,SH-1', 'Cesta,SH-3,', 'Frete,SH-4,SH-3'];
const exportOf = (header, lines) => read('Jira.csv', [header, ...lines].join('\n'), { map: ['source=loja'] });
const projectWith = (storedFormat, stored) => async (format, keys) =>
  keys.filter((key) => format === storedFormat && stored.includes(key)).length;

test.each([
  ['its titles', 'Resumo,Other,More'],
  ['a mapped id', 'Resumo,ID,More'],
])('a Jira export that was stored as a plain sheet, by %s, keeps its keys', async (_, plainHeader) => {
  const stored = (await exportOf(plainHeader, rows.slice(0, 3))).issues.map(({ key }) => key);
  const today = await exportOf('Resumo,Chave da item,Chave pai', rows);
  const backlog = await asStoredEarlier(today, projectWith('csv', stored));
  expect([today.format, backlog.format]).toEqual(['jira', 'csv']);
  expect(backlog.issues.map(({ key }) => key)).toEqual([...stored, today.issues[3].key]);
  expect(linksOf(backlog)).toEqual(['SH-2 parent SH-1', 'SH-4 parent SH-3']);
  expect(await asStoredEarlier(today, projectWith('csv', []))).toBe(today);
});

test('a row whose date was not understood before is still known by its file', async () => {
  const path = join(folderWith({}), 'Jira.csv');
  const withDate = (date) => {
    writeFileSync(path, `Summary,Issue key,Created\nA,SH-1,${date}\nB,SH-2,05/Mar/26 2:47 PM`);
    return readBacklog(path);
  };
  const stored = (await withDate('unreadable')).issues.map(({ key }) => key);
  const today = await withDate('05/авг/26 14:47');
  expect(today.issues[0].key).not.toBe(stored[0]);
  expect((await asStoredEarlier(today, projectWith('jira', stored))).issues.map(({ key }) => key)).toEqual(stored);
});
