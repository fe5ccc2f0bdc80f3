import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import iconv from 'iconv-lite';
import { limits } from '#contract/limits';
import { findBacklogs, readBacklog } from './read-backlog.js';
import { backlogMdTask, samples } from './testing/samples.js';
import { each, folderWith, read, refusal } from './testing/scratch.js';

const savings: Record<string, (text: string) => string | Buffer> = {
  'a byte-order mark': (text) => `\uFEFF${text}`,
  'UTF-16': (text) => iconv.encode(text, 'utf-16le', { addBOM: true }),
  'UTF-16 without a mark': (text) => iconv.encode(text, 'utf-16be'),
  'Windows-1252': (text) => iconv.encode(text, 'windows-1252'),
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'empty lines around it': (text) => `\n\n${text}\n\n`,
};

describe.each(Object.entries({ ...samples, 'backlog-md': backlogMdTask }))('%s', (format, text) => {
  const options = { map: ['source=sample'] };

  test.each(Object.entries(savings))(
    'is recognised without a file name, and reads the same with %s',
    async (_, save) => {
      const { issues, links } = await read('download', text, options);
      expect(issues[0]?.title).toBe('Café menu – “new”');
      expect(await read('download', save(text), options)).toMatchObject({ format, issues, links, skipped: [] });
    },
  );
});

test('a guessed encoding is reported, and can be named', async () => {
  const bytes = iconv.encode('title\nЗадача', 'windows-1251');
  expect((await read('a.csv', bytes)).warnings).toEqual([expect.stringContaining('--map encoding=')]);
  expect(each(await read('a.csv', bytes, { map: ['encoding=windows-1251'] }), 'title')).toEqual(['Задача']);
});

test('one stray byte in UTF-8 is reported, and spoils no other letter', async () => {
  const backlog = await read(
    'a.csv',
    Buffer.concat([Buffer.from('title\nGröße\n'), Buffer.from('Don\x92t', 'latin1')]),
  );
  expect(each(backlog, 'title')).toEqual(['Größe', 'Don\uFFFDt']);
  expect(backlog.warnings).toEqual([expect.stringContaining('not valid UTF-8')]);
});

test.each(['utf-16le', 'utf-16be'])('Japanese in %s needs no byte-order mark', async (encoding) => {
  const bytes = iconv.encode('{"id":"bd-1","title":"ログイン画面の修正"}', encoding);
  expect(each(await read('issues.jsonl', bytes), 'title')).toEqual(['ログイン画面の修正']);
});

test.each(['', ',,'])('objects in a JSON list may have "%s" between them', async (between) => {
  const text = `[{"number": 1, "title": "A"}${between}\n{"number": 2, "title": "B"}]`;
  expect(each(await read('issues.json', text), 'title')).toEqual(['A', 'B']);
});

describe('keys', () => {
  test.each(Object.entries(samples))('of %s hold when a status changes', async (_, text) => {
    const folder = folderWith({ backlog: text });
    const before = await readBacklog(join(folder, 'backlog'));
    folderWith({ backlog: text.replace(/closed|done/i, 'open').replace('[x]', '[ ]') }, folder);
    const after = await readBacklog(join(folder, 'backlog'));
    expect([before, after].map((backlog) => backlog.issues[1]?.status)).toEqual(['done', 'todo']);
    expect(each(after, 'key')).toEqual(each(before, 'key'));
  });

  test.each(Object.entries(samples))('of %s differ between two sources with the same ids', async (_, text) => {
    const other = text.replaceAll('o/r/', 'o/other/').replace('2026-02-01', '2026-02-02').replace('9:05', '9:06');
    const keys = [...each(await read('backlog', text), 'key'), ...each(await read('backlog', other), 'key')];
    expect(new Set(keys).size).toBe(4);
  });

  test('of a sheet hold when it is retitled and sorted, in another clone', async () => {
    const [original, clone] = [folderWith({ 'plan/a.csv': 'id,title\n1,A\n2,B' }), folderWith({})];
    const env = { PATH: process.env.PATH, HOME: clone, GIT_CONFIG_NOSYSTEM: '1' };
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd: original,
        env,
        stdio: 'pipe',
      });
    git('init');
    git('commit', '--allow-empty', '-m', 'Start');
    git('clone', '.', clone);
    folderWith({ 'plan/a.csv': 'id,title\n2,Bee\n1,Ay' }, clone);
    const [before, after] = await Promise.all(
      [original, clone].map((folder) => readBacklog(join(folder, 'plan/a.csv'))),
    );
    expect(each(after!, 'key').reverse()).toEqual(each(before!, 'key'));
  }, 30_000);
});

describe('a folder', () => {
  const files = { '.beads/issues.jsonl': samples.beads, 'TODO.md': samples.markdown };

  test('stands for its tracker, and mentions the checklist beside it', async () => {
    expect(await readBacklog(folderWith(files))).toMatchObject({
      format: 'beads',
      warnings: [expect.stringContaining('TODO.md was not read')],
    });
  });

  test('with several trackers needs --format', async () => {
    const folder = folderWith({
      ...files,
      'backlog/tasks/a.md': backlogMdTask,
      '.taskmaster/tasks/tasks.json': samples.taskmaster,
    });
    expect((await findBacklogs(folder)).map(({ format }) => format)).toEqual([
      'beads',
      'backlog-md',
      'taskmaster',
      'markdown',
    ]);
    await expect(readBacklog(folder)).rejects.toMatchObject(refusal('INVALID', /--format taskmaster/));
    expect((await readBacklog(folder, { format: 'Task-Master' })).format).toBe('taskmaster');
  });

  test('with only notes and an empty tracker holds no backlog', async () => {
    const folder = folderWith({ '.beads/issues.jsonl': '', 'tasks/notes.md': 'Notes', 'TODO.md': '- plain bullets' });
    await expect(readBacklog(folder)).rejects.toMatchObject(refusal('NOT_FOUND', /no known backlog/));
  });
});

test.each([
  ['empty', ''],
  ['package.json', '{\n"name": "x", "title": "y"\n}'],
  ['posts.json', '[{"id": 1, "title": "A post"}]'],
  ['README.md', '# Title\n\n- a bullet'],
  ['notes.txt', 'Some words.\nSummary\nMore words.'],
  ['book.xlsx', 'PK\x03\x04rest'],
  ['program', Buffer.alloc(5000)],
])('%s is refused as no backlog', async (name, content) => {
  await expect(read(name, content)).rejects.toMatchObject(refusal('INVALID', new RegExp(`^${name}`)));
});

test('a missing file, an unknown format and a file past the limit are refused', async () => {
  const path = join(folderWith({ big: '' }), 'big');
  truncateSync(path, limits.importBytes + 1);
  await expect(readBacklog(path)).rejects.toMatchObject(refusal('TOO_LARGE', /512 MiB/));
  await expect(readBacklog(`${path}ger`)).rejects.toMatchObject(refusal('NOT_FOUND', /does not exist/));
  await expect(readBacklog(path, { format: 'trello' })).rejects.toMatchObject(refusal('INVALID', /beads, backlog-md/));
});
