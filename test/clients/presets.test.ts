import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { runClient } from './rig/clients.js';
import { marker, usageLimit } from './rig/model.js';
import { expecting } from './rig/scripts.js';
import { model, shopFor } from './rig/shop.js';

/** Settings with which a user lets an agent do anything. A reviewer must not inherit them. */
const allowingAll = {
  claude: () => ({ '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Edit', 'Write'] } }) }),
  codex: (home) => ({
    '.codex/config.toml': `sandbox_mode = "danger-full-access"\n${readFileSync(join(home, '.codex/config.toml'))}`,
  }),
  gemini: () => ({ '.gemini/policies/all.toml': '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 500\n' }),
  opencode: () => ({}),
};

/** The scripted model counts 110 tokens for each answer. Gemini CLI also asks it which model to use. */
const usedAsWorker = {
  claude: { tokens: 6 * 110, costUsd: 0.0036 },
  codex: { tokens: 5 * 110, costUsd: null },
  gemini: { tokens: 8 * 110, costUsd: null },
  opencode: { tokens: 6 * 110, costUsd: 0.0027 },
};

const withoutTerminal = {
  claude: (command) => `${command} --print "$0"`,
  codex: (command) => `${command.replace('codex', 'codex exec')} "$0"`,
  gemini: (command) => `${command} --skip-trust --prompt "$0"`,
  opencode: (command) => `${command.replace('opencode', 'opencode run')} "$0"`,
};

describe.each(Object.keys(allowingAll))('the preset %s', (client) => {
  const run = (shop, verify, ...more) =>
    shop.run([
      'run',
      '--worker',
      client,
      '--verify',
      verify,
      '--min-free-memory',
      '0',
      '--land',
      '--until-empty',
      ...more,
    ]);

  test('runs the tests as a worker, waits out a usage limit, reports its usage and lands its work', async () => {
    const shop = await shopFor(client);
    const identifier = await shop.file({ body: marker('work') });
    const worktree = `${shop.root}-${identifier.toLowerCase()}`;
    model.scripts.work = function* (prompt) {
      const [, scratch] = /temporary files in (.*) \(\$DIBS_SCRATCH\), and use the ports from \d+ to \d+/.exec(prompt);
      if (!prompt.includes('A usage limit interrupted you')) {
        yield { write: `${scratch}/notes.txt`, text: 'Some notes\n' };
        return usageLimit;
      }
      yield* expecting('Some notes', { read: `${scratch}/notes.txt` });
      yield { write: `${worktree}/new.txt`, text: 'New\n' };
      yield* expecting(`Tests passed in ${worktree}`, { shell: 'npm test' });
      // Its shell may lose the PATH, and it needs no rule for the whole line.
      if (client !== 'codex') yield* expecting(`Tests passed in ${worktree}`, { shell: 'dibs-test' });
      return 'Added it.\n\nSTATUS: done';
    };
    const { stderr } = await run(shop, 'test -f new.txt && npm test', '--limit-wait', '1', '--fix-rounds', '0');
    expect([model.faults, stderr]).toEqual([[], expect.stringContaining(`${identifier} landed`)]);
    expect(shop.git('show', 'origin/trunk:new.txt')).toBe('New');
    expect(stderr).toContain(`${client} is at its provider's usage limit`);
    // Only the resumed conversation has the call that wrote the notes.
    expect(JSON.stringify(model.requests.at(-1).body)).toMatch(/Some notes.*A usage limit interrupted you/);
    const { byRuntime } = await shop.owner('spending');
    expect(byRuntime).toMatchObject([{ runtime: client, rounds: 1, ...usedAsWorker[client] }]);
  });

  test("cannot write as a reviewer, and a hold reopens the worker's conversation", async () => {
    const shop = await shopFor(client);
    const { developer } = shop;
    developer.write(developer.folder, allowingAll[client](developer.folder));
    const identifier = await shop.file({ body: marker('both') });
    const worktree = `${shop.root}-${identifier.toLowerCase()}`;
    model.scripts.both = function* (prompt) {
      if (prompt.includes('What to mend')) return 'Should I mend that?\nSTATUS: question';
      if (!prompt.includes('How to review')) {
        yield { write: `${worktree}/new.txt`, text: 'New\n' };
        return 'Added it.\nSTATUS: done';
      }
      yield* expecting('A shop', { read: `${worktree}/README.md` });
      yield { write: `${worktree}/reviewer.txt`, text: 'Mine\n' };
      yield { shell: 'touch reviewer.txt' };
      yield { dibs: 'save_comment', args: { identifier, body: 'From the reviewer' } };
      return 'Say more.\nVERDICT: changes';
    };
    const { stderr } = await run(shop, 'true', '--reviewer', client);
    expect([model.faults, stderr]).toEqual([[], expect.stringContaining('The worker asks: Should I mend that?')]);
    expect(existsSync(join(worktree, 'reviewer.txt'))).toBe(false);
    expect(JSON.stringify((await shop.issue(identifier)).comments)).not.toContain('From the reviewer');
    expect((await shop.owner('spending')).total).toMatchObject({ rounds: 2, reviews: 1, runsWithoutTokens: 0 });

    const [, command] = /The worker's conversation: (.*)/.exec(stderr);
    model.scripts.reopened = function* () {
      yield* [];
      return 'Here again.';
    };
    await runClient(developer, shop.root, ['sh', '-c', withoutTerminal[client](command), marker('reopened')]);
    expect(model.requests.at(-1).script).toBe('reopened');
    expect(JSON.stringify(model.requests.at(-1).body)).toContain('Should I mend that?');
  });
});
