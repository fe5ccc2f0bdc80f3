import { expect, test } from '@jest/globals';
import { scratchFolder, write } from '../testing/sandbox.js';
import { guessTestCommand } from './test-command.js';

const scripts = (test: string) => JSON.stringify({ scripts: { test } });

test.each([
  [{ 'package.json': scripts('jest; rm -rf x') }, 'npm test'],
  [{ 'package.json': scripts('jest'), 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ 'package.json': scripts('echo "Error: no test specified" && exit 1'), 'go.mod': '' }, 'go test ./...'],
  [{ 'package.json/x': '', Makefile: 'all:\r\ntest: all\r\n' }, 'make test'],
  [{ 'package.json': '{ broken', Makefile: 'latest:\n' }, undefined],
])('%j suggests %s', (files, command) => {
  const root = scratchFolder();
  write(root, files);
  expect(guessTestCommand(root)).toBe(command);
});
