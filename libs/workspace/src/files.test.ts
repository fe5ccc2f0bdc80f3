import { chmodSync, lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../../../test/support/scratch.js';
import { replaceFile } from './files.js';

test('a replaced file keeps its mode unless given one, and no draft stays', () => {
  const folder = scratchFolder();
  const file = join(folder, 'file');
  writeFileSync(file, 'old');
  chmodSync(file, 0o775);
  replaceFile(file, 'new');
  expect([readFileSync(file, 'utf8'), lstatSync(file).mode & 0o777]).toEqual(['new', 0o775]);
  replaceFile(file, 'private', 0o600);
  expect(lstatSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(folder)).toEqual(['file']);
});

test('a symbolic link is replaced, and its target left alone', () => {
  const folder = scratchFolder();
  const [link, target] = ['link', 'target'].map((name) => join(folder, name));
  writeFileSync(target, 'theirs');
  symlinkSync(target, link);
  replaceFile(link, 'ours');
  expect([readFileSync(link, 'utf8'), readFileSync(target, 'utf8')]).toEqual(['ours', 'theirs']);
});
