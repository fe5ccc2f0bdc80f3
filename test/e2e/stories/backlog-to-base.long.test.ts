import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { startAgent } from '../cli/testing/agent.js';
import { Developer, eventually } from '../cli/testing/developer.js';

const issueCount = 30;
const files = {
  check: `set -e
for needed in $(cat parts/*); do test -e "parts/$needed" || { echo "$needed is missing"; exit 1; }; done
if grep -r '^<<<<<<<' common; then exit 1; fi
taken=$(cat ports/* | sort | uniq -d)
test -z "$taken" || { echo "Port $taken is used twice"; exit 1; }
`,
  'parts/start': '',
  'ports/start': '80\n',
  ...Object.fromEntries(['a', 'b', 'c', 'undeclared'].map((name) => [`common/${name}`, 'start\n'])),
};

/** The tests. Once, with the tenth issue under test, they kill the lander that runs them. */
const verifyCommand = (once) => `if ls parts | grep -q -e -10$ && rmdir '${once}' 2>/dev/null; then
  pid=$PPID; until ps -o args= -p $pid | grep -q 'main.js land --unattended'; do pid=$(($(ps -o ppid= -p $pid))); done
  kill -9 $pid
fi; sh ./check`;

/** The first two conflict in a file that they do not declare. The next two pass alone, and fail together. */
function plan() {
  return Array.from({ length: issueCount }, (_, index) => {
    const shared = index < 2 ? 'common/undeclared' : index % 3 === 1 ? `common/${'abc'[(index % 9) >> 2]}` : undefined;
    return {
      ref: `part${index}`,
      title: `Part ${index}`,
      body: JSON.stringify({ shared, port: index === 2 || index === 3 ? 8000 : 9000 + index }),
      touches: shared && index >= 2 ? [shared] : [],
      blockedBy: index < 8 ? [] : [`part${index - 8}`, ...(index % 4 === 0 ? [`part${index - 5}`] : [])],
    };
  });
}

/** Does what a grant says, in the worktree that it names. */
function workOn(developer, { issue: { identifier, body, blockedBy }, worktree, feedback = [] }) {
  const { shared, port } = JSON.parse(body);
  expect([identifier, blockedBy.filter((blocker) => !existsSync(join(worktree, 'parts', blocker)))]).toEqual([
    identifier,
    [],
  ]);
  const isPortTaken = feedback.some(({ text }) => text.includes(`Port ${port} is used twice`));
  developer.write(worktree, {
    [`parts/${identifier}`]: blockedBy.map((blocker) => `${blocker}\n`).join(''),
    [`ports/${identifier}`]: `${isPortTaken ? port + 1 : port}\n`,
  });
  if (shared) {
    const lines = readFileSync(join(worktree, shared), 'utf8').match(/^\w.*\n/gm);
    writeFileSync(join(worktree, shared), [...new Set([...lines, `${identifier}\n`])].join(''));
  }
  developer.git(worktree, 'add', '--all');
  developer.git(worktree, 'commit', '--allow-empty', '--message', `${identifier}: Add it`);
}

async function joinAsTeammate(shop, url, remote, deliver) {
  const teammate = new Developer();
  const root = join(teammate.folder, 'clone');
  teammate.git(teammate.folder, 'clone', remote, root);
  const { invitation } = await shop.owner('invite_member', { name: 'second' });
  const bind = ['bind', '--yes', '--server', url, '--project', shop.prefix, ...deliver];
  const { output, exited } = teammate.spawn(bind, { cwd: root });
  const [, userCode] = await eventually(() => /approve the code (\S+)\./.exec(output.stderr));
  await shop.owner('accept_invitation', { invitation, userCode });
  expect(await exited).toMatchObject({ code: 0 });
  return { developer: teammate, root };
}

test('four agents on two machines bring a backlog into the base, though an agent and a lander are killed', async () => {
  const lead = new Developer();
  const once = join(lead.folder, 'once');
  mkdirSync(once);
  const deliver = ['--client', 'none', '--deliver', 'land', '--verify', verifyCommand(once)];
  const settings = { leaseSeconds: 20, holdSeconds: 1, duplicateCheck: false };
  const shop = await lead.bound({ files, remote: true, args: deliver, settings });
  const remote = `${shop.root}.git`;
  lead.git(remote, 'config', 'core.logAllRefUpdates', 'true');
  const machines = [
    { developer: lead, root: shop.root },
    await joinAsTeammate(shop, lead.read('server.json').url, remote, deliver),
  ];
  const { issues } = await shop.owner('save_plan', { issues: plan() });

  const team = await Promise.all(
    [...machines, ...machines].map(async ({ developer, root }) => {
      const agent = await startAgent(developer, root, { flags: ['--worktrees'] });
      return { developer, agent, first: await agent.call('next_issue') };
    }),
  );
  const [victim, feedbackKinds] = [issues[6].identifier, new Set()];
  await Promise.all(
    team.map(async ({ developer, agent, first }) => {
      for (let grant = first; ; grant = await agent.call('next_issue', { waitSeconds: 3 })) {
        if (!grant.issue && Object.values(grant.counts).every((count) => count === 0)) return;
        if (!grant.issue) continue;
        const held = { identifier: grant.issue.identifier, claimToken: grant.claimToken };
        for (const { kind } of grant.feedback ?? []) feedbackKinds.add(kind);
        workOn(developer, grant);
        await agent.call('checkpoint', { ...held, note: 'Committed' });
        if (held.identifier === victim && grant.reclaimCount === 0) return agent.kill();
        await agent.call('save_issue', { ...held, status: 'done', note: 'Added' });
      }
    }),
  );

  expect(existsSync(once)).toBe(false);
  expect(await shop.eventsOf(victim, 'LeaseExpired')).not.toEqual([]);
  expect([...feedbackKinds].sort()).toEqual(['check', 'landing']);
  const copy = join(lead.folder, 'copy');
  lead.git(lead.folder, 'clone', remote, copy);
  for (const { identifier } of issues) {
    expect(await shop.eventsOf(identifier, 'IssueLanded')).toMatchObject([{ data: { verified: true } }]);
    expect(existsSync(join(copy, 'parts', identifier))).toBe(true);
  }
  const sharers = plan().filter(({ body }) => JSON.parse(body).shared);
  expect(lead.shell(`cat '${copy}'/common/* | grep -vc start`)).toBe(String(sharers.length));
  const tips = lead.git(remote, 'reflog', '--format=%H', 'trunk').split('\n');
  expect(tips.length).toBeGreaterThan(3);
  for (const tip of tips) lead.shell(`cd '${copy}' && git checkout --quiet ${tip} && sh ./check`);
  expect(await shop.json(['audit', 'verify'])).toMatchObject({ ok: true });
}, 600_000);
