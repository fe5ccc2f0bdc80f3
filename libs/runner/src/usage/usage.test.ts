import { describe, expect, test } from '@jest/globals';
import { agentFor } from '../commands/presets.js';
import { ProviderLimits } from './provider-limits.js';
import { requireReports, RunBudget } from './run-budget.js';

/** Feeds the events in pieces that end in the middle of a line, and leaves the last line unfinished. */
function read(preset, events, earlier = {}) {
  const report = agentFor(preset, 'worker').newReport(earlier);
  const text = events.map((event) => (typeof event === 'string' ? event : JSON.stringify(event))).join('\r\n');
  const pieces = [...text.match(/.{1,7}/gs), undefined];
  return Object.assign(report, { shown: pieces.map((piece) => report.decode('stdout', piece)).join('') });
}

const claudeStep = (id, usage) => ({
  type: 'assistant',
  message: { id, usage, content: [{ type: 'tool_use', name: 'Bash', input: { command: 'ls' } }] },
});

describe('a report', () => {
  test('of Claude Code counts a message once, with its cache, and knows no cost before the end', () => {
    const usage = { input_tokens: 1, output_tokens: 2, cache_read_input_tokens: 30, cache_creation_input_tokens: 400 };
    const report = read('claude', [claudeStep('a', usage), claudeStep('a', usage), claudeStep('b', usage)]);
    expect([report.used, report.isOver]).toEqual([{ tokens: 866 }, false]);
    expect(report.shown).toContain('> Bash {"command":"ls"}\n');
  });

  test('of a resumed conversation leaves out what was counted before', () => {
    const modelUsage = { large: { inputTokens: 700, outputTokens: 70 }, small: { inputTokens: 100, outputTokens: 10 } };
    const result = { type: 'result', result: 'Done', total_cost_usd: 0.75, usage: { input_tokens: 200 }, modelUsage };
    expect(read('claude', [result], { tokens: 550, costUsd: 0.5 }).used).toEqual({ tokens: 330, costUsd: 0.25 });
    const turn = { type: 'turn.completed', usage: { input_tokens: 800, cached_input_tokens: 500, output_tokens: 80 } };
    expect(read('codex', [turn], { tokens: 550 }).used).toEqual({ tokens: 330 });
  });

  test('of OpenCode takes a cost of 0 for an unknown one', () => {
    const step = { type: 'step_finish', part: { cost: 0, tokens: { input: 5, output: 2, cache: { read: 10 } } } };
    expect(read('opencode', [step, step]).used).toEqual({ tokens: 34 });
  });

  test("of Gemini CLI joins the pieces of the model's last words", () => {
    const piece = (content) => ({ type: 'message', role: 'assistant', content });
    const events = [piece('First'), { type: 'tool_use', tool_name: 'glob' }, piece('STATUS'), piece(': done')];
    expect(read('gemini', events).answer).toBe('STATUS: done');
  });

  test.each(['claude', 'codex', 'gemini', 'opencode'])(
    'of %s shows what is no event, and reads nothing into it',
    (preset) => {
      const lines = ['You have hit your usage limit', 'null', '[1]', '{"type":', '{"no":"type"}'];
      const report = read(preset, lines);
      expect(report.shown.split(/\r?\n/)).toEqual([...lines, '']);
      expect([report.used, report.limit, report.answer]).toEqual([{}, undefined, undefined]);
    },
  );

  const words = 'API Error: 429. You have hit your usage limit; the quota is exceeded.';
  test.each([
    ['claude', { type: 'result', result: words }, (result) => ({ type: 'result', is_error: true, result })],
    [
      'codex',
      { type: 'item.completed', item: { type: 'agent_message', text: words } },
      (message) => ({ type: 'turn.failed', error: { message } }),
    ],
    [
      'gemini',
      { type: 'message', role: 'assistant', content: words },
      (message) => ({ type: 'result', error: { message } }),
    ],
    [
      'opencode',
      { type: 'text', part: { text: words } },
      (message) => ({ type: 'error', error: { data: { message } } }),
    ],
  ])("of %s finds a limit only in the client's own failure", (preset, saying, failure) => {
    expect(read(preset, [saying, failure('Invalid API key')]).limit).toBeUndefined();
    expect(read(preset, [failure(words)]).limit).toEqual({ message: words });
  });

  test('of Claude Code says when a plan resets', () => {
    const notice = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1_800_000_000 } };
    const result = { type: 'result', is_error: true, api_error_status: 429, result: 'No' };
    expect(read('claude', [notice, result]).limit.resetsAt).toBe(1_800_000_000_000);
  });

  test('skips all of a line that is too long, and reads the next', () => {
    const report = agentFor('codex', 'worker').newReport({});
    const pieces = ['x'.repeat(2 ** 24 + 1), 'more', ' and more\nnext\n', undefined];
    expect(pieces.map((piece) => report.decode('stdout', piece)).join('')).toBe('next\n');
  });

  test('cuts a long tool call between words, so that no half of a secret escapes the masks', () => {
    const command = `curl ${'-v '.repeat(56)}-u 0123456789abcdefghijklmnopqrstuvwxyz`;
    expect(read('codex', [{ type: 'item.started', item: { type: 'run', command } }]).shown).toMatch(/ -v -u …\n$/);
  });

  test("takes no conversation's id that a command would read as a flag", () => {
    expect(read('codex', [{ type: 'thread.started', thread_id: '--yolo' }]).conversation).toBeUndefined();
  });
});

describe('a budget', () => {
  test('is refused where the worker or the reviewer cannot report on it', () => {
    const check =
      (limits, ...names) =>
      () =>
        requireReports(
          limits,
          names.map((name) => agentFor(name, 'worker')),
        );
    expect(check({ tokens: 1 }, 'claude', 'claude -p')).toThrow('the shell command claude reports no tokens');
    expect(check({ costUsd: 1 }, 'gemini')).toThrow('reports no cost. Use --max-tokens');
    expect(check({ tokens: 1, costUsd: 1 }, 'claude', 'opencode')).not.toThrow();
    expect(check({ minutes: 1, issues: 1 }, './work')).not.toThrow();
  });

  test('ends the run when an agent turns out not to report on it', () => {
    const budget = new RunBudget({ costUsd: 5 }, () => {});
    budget.requireReported(agentFor('opencode', 'worker'), { tokens: 9, costUsd: 0 });
    expect(budget.spent.aborted).toBe(false);
    budget.requireReported(agentFor('opencode', 'worker'), { tokens: 9 });
    expect([budget.spent.aborted, budget.end.message]).toEqual([true, expect.stringContaining('reported no cost')]);
  });

  test('of cost is shared out, so that workers that report late stay within it together', async () => {
    const budget = new RunBudget({ costUsd: 12 }, () => {}, 3);
    const meter = (takesShare = true) => budget.meter(takesShare, budget.spent);
    const meters = await Promise.all([meter(), meter(), meter()]);
    expect(meters.map(({ maxCostUsd }) => maxCostUsd)).toEqual([4, 4, 4]);
    meters[0].count({ costUsd: 3 });
    meters[0].close();
    const rest = await meter();
    expect([rest.maxCostUsd, (await meter(false)).maxCostUsd]).toEqual([1, 9]);

    // The other two may have spent the remaining $8 by now, so the next worker waits for what they report.
    rest.count({ costUsd: 1 });
    rest.close();
    const [next, last] = [meter(), meter()];
    meters[1].count({ costUsd: 3.5 });
    meters[1].close();
    expect((await next).maxCostUsd).toBe(0.5);
    meters[2].count({ costUsd: 5 });
    expect(await last).toBeUndefined();
  });

  test('counts an issue that comes back once', () => {
    const budget = new RunBudget({ issues: 2 }, () => {});
    for (const identifier of ['A-1', 'A-1']) budget.take(identifier);
    expect(budget.end).toBeUndefined();
    budget.take('A-2');
    expect([budget.end.budget, budget.spent.aborted]).toEqual(['issues', false]);
  });
});

test("the wait at a provider's limit is shared by jobs, doubles up to half an hour, and starts anew after an answer", () => {
  const minute = 60_000;
  const limits = new ProviderLimits(minute);
  let now = 0;
  const waits = Array.from({ length: 7 }, () => {
    const until = limits.refused('claude', undefined, now);
    expect([limits.refused('claude', undefined, now + 1), limits.pausedUntil(now)]).toEqual([until, until]);
    const wait = until - now;
    now = until;
    return wait / minute;
  });
  expect(waits).toEqual([1, 2, 4, 8, 16, 30, 30]);
  limits.served('claude', now);
  expect(limits.pausedUntil(now)).toBeUndefined();
  expect(limits.refused('claude', undefined, now)).toBe(now + minute);
  expect(limits.refused('codex', now + 90 * minute, now)).toBe(now + 90 * minute);
  expect(limits.refused('gemini', now + 9000 * minute, now)).toBe(now + 360 * minute);
});

test("a wait for a provider does not grow when this machine's clock is set back", () => {
  const minute = 60_000;
  const limits = new ProviderLimits(minute);
  limits.refused('claude', undefined, 100 * minute);
  expect([limits.pausedUntil(0), limits.refused('claude', undefined, 0)]).toEqual([undefined, 2 * minute]);
});
