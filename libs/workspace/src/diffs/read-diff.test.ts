import { chmodSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parseArguments } from '#contract/arguments';
import { jsonBytes } from '#contract/bytes';
import { diffLimits } from '#contract/operations/review';
import { findBase } from '../repository/base.js';
import { commit, git, localRepository, write } from '../testing/sandbox.js';
import { readDiff } from './read-diff.js';

const numbered = (count, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('');
const byPath = ({ files }) => Object.fromEntries(files.map((file) => [(file.after ?? file.before).path, file]));
const linesOf = (file) => file.hunks.flatMap(({ lines }) => lines);

async function branchFrom(files) {
  const repository = await localRepository(files);
  const { root } = repository;
  git(root, 'checkout', '-b', 'work');
  const read = async (options?) =>
    readDiff(root, git(root, 'rev-parse', 'work'), await findBase(repository, 'main'), options);
  return { root, read };
}

test('shows what the branch changed since it left the base, whatever is set for diffs', async () => {
  const { root, read } = await branchFrom({
    'a.txt': numbered(20),
    'old.txt': numbered(9, 'moved'),
    gone: 'x\n',
    run: 'y\n',
  });
  const fork = git(root, 'rev-parse', 'HEAD');
  git(root, 'checkout', 'main');
  commit(root, { 'later.txt': 'Not of this branch\n' });
  git(root, 'checkout', 'work');
  git(root, 'mv', 'old.txt', 'new.txt');
  rmSync(join(root, 'gone'));
  chmodSync(join(root, 'run'), 0o755);
  const tip = commit(root, { 'a.txt': numbered(20).replace('line 10', 'ten'), '.gitattributes': '*.txt -diff' });

  const diff = await read();
  expect(diff).toMatchObject({ commit: tip, forkCommit: fork, base: 'main', moreFiles: 0 });
  const files = byPath(diff);
  expect(Object.keys(files)).toEqual(['.gitattributes', 'a.txt', 'gone', 'new.txt', 'run']);
  const lines = [' line 7', ' line 8', ' line 9', '-line 10', '+ten', ' line 11', ' line 12', ' line 13'];
  expect(files['a.txt'].hunks).toEqual([{ oldStart: 7, newStart: 7, lines }]);
  expect(linesOf(files['.gitattributes'])).toEqual(['+*.txt -diff', '\\ No newline at end of file']);
  expect([files.gone.after, linesOf(files.gone)]).toEqual([undefined, ['-x']]);
  expect(files['new.txt']).toMatchObject({ before: { path: 'old.txt' }, hunks: [], omitted: undefined });
  expect(files.run).toMatchObject({ before: { mode: '100644' }, after: { mode: '100755' }, hunks: [] });

  write(root, {
    '.git/info/attributes': '* diff=mine\n',
    '.git/order': 'run\n',
    '.git/config': `[diff]\nrenames = false\nrenameLimit = 1\ncontext = 0\nnoprefix = true\nexternal = false\norderFile = .git/order
[diff "mine"]\ntextconv = rev\nbinary = true\n[color]\nui = always\n[core]\nabbrev = 4\nbigFileThreshold = 1\n`,
  });
  git(root, 'replace', git(root, 'rev-parse', 'work:a.txt'), git(root, 'rev-parse', 'main:a.txt'));
  expect(await read()).toEqual(diff);
});

test('reads files and names as people save them', async () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const { root, read } = await branchFrom({
    'wide.rc': utf16('ä\r\nb\r\n'),
    'old.txt': Buffer.from('caf\xe9\n', 'latin1'),
    'ends.txt': 'a\n',
    link: 'a file\n',
  });
  const odd = '-a "b"\n\tü [*].txt';
  writeFileSync(Buffer.from(`${root}/bad\xff`, 'latin1'), 'x\n');
  rmSync(join(root, 'link'));
  symlinkSync('ends.txt', join(root, 'link'));
  commit(root, {
    'wide.rc': utf16('ä\r\nc\r\n'),
    'big-endian.txt': utf16('ö\n').swap16(),
    'old.txt': Buffer.from('caf\xe8\n', 'latin1'),
    'ends.txt': '\ufeffa\r\n',
    'logo.png': Buffer.from([137, 80, 0, 1]),
    empty: '',
    [odd]: '--- a/x\n@@ -1 +1 @@\n\n',
  });
  git(root, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},lib`);
  git(root, 'commit', '-m', 'Add a submodule');

  const diff = await read();
  const files = byPath(diff);
  expect(
    Object.fromEntries(Object.entries(files).map(([path, file]) => [path, file.omitted ?? linesOf(file)])),
  ).toEqual({
    'wide.rc': [' ä\r', '-b\r', '+c\r'],
    'big-endian.txt': ['+ö'],
    'old.txt': ['-café', '+cafè'],
    'ends.txt': ['-a', '+\ufeffa\r'],
    'logo.png': 'binary',
    empty: [],
    [odd]: ['+--- a/x', '+@@ -1 +1 @@', '+'],
    'bad\\xff': ['+x'],
    link: ['-a file', '+ends.txt', '\\ No newline at end of file'],
    lib: [`+Submodule commit ${'1'.repeat(40)}`],
  });
  expect([files['wide.rc'].after.encoding, files['old.txt'].after.encoding]).toEqual(['UTF-16', 'Latin-1']);
  expect(parseArguments('upload_diff', JSON.parse(JSON.stringify({ identifier: 'A-1', ...diff }))).files).toEqual(
    diff.files,
  );
});

test('keeps within its limits, with the small files whole, and says what it left out', async () => {
  const { root, read } = await branchFrom({ 'a.txt': 'a\n' });
  const many = (count, name, text) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [name + index, text]));
  commit(root, {
    ...many(6, 'generated-', numbered(100, 'ü'.repeat(500))),
    huge: 'x'.repeat(diffLimits.sourceBytes + 1),
    long: '\n'.repeat(diffLimits.changedLinesInFile + 1),
    minified: 'x'.repeat(diffLimits.fileBytes),
    'source.js': 'small\n',
    ...many(diffLimits.files, 'z', 'z\n'),
  });
  const diff = await read();
  const files = byPath(diff);
  expect([diff.files.length, diff.moreFiles]).toEqual([diffLimits.files, 10]);
  expect(jsonBytes(diff.files)).toBeLessThanOrEqual(diffLimits.bytes);
  expect([files.huge, files.long, files.minified].map(({ omitted }) => omitted)).toEqual(Array(3).fill('too-large'));
  expect(diff.files.filter(({ omitted }) => omitted === 'no-room')).toHaveLength(2);
  expect(linesOf(files['source.js'])).toEqual(['+small']);

  expect(byPath(await read({ compareMs: -1 }))['source.js'].omitted).toBe('no-room');
  await expect(read({ signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'CONFLICT' });
});
