import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from '@jest/globals';

/** It runs some sixty commands, one after another. */
const tourTimeoutMs = 600_000;

let differences;
beforeAll(async () => {
  const script = fileURLToPath(new URL('interfaces.js', import.meta.url));
  differences = JSON.parse((await promisify(execFile)(process.execPath, [script], { maxBuffer: Infinity })).stdout);
}, tourTimeoutMs);

test('every recorded tool, argument, result type, route, flag, output and exit code still holds', () => {
  expect(differences.broken).toEqual([]);
});

test('what is new has been recorded, with `npm run record`', () => {
  expect(differences.unrecorded).toEqual([]);
});
