import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { eventually } from '../cli/testing/developer.js';
import { gatesOf, hasEnded, waitFor, workshops } from './testing/workshop.js';

const workshop = workshops();
const hangs = waitFor('never');

/** Speaks Claude Code's stream, as test/clients sees it from the real one. It runs the issue's "DO" lines. */
const claude = String.raw`#!/bin/sh
echo "$@" >> "$NOTES/$DIBS_ISSUE.$DIBS_STEP"
step() { echo '{"type":"assistant","session_id":"talk","message":{"id":"'$1'","usage":{"input_tokens":'$2'},"content":[{"type":"tool_use","name":"Bash"}]}}'; }
end() { printf '{"type":"result","result":"%s","total_cost_usd":%s,"usage":{"input_tokens":%s}}\n' "$1" $2 $3; }
limit() { echo '{"type":"result","session_id":"talk","is_error":true,"api_error_status":429,"result":"Not now"}'; exit 1; }
eval "$(tee "$NOTES/$DIBS_ISSUE.brief" | sed -n 's/^DO //p')"
`;

async function workshopWithClaude() {
  const shop = await workshop();
  const { developer } = shop;
  developer.write(developer.folder, { 'bin/claude': claude });
  chmodSync(join(developer.folder, 'bin/claude'), 0o755);
  const env = { PATH: `${join(developer.folder, 'bin')}:${process.env.PATH}` };
  return { ...shop, env, run: (...args) => shop.start(['--worker', 'claude', ...args], { env }) };
}

async function expectCheckpointed(shop, identifier, file, why) {
  const { issue, holder, checkpoint } = await shop.issue(identifier);
  expect([issue.status, holder, checkpoint.note]).toEqual(['todo', null, expect.stringContaining(why)]);
  expect(shop.git('ls-tree', '--name-only', checkpoint.commit, file)).toBe(file);
}

/** The variables for a server that has gone from its port. */
async function awayServer({ owner, prefix }) {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const url = `http://127.0.0.1:${listener.address().port}`;
  await once(listener.close(), 'close');
  const { key } = await owner.call('create_key', { kind: 'runner', project: prefix });
  return { DIBS_URL: url, DIBS_KEY: key };
}

describe('a background run', () => {
  async function backgroundWorkshop() {
    const shop = await workshop();
    const { developer } = shop;
    developer.farewells = [() => developer.run(['runs', 'stop', '--all', '--force'])];
    const listed = async (id) => (await developer.json(['runs'])).runs.find((run) => run.id === id);
    return { ...shop, listed };
  }

  test('of one instruction survives its terminal, and is followed to its end', async () => {
    const shop = await backgroundWorkshop();
    const { developer } = shop;
    const tmux = (...words) =>
      execFileSync('tmux', ['-S', join(developer.folder, 'tmux'), ...words], { env: developer.env });
    const wrapper = ['tmux', '-S', join(developer.folder, 'tmux'), 'new-session', '-d', 'sh', '-c'];
    wrapper.push('"$@" > "$NOTES/started"; echo $$ > "$NOTES/terminal"; read never', 'sh');
    await shop.start([`Add it\nDO ${waitFor('go')}; echo Adding; touch added`, '--background', '--land'], { wrapper })
      .exited;
    const terminal = await shop.noted('terminal');
    const { id, issue, state } = JSON.parse(shop.read('started'));
    expect(state).toBe('running');
    await shop.noted(`${issue}.pid`);
    tmux('kill-server');
    await eventually(() => hasEnded(terminal));

    const following = developer.spawn(['runs', 'logs', id, '--follow']);
    await eventually(() => following.output.stdout.includes(`${issue} started`));
    shop.note('go');
    expect((await following.exited).stdout).toContain(`${issue} landed`);
    expect(shop.git('ls-tree', '--name-only', 'trunk', 'added')).toBe('added');
    expect(await shop.listed(id)).toMatchObject({ state: 'finished', issues: [{ outcome: 'landed' }] });
    expect((await developer.run(['runs', 'logs', issue])).stdout).toContain('Adding');
  });

  test('tells a fault at its start in the terminal, and leaves no run', async () => {
    const shop = await backgroundWorkshop();
    const before = await shop.developer.json(['runs']);
    const identifier = await shop.file();
    await shop.agent('other').call('claim_issue', { identifier });
    for (const [args, told] of [
      [['--issue', identifier], identifier],
      [['--worker', 'no-such-worker --now'], 'no-such-worker was not found'],
      [['--worker', 'claude', '--reviewer', 'codex', '--max-cost', '5'], 'the preset codex reports no cost'],
    ]) {
      const { code, stdout, stderr } = await shop.start(['--background', ...args]).exited;
      expect([code, stdout, stderr]).toEqual([1, '', expect.stringContaining(told)]);
    }
    const away = await shop.start(['--background'], { env: await awayServer(shop) }).exited;
    expect([away.code, away.stderr]).toEqual([1, expect.stringContaining('No Dibs server answers')]);
    expect(await shop.developer.json(['runs'])).toEqual(before);
  });

  test('is stopped with its work saved, and a later owner of its pid gets no signal', async () => {
    const shop = await backgroundWorkshop();
    const { developer } = shop;
    const identifier = await shop.task(`touch half; ${hangs}`);
    const { id } = JSON.parse((await shop.start(['--background']).exited).stdout);
    await shop.noted(`${identifier}.pid`);
    const damaged = '{"version":1,"process":{}}';
    developer.write(developer.home, { [`runs/${id}/run.json`]: damaged, 'runs/99/run.json': damaged });
    await eventually(() => developer.read(`runs/${id}/run.json`).project);
    expect(await developer.run(['runs'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('run 99 is damaged'),
    });
    expect((await developer.json(['runs', 'stop'])).runs).toMatchObject([{ id, state: 'stopped' }]);
    await expectCheckpointed(shop, identifier, 'half', 'The runner was stopped');

    const bystander = spawn('cat');
    const record = developer.read(`runs/${id}/run.json`);
    const reused = { ...record, ended: null, process: { ...record.process, pid: bystander.pid } };
    developer.write(developer.home, { [`runs/${id}/run.json`]: JSON.stringify(reused) });
    expect((await developer.json(['runs', 'stop', id, '--force'])).runs).toMatchObject([{ state: 'died' }]);
    expect(hasEnded(bystander.pid)).toBe(false);
    bystander.stdin.end();
  });
});

describe('a budget', () => {
  test('of issues is seen through, and the rest stays ready', async () => {
    const shop = await workshop();
    for (const name of ['a', 'b', 'c']) await shop.task(`touch ${name}`);
    const { code, stdout } = await shop.start(['--max-issues', '2', '--jobs', '3']).exited;
    const outcome = { outcome: 'awaiting-landing' };
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { budgetReached: 'issues', issues: [outcome, outcome] }]);
    expect((await shop.owner.call('queue_status')).counts.ready).toBe(1);
    expect((await shop.owner.call('spending')).total).toMatchObject({ rounds: 2, tokens: null, costUsd: null });
  });

  test('of minutes ends the worker', async () => {
    const shop = await workshop();
    const identifier = await shop.task(`touch half; ${hangs}`);
    // The time may run out before a busy machine has started the worker.
    for (let minutes = 0.03; !shop.read(`${identifier}.pid`); minutes *= 2) {
      const { code, stdout } = await shop.start(['--max-minutes', String(minutes)]).exited;
      expect([code, JSON.parse(stdout).budgetReached]).toEqual([0, 'minutes']);
    }
    await expectCheckpointed(shop, identifier, 'half', '--max-minutes');
  });

  test('of tokens is shared by parallel jobs, and ends them in the middle of a round', async () => {
    const shop = await workshopWithClaude();
    const script = `touch half; step a 300; ${waitFor('go')}; step b 300; ${hangs}`;
    const identifiers = [await shop.task(script), await shop.task(script)];
    const { exited } = shop.run('--max-tokens', '1000', '--jobs', '2');
    for (const identifier of identifiers) await shop.noted(`${identifier}.pid`);
    shop.note('go');
    expect(JSON.parse((await exited).stdout).budgetReached).toBe('tokens');
    for (const identifier of identifiers) await expectCheckpointed(shop, identifier, 'half', 'budget of 1,000 tokens');
    expect((await shop.owner.call('spending')).total).toMatchObject({ rounds: 2, tokens: 1200, costUsd: null });
  });

  test('of cost counts the reviewer, and allows no further round', async () => {
    const shop = await workshopWithClaude();
    const identifier = await shop.task(
      `if [ $DIBS_STEP = work ]; then touch half; end "STATUS: done" 0.75 10; else end "VERDICT: changes" 0.5 5; fi`,
    );
    const { stdout } = await shop.run('--max-cost', '1', '--reviewer', 'claude').exited;
    expect(JSON.parse(stdout).budgetReached).toBe('cost');
    expect(shop.read(`${identifier}.review`)).toContain('--max-budget-usd 0.25');
    await expectCheckpointed(shop, identifier, 'half', 'budget of $1.00');
    const usage = await shop.spawn(['usage']).exited;
    expect(usage.stdout).toMatch(new RegExp(`${identifier} +1 +1 +15 +\\$1\\.25`));
  });

  test('of cost gives each job a share, after which its worker goes on while some is left', async () => {
    const shop = await workshopWithClaude();
    const capped = `{"type":"result","session_id":"talk","subtype":"error_max_budget_usd","is_error":true,"total_cost_usd":%s}`;
    const identifier = await shop.task(
      `[ -e half ] && cost=4.25 || cost=2; touch half; printf '${capped}' $cost; exit 1`,
    );
    expect(JSON.parse((await shop.run('--max-cost', '4', '--jobs', '2').exited).stdout).budgetReached).toBe('cost');
    expect(shop.read(`${identifier}.work`)).toMatch(/^.*-usd 2\.0.*\n.*--resume talk.*-usd 1\.0.*\n$/);
    await expectCheckpointed(shop, identifier, 'half', '--max-cost');
    expect((await shop.owner.call('spending')).total).toMatchObject({ rounds: 1, costUsd: 4.25 });
  });

  test('of fix rounds holds the issue', async () => {
    const shop = await workshop();
    const identifier = await shop.task('echo $DIBS_ROUND > broken');
    expect((await shop.drain(['--fix-rounds', '1'])).stderr).toContain('1 fix round did not mend that');
    expect(gatesOf(await shop.job(identifier))).toEqual([
      'work passed',
      'verify failed',
      'work passed',
      'verify failed',
    ]);
  });
});

test("a provider's limit pauses the runner, and costs neither a hold nor a fix round", async () => {
  const shop = await workshopWithClaude();
  const firstTime = (name, then) => `[ -e "$NOTES/${name}" ] || { touch "$NOTES/${name}"; ${then}; }`;
  const limited = await shop.task(
    `if [ $DIBS_STEP = work ]; then ${firstTime('w', 'touch half; step a 7; limit')}; end "STATUS: done" 0.1 10; ` +
      `else ${firstTime('r', 'limit')}; end "VERDICT: approve" 0.1 10; fi`,
  );
  const talker = await shop.task('echo "429 You have hit your usage limit"; end "Usage limit reached" 0 1; exit 1');
  const { stderr } = await shop.run('--until-empty', '--reviewer', 'claude', '--fix-rounds', '0', '--limit-wait', '1')
    .exited;
  expect(stderr.match(/the runner pauses until/g)).toHaveLength(2);
  expect(gatesOf(await shop.job(limited))).toEqual(['work passed', 'verify passed', 'review passed', 'deliver passed']);
  expect(shop.read(`${limited}.work`)).toMatch(/--session-id .*\n.*--resume talk/);
  const { total } = await shop.owner.call('spending', { identifier: limited });
  expect(total).toMatchObject({ rounds: 1, reviews: 1, tokens: 27 });
  expect((await shop.job(talker)).holdReason).toBe('worker-failed');
});

test('a long limit gives the issue back, and the run resumes its conversation if nobody else has taken it', async () => {
  const shop = await workshopWithClaude();
  const identifier = await shop.task('[ -e half ] || { touch half; step a 7; limit; }; end "STATUS: done" 0.1 10');
  const clock = `const{now}=Date;process.on('SIGUSR2',()=>{Date.now=()=>now()+36e5})`;
  const env = { ...shop.env, NODE_OPTIONS: `--import=data:text/javascript,${clock}` };
  const run = shop.start(['--worker', 'claude', '--limit-wait', '1800', '--max-issues', '1'], { env });
  await eventually(() => run.output.stderr.includes(`${identifier} released`));
  await expectCheckpointed(shop, identifier, 'half', 'usage limit');
  expect((await shop.agent('other').call('next_batch', { n: 1 })).issues).toMatchObject([{ issue: { identifier } }]);

  run.child.kill('SIGUSR2');
  const result = { budgetReached: 'issues', issues: [{ identifier, outcome: 'awaiting-landing' }] };
  expect(JSON.parse((await run.exited).stdout)).toMatchObject(result);
  expect(shop.read(`${identifier}.work`)).toMatch(/^.*--session-id .*\n.*--resume talk.*\n$/);
});

test('a note interrupts the worker, whose work is kept and whose conversation resumes', async () => {
  const shop = await workshopWithClaude();
  const identifier = await shop.task(
    `if [ -e half ]; then touch whole; end "STATUS: done" 0 1; else touch half; step a 1; ${hangs}; fi`,
  );
  const { exited } = shop.run('--until-empty', '--land', '--fix-rounds', '0');
  await shop.noted(`${identifier}.pid`);
  await shop.spawn(['runs', 'steer', identifier, 'Use the v2 API', '--interrupt']).exited;
  expect((await exited).stderr).toContain(`${identifier} landed`);
  expect(shop.read(`${identifier}.work`)).toMatch(/^.*--session-id .*\n.*--resume talk.*\n$/);
  expect(shop.read(`${identifier}.brief`)).toMatch(/^A person interrupted you.*Use the v2 API/s);
  expect(shop.git('ls-tree', '--name-only', 'trunk').split('\n')).toEqual(['check.sh', 'half', 'whole']);
});
