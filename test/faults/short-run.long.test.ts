import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { execaNode } from 'execa';
import { postgresInstalled } from '../support/postgres-cluster.js';

// The run has a limit of its own, within which it clears everything away.
(postgresInstalled ? test : test.skip)(
  'a short fault run finds no violation',
  async () => {
    const { stdout } = await execaNode(
      fileURLToPath(new URL('run.js', import.meta.url)),
      ['--only', 'queue', '--short'],
      {
        nodeOptions: [],
      },
    );
    expect(stdout).toMatch(/^6 faults/m);
    expect(stdout).toMatch(/^0 violations/m);
  },
  300_000,
);
