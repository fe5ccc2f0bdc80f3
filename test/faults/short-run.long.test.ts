import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { execaNode } from 'execa';
import { postgresInstalled } from '../support/postgres-cluster.js';

// A run has a limit of its own, within which it clears everything away.
const limitMs = 300_000;

async function shortRun(store) {
  const script = fileURLToPath(new URL('run.js', import.meta.url));
  const { stdout } = await execaNode(script, ['--only', 'queue', '--short', '--store', store], { nodeOptions: [] });
  expect(stdout).toMatch(/^0 violations/m);
  for (const seen of ['lapses', 'landed', 'questions answered', 'notifications'])
    expect(stdout).toMatch(new RegExp(` [1-9]\\d* ${seen}`));
  return stdout;
}

(postgresInstalled ? test.concurrent : test.skip)(
  'a short fault run on PostgreSQL finds no violation',
  async () => {
    const report = await shortRun('postgres');
    expect(report).toMatch(/^7 faults/m);
    expect(report).toMatch(/ [1-9]\d* events lost by the database/);
  },
  limitMs,
);

test.concurrent(
  'a short fault run on the embedded store finds no violation',
  async () => expect(await shortRun('embedded')).toMatch(/^3 faults/m),
  limitMs,
);
