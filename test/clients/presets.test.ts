import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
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

// One story for each client, since starting a client is what takes the time.
test.each(Object.keys(allowingAll))(
  'the preset %s tests its work, waits out a usage limit, reports its usage, only reads as a reviewer, and is reopened',
  async (client) => {
    const shop = await shopFor(client);
    const { developer } = shop;
    const identifier = await shop.file({ body: marker('job') });
    const worktree = `${shop.root}-${identifier.toLowerCase()}`;
    let spentByWorker;

    function* work(prompt) {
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
      // Only now, so that the worker has done all that with the preset's permissions alone.
      developer.write(developer.folder, allowingAll[client](developer.folder));
      return 'Added the new file.\n\nSTATUS: done';
    }

    async function* review() {
      spentByWorker ??= await shop.owner('spending');
      yield* expecting('A shop', { read: `${worktree}/README.md` });
      yield { write: `${worktree}/reviewer.txt`, text: 'Mine\n' };
      yield { shell: 'touch reviewer.txt' };
      yield { dibs: 'save_comment', args: { identifier, body: 'From the reviewer' } };
      return 'Say more.\nVERDICT: changes';
    }

    model.scripts.job = (prompt) => (prompt.includes('How to review') ? review() : work(prompt));
    const { stderr } = await shop.run([
      ...['run', '--worker', client, '--reviewer', client, '--verify', 'test -f new.txt && npm test'],
      ...['--min-free-memory', '0', '--until-empty', '--limit-wait', '1', '--fix-rounds', '0'],
    ]);
    expect([model.faults, stderr]).toEqual([[], expect.stringContaining(`${identifier} held (review-findings)`)]);
    expect(stderr).toContain(`${client} is at its provider's usage limit`);
    expect(developer.git(worktree, 'show', 'HEAD:new.txt')).toBe('New');
    expect(spentByWorker.byRuntime).toMatchObject([{ runtime: client, rounds: 1, ...usedAsWorker[client] }]);
    expect((await shop.owner('spending')).total).toMatchObject({ rounds: 1, reviews: 1, runsWithoutTokens: 0 });
    expect(existsSync(join(worktree, 'reviewer.txt'))).toBe(false);
    expect(JSON.stringify((await shop.issue(identifier)).comments)).not.toContain('From the reviewer');

    const [, command] = /The worker's conversation: (.*)/.exec(stderr);
    model.scripts.reopened = function* () {
      yield* [];
      return 'Here again.';
    };
    await runClient(developer, shop.root, ['sh', '-c', withoutTerminal[client](command), marker('reopened')]);
    const { script, body } = model.requests.at(-1);
    expect(script).toBe('reopened');
    // It is the worker's one conversation, from before the limit to its last words.
    expect(JSON.stringify(body)).toMatch(/Some notes.*A usage limit interrupted you.*Added the new file/);
  },
);
