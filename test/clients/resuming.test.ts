import { expect, test } from '@jest/globals';
import { eventually } from '../e2e/cli/testing/developer.js';
import { marker } from './rig/model.js';
import { dibs, expecting } from './rig/scripts.js';
import { model, shopFor } from './rig/shop.js';
import { claudeInTerminal } from './rig/terminal.js';

function* claim() {
  yield* dibs('next_issue');
  return 'I hold it now.';
}

/** The Dash's command opens a terminal. These are the same without one. */
const withoutTerminal = {
  claude: (words, prompt) => [...words, '--print', prompt],
  codex: ([program, ...words], prompt) => [program, 'exec', ...words, prompt],
  gemini: (words, prompt) => [...words, '--prompt', prompt],
};

test.each(Object.keys(withoutTerminal))(
  "the Dash's command reopens %s's conversation, with its claim",
  async (client) => {
    const shop = await shopFor(client);
    const identifier = await shop.file();
    await shop.ask(claim);
    const before = await shop.session();
    const script = function* () {
      yield* dibs('checkpoint', { identifier, note: 'Back again' });
      return 'Resumed.';
    };
    await shop.ask(script, { command: (prompt) => withoutTerminal[client](before.reopen.split(' '), prompt) });
    expect(JSON.stringify(model.requests.at(-1).body)).toContain('I hold it now.');
    expect((await shop.issue(identifier)).checkpoint.note).toBe('Back again');
    expect(await shop.session()).toMatchObject({ runtime: before.runtime, reopen: before.reopen });
  },
);

test("after /clear, Claude Code is told what it holds, and the Dash has the new conversation's id", async () => {
  const shop = await shopFor('claude');
  const identifier = await shop.file();
  model.scripts.claim = claim;
  model.scripts.after = function* () {
    yield* dibs('checkpoint', { identifier, note: 'After clearing' });
    return 'Saved it.';
  };
  const { shows, enter, close } = claudeInTerminal(shop, [marker('claim')]);
  try {
    await shows('I hold it now.');
    const { reopen: first } = await shop.session();
    await enter('/clear');
    const reopen = await eventually(
      async () => (await shop.session()).reopen !== first && (await shop.session()).reopen,
    );
    await enter(marker('after'));
    await shows('Saved it.');
    const { body } = model.requests.at(-1);
    expect(JSON.stringify(body)).toContain('This window still holds these Dibs issues');
    expect(reopen).toBe(`claude --resume ${JSON.parse(body.metadata.user_id).session_id}`);
  } finally {
    close();
  }
});

test('with --teams, Claude Code has a task list, and a task for an unclaimed issue is refused', async () => {
  const shop = await shopFor('claude', { bind: ['--teams'] });
  const identifier = await shop.file();
  const create = { tool: 'TaskCreate', args: { subject: `Build ${identifier}`, description: 'All of it' } };
  const { stdout } = await shop.ask(function* () {
    yield* expecting('which you have not claimed', create);
    yield* dibs('claim_issue', { identifier });
    yield* expecting(/created/i, create);
    return 'Listed.';
  });
  expect(stdout).toContain('Listed.');
});

test('with --teams, a teammate that goes idle beside ready work is told once, and then let go', async () => {
  const shop = await shopFor('claude', { bind: ['--teams'] });
  await shop.file();
  model.scripts.teammate = function* () {
    yield* [];
    return 'Nothing for me.';
  };
  model.scripts.lead = function* () {
    yield { tool: 'Agent', args: { description: 'Help', name: 'ann', team_name: 'crew', prompt: marker('teammate') } };
    return 'Started it.';
  };
  const { shows, close } = claudeInTerminal(shop, [marker('lead'), '--teammate-mode', 'in-process'], {
    CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1',
  });
  try {
    await shows('Teammate @ann finished');
    const { body } = model.requests.findLast(({ script }) => script === 'teammate');
    expect(JSON.stringify(body).match(/Dibs has ready work/g)).toHaveLength(1);
  } finally {
    close();
  }
});
