import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { execaNode } from 'execa';

const run = fileURLToPath(new URL('../run.js', import.meta.url));

// It finds what a kill leaves running through /proc.
(process.platform === 'linux' ? test : test.skip)(
  'a short landing run finds no violation',
  async () => {
    const { stdout } = await execaNode(run, ['--only', 'landing', '--short'], { nodeOptions: [], timeout: 540_000 });
    expect(stdout).toMatch(/^9 kills/m);
    expect(stdout).toMatch(/^ {2}issues: .*\d+ done/m);
    expect(stdout).toMatch(/^0 violations/m);
  },
  600_000,
);
