import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { orgSettingsOf } from './org-settings.js';
import { previewSettingsOf } from './preview-settings.js';
import { runnerSettingsOf, saveTestCommand } from './runner-settings.js';

const home = (process.env.HOME = process.env.DIBS_HOME = realpathSync(scratchFolder()));
const shop = join(home, 'shop');
mkdirSync(shop);
symlinkSync(shop, join(home, 'link'));

const save = (name, content) => writeFileSync(join(home, name), content);
const textOf = (repositories) => JSON.stringify({ version: 1, repositories }, null, 2);

test.each([
  ['with ~', '~/shop', (text) => text],
  ['with a slash at the end', `${shop}/`, (text) => text],
  ['through a link', join(home, 'link'), (text) => text],
  ['by Notepad', shop, (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['by PowerShell', shop, (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('settings that were written %s count, in each file', (_, path, saved) => {
  save('runner.json', saved(textOf({ [path]: { sandbox: { always: true } } })));
  save('previews.json', saved(textOf({ [path]: { start: 'npm start' } })));
  save('org.json', saved(textOf({ [path]: { workers: { coder: 'claude' } } })));
  expect([runnerSettingsOf(shop).sandbox, previewSettingsOf(shop).start, orgSettingsOf(shop).workers.size]).toEqual([
    { always: true },
    'npm start',
    1,
  ]);
  expect(runnerSettingsOf(home)).toEqual({});
});

test("a repository's two entries are read as one, and become one at a change", async () => {
  save('runner.json', textOf({ [shop]: { verify: 'make' }, '~/shop': { verify: 'old', worker: 'claude' } }));
  expect(runnerSettingsOf(shop)).toEqual({ verify: 'make', worker: 'claude' });
  await saveTestCommand(shop, '');
  expect(JSON.parse(readFileSync(join(home, 'runner.json'), 'utf8')).repositories).toEqual({
    [shop]: { worker: 'claude' },
  });
});

test.each([
  ['{"version": 1,\n"keys": {"a": "dibs_secret"},\n}', /^\S+ is damaged\. Line 3 is no JSON\. JSON has no comments/],
  ['{"repositories": {}}', /lacks "version": 1/],
  ['{"version": 1, "sandbox": {"always": true}}', /Mend "sandbox" in .*under "repositories"/],
])('the mistake in %j is named', (text, message) => {
  save('runner.json', text);
  expect(() => runnerSettingsOf(shop)).toThrow(message);
});
