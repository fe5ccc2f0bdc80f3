// The work that a recorded installation holds. Nothing that it leaves changes with time alone, for ten years.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Api } from '../support/dibs.js';

const tenYears = 315_360_000;
export const timeless = { laneSeconds: tenYears, holdSeconds: tenYears, reviewDueSeconds: tenYears };
const awkwardText = "it's \\ $$ \0 \ud800 \u2028 \u001b[31m 日本語";

/** Uses each kind of state once, and leaves a claim for the tests to finish. */
export async function everydayWork(server) {
  const settings = { ...timeless, reviewBy: 'session', duplicateCheck: false, rules: 'Run the tests.' };
  const { owner, agent, file, key } = await server.project(settings, 'ACME');
  const [author, reviewer, holder] = ['author', 'reviewer', 'holder'].map(agent);
  await server.project(undefined, 'EMPTY');
  await owner.call('add_member', { name: 'auditor', role: 'auditor' });
  await owner.call('invite_member', { name: 'invited' });
  await owner.call('revoke_key', { id: (await owner.call('create_key', { project: 'ACME' })).id });

  const reviewed = await file({ title: 'Retry webhooks', body: 'Back off.', labels: ['api'], priority: 'high' });
  await author.with({ 'idempotency-key': 'first' }).call('next_issue');
  await author.call('checkpoint', { identifier: reviewed, note: 'Half way' });
  await author.call('save_issue', { identifier: reviewed, status: 'review', handoff: 'a-branch' });
  await reviewer.call('claim_issue', { identifier: reviewed });
  await reviewer.call('save_issue', { identifier: reviewed, status: 'todo', note: 'Add a test' });
  await author.call('claim_issue', { identifier: reviewed });
  await author.call('save_issue', { identifier: reviewed, status: 'review', handoff: 'a-branch' });
  await owner.call('save_issue', { identifier: reviewed, status: 'done', note: 'Accepted' });

  const held = await file({ title: 'Add the column', priority: 'low', touches: ['db/**'] });
  const waiting = await file({ title: 'Mend the outage', priority: 'urgent', blockedBy: [held, reviewed] });
  const { claimToken } = await holder.call('claim_issue', { identifier: held });
  await holder.call('report_worktrees', { worktrees: [{ identifier: held, dirty: true, changedFiles: ['db/a.sql'] }] });
  await author.call('send_message', { to: held, body: 'Call it retry_count.' });

  const awkward = await file({ title: awkwardText, body: awkwardText, labels: [awkwardText], dueAt: '2020-01-01' });
  await owner.call('save_issue', { identifier: awkward, parent: waiting });
  await owner.call('add_relation', { sourceId: awkward, targetId: reviewed, type: 'related' });
  await owner.call('save_comment', { identifier: awkward, body: awkwardText });
  await owner.call('save_issue', { identifier: await file({ work: false }), status: 'blocked', note: 'Not yet' });
  await owner.call('save_issue', { identifier: await file({ title: 'Ready' }), body: 'Edited' });

  const runner = owner.with({ 'dibs-session': 'runner' });
  runner.key = (await owner.call('create_key', { project: 'ACME', kind: 'runner' })).key;
  const job = { identifier: await file({ title: 'Run unattended' }) };
  await runner.call('claim_issue', job);
  await runner.call('start_job', { ...job, worker: 'script' });
  await runner.call('record_gate', { ...job, gate: 'verify', outcome: 'failed', exitCode: 1, output: '1 failed' });
  await runner.call('park_job', { ...job, reason: 'verify-failed', note: 'The tests fail.' });

  writeFileSync(join(server.machine.folder, 'backlog.csv'), 'id,title,status,blocked by\na,One,done,\nb,Two,todo,a\n');
  await server.machine.json(['import', 'backlog.csv', '--project', 'ACME']);
  return { owner, claim: { key, identifier: held, claimToken } };
}

/** The rarer events of a project, each left where a later reader must still fold it rightly. */
export async function rareWork(server) {
  const settings = { ...timeless, duplicateCheck: false, reviewBy: 'session', waitForMerge: true };
  const project = await server.project(settings, 'RARE');
  await lapses(project);
  await project.owner.call('change_settings', { ...timeless, leaseSeconds: tenYears });
  await changesOfMind(project);
  await worktrees(project);
  await jobs(project);
  await interruptedImports(project);
}

async function lapses({ owner, agent, file }) {
  await owner.call('change_settings', { leaseSeconds: 1, laneSeconds: 1, maxReclaims: 2 });
  const lapsing = async (identifier, lastEvent) => {
    await agent('vanishing').call('claim_issue', { identifier });
    while ((await owner.call('issue_history', { identifier })).events.at(-1).type !== lastEvent) await pause(100);
  };
  await lapsing(await file({ title: 'Lapsed, and back in the pool' }), 'LaneReturned');
  const hopeless = await file({ title: 'Lapsed until parked' });
  await lapsing(hopeless, 'LaneReturned');
  await owner.call('change_settings', { laneSeconds: tenYears });
  await lapsing(hopeless, 'IssueParked');
}

async function changesOfMind({ owner, agent, file }) {
  const [first, second] = ['first', 'second'].map(agent);
  const moved = { identifier: await file({ title: 'Moved to another session, then released' }) };
  const { claimToken } = await first.call('claim_issue', moved);
  await second.call('claim_issue', { ...moved, claimToken });
  await owner.call('send_message', { to: moved.identifier, body: 'This one is read.' });
  await second.call('read_messages');
  await second.call('release_issue', { ...moved, note: 'Out of time' });

  const seized = { identifier: await file({ title: 'Released by force' }) };
  await first.call('claim_issue', seized);
  await owner.call('release_issue', { ...seized, force: true });

  const revived = { identifier: await file({ title: 'Parked, canceled and reopened' }) };
  for (const status of ['blocked', 'todo', 'canceled', 'todo'])
    await owner.call('save_issue', { ...revived, status, note: `Now ${status}` });

  const link = { sourceId: moved.identifier, targetId: seized.identifier, type: 'blocked_by' };
  await owner.call('add_relation', link);
  await owner.call('remove_relation', link);

  const submitted = { identifier: await file({ title: 'In review' }) };
  await first.call('claim_issue', submitted);
  await first.call('save_issue', { ...submitted, status: 'review', handoff: 'a-branch', commit: 'a'.repeat(40) });
}

async function worktrees({ agent, file }) {
  const report = (session, worktree) => agent(session).call('report_worktrees', { worktrees: [worktree] });
  const abandoned = await file({ title: 'Held back for its worktree' });
  await report('finder', { identifier: abandoned, dirty: true, lastChangeAt: new Date().toISOString() });

  for (const session of ['left', 'right']) {
    const identifier = await file({ title: `Collides from the ${session}` });
    await agent(session).call('claim_issue', { identifier });
    await report(session, { identifier, dirty: true, changedFiles: ['src/shared.ts'] });
  }

  const identifier = await file({ title: 'Done, and not merged' });
  await file({ title: 'Waits for a merge', blockedBy: [identifier] });
  await agent('author').call('claim_issue', { identifier });
  await report('author', { identifier, dirty: false, changedFiles: ['src/own.ts'], merged: false });
  await agent('author').call('save_issue', { identifier, status: 'done', note: 'On its branch' });
}

async function jobs({ owner, file, prefix }) {
  const runner = owner.with({ 'dibs-session': 'runner' });
  runner.key = (await owner.call('create_key', { project: prefix, kind: 'runner' })).key;
  const commit = 'b'.repeat(40);
  const started = async (title) => {
    const job = { identifier: await file({ title }) };
    await runner.call('claim_issue', job);
    await runner.call('start_job', { ...job, worker: 'script' });
    return job;
  };
  const awaitingLanding = async (title) => {
    const job = await started(title);
    await runner.call('record_gate', { ...job, gate: 'verify', outcome: 'passed', exitCode: 0, commit });
    await runner.call('park_job', { ...job, reason: 'awaiting-landing', note: 'Ready to land.', commit });
    return job;
  };

  const resumed = await started('Stopped, steered and resumed');
  await owner.call('stop_job', resumed);
  await runner.call('park_job', { ...resumed, reason: 'stopped', note: 'Stopped by a person.' });
  await owner.call('steer_job', { ...resumed, note: 'Use the other table.', resume: true });
  await owner.call('stop_job', await started('Asked to stop'));
  await awaitingLanding('Awaits landing');
  const conflicting = await awaitingLanding('Could not land');
  await runner.call('return_job', { ...conflicting, commit, reason: 'merge-conflict', note: 'In a.ts' });
}

async function interruptedImports({ owner }) {
  const batch = (importId, key) => ({
    importId,
    format: 'csv',
    issues: [{ key, id: key, title: `Imported as ${key}`, status: 'todo', priority: 'medium', work: true }],
  });
  await owner.call('import_issues', batch('interrupted', 'a'));
  await owner.call('import_issues', batch('repeated', 'a'));
  await owner.call('import_finish', { importId: 'repeated' });
  await owner.call('import_issues', batch('unfinished', 'b'));
}

/** The events about members, logins and the Dash. */
export async function comingsAndGoings(server) {
  const owner = new Api(server.url, server.ownerKey);
  await owner.call('add_member', { name: 'promoted', role: 'auditor' });
  await owner.call('set_member_role', { name: 'promoted', role: 'member' });
  await owner.call('add_member', { name: 'removed' });
  await owner.call('create_key', { member: 'removed', kind: 'person' });
  await owner.call('remove_member', { name: 'removed' });
  await owner.call('invite_member', { name: 'uninvited' });
  await owner.call('revoke_invitation', { name: 'uninvited' });

  const newLogin = async () => {
    const keyHash = createHash('sha256').update(randomUUID()).digest('hex');
    return (await owner.call('start_login', { keyHash, machine: 'laptop' })).userCode;
  };
  await owner.call('approve_login', { userCode: await newLogin(), deny: true });
  const { invitation } = await owner.call('invite_member', { name: 'joined' });
  await owner.call('accept_invitation', { invitation, userCode: await newLogin() });

  const { path } = await owner.call('create_dash_link');
  const code = /[\w-]+$/.exec(path)[0];
  const signedIn = await fetch(`${server.url}/dash/sign-in`, { method: 'POST', body: JSON.stringify({ code }) });
  const headers = {
    cookie: signedIn.headers.get('set-cookie').split(';')[0],
    'dibs-csrf': (await signedIn.json()).token,
  };
  await fetch(`${server.url}/dash/sign-out`, { method: 'POST', headers });
}

/** Runs `dibs login --json` and approves it. Resolves to how the command ended. */
export async function logIn(machine, owner) {
  const { child, output, exited } = machine.spawn(['login', '--json']);
  const userCode = () => /the code (\S+)\. /.exec(output.stderr)?.[1];
  while (!userCode() && child.exitCode === null) await Promise.race([once(child.stderr, 'data'), exited]);
  if (userCode()) await owner.call('approve_login', { userCode: userCode() });
  return exited;
}

/** Fills the keystore and runner.json, with a binding, a login, a claim, a runner key and a test command. */
export async function localWork(server, repository) {
  const { machine } = server;
  const dibs = (...args) => machine.json(args, { cwd: repository });
  const { owner, file } = await server.project({ ...timeless, leaseSeconds: tenYears }, 'LOCAL');
  await dibs('bind', '--yes', '--project', 'ACME', '--client', 'claude');
  await logIn(machine, owner);
  const landed = await file({ title: 'Run and landed' });
  await dibs(
    'run',
    '--issue',
    landed,
    '--land',
    '--worker',
    'touch made',
    '--verify',
    'true',
    '--min-free-memory',
    '0',
  );
  const claimed = (await dibs('add', 'Claimed from the command line')).issue.identifier;
  await dibs('claim', claimed, '--no-worktree');
  return { claimed, runIn: 'LOCAL' };
}
