import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { workshops } from '../e2e/runner/testing/workshop.js';
import { gitea, GiteaRepository, GiteaUser } from './rig/gitea.js';

const workshop = workshops();

/** Notes who Gitea takes it for and what its git may do, prints its token, and makes a change. */
const probe = [
  'note() { if "$@" >&2; then echo "$2 works"; else echo "$2 refused"; fi >> "$NOTES/$DIBS_ISSUE"; }',
  'note git ls-remote origin',
  'note git push origin "HEAD:refs/heads/by-$DIBS_ISSUE"',
  '(env; git config --global --list) > "$NOTES/$DIBS_ISSUE.env"',
  'echo "My token is $GITEA_TOKEN"',
  'touch "$DIBS_ISSUE.txt"',
].join('; ');

test("each role acts with its own token, and Gitea refuses the one that may only read, whatever the user's logins", async () => {
  const [user, builder, scout] = await Promise.all(['user', 'builder', 'scout'].map((name) => GiteaUser.create(name)));
  const repository = await GiteaRepository.create(user, { empty: true, hidden: true, writers: [builder] });
  await repository.grant(scout, 'read');
  const shop = await workshop();
  const { developer, root, owner } = shop;
  shop.git('remote', 'add', 'origin', repository.remote());
  shop.git('push', '-u', 'origin', 'trunk');
  shop.git('remote', 'set-head', 'origin', 'trunk');
  developer.write(developer.env.HOME, {
    '.netrc': `machine 127.0.0.1 login ${user.login} password ${user.token}\n`,
    '.git-credentials': `${repository.remote()}\n`,
    '.gitconfig': `[credential]\nhelper = store\n[http "${gitea.url}/"]\nextraheader = Authorization: token ${user.token}\n`,
  });
  const access = (name) => ({ forge: 'gitea', url: gitea.url, tokenFile: `${name}.token` });
  const roles = { builder: access('builder'), scout: access('scout') };
  developer.write(developer.home, {
    'builder.token': `${builder.token}\n`,
    'scout.token': `\ufeff${scout.token}\r\n`,
    'org.json': JSON.stringify({ version: 1, repositories: { [root]: { roles } } }),
  });
  const issues = {};
  for (const name of ['builder', 'scout', 'guest']) {
    await owner.call('add_org_role', { name, labels: [name] });
    issues[name] = await shop.task(probe, { title: `Work of the ${name}`, labels: [name] });
  }
  const env = { GITEA_TOKEN: user.token };
  const ran = await shop.drain(['--land', '--jobs', '3'], { env });

  expect(Object.values(issues).map(shop.read)).toEqual([
    'ls-remote works\npush works\n',
    'ls-remote works\npush refused\n',
    'ls-remote refused\npush refused\n',
  ]);
  const outcomes = Object.fromEntries(JSON.parse(ran.stdout).issues.map((one) => [one.identifier, one]));
  expect(Object.values(issues).map((identifier) => outcomes[identifier])).toMatchObject([
    { outcome: 'landed' },
    {
      reason: 'delivery-refused',
      message: expect.stringMatching(/The role scout could not push[^]*(403|permission)/i),
    },
    { reason: 'delivery-refused', message: expect.stringContaining('It has no forge access') },
  ]);
  const branchOf = async (name) => (await shop.issue(issues[name])).issue.branch;
  const branches = async () => (await repository.api('GET', '/branches')).map(({ name }) => name).sort();
  expect(await branches()).toEqual([`by-${issues.builder}`, await branchOf('builder'), 'trunk'].sort());
  const commits = await repository.api('GET', `/commits?sha=trunk&path=${issues.builder}.txt`);
  expect(commits.map(({ commit }) => commit.author.name)).toEqual(['builder']);

  const tokensIn = (text) => [user, builder, scout].filter(({ token }) => text.includes(token));
  expect(Object.values(issues).map((identifier) => tokensIn(shop.read(`${identifier}.env`)))).toEqual([
    [builder],
    [scout],
    [],
  ]);
  const log = readFileSync(/Log: (.*)/.exec(outcomes[issues.scout].message)[1], 'utf8');
  const histories = await Promise.all(
    Object.values(issues).map((identifier) => owner.call('issue_history', { identifier })),
  );
  const told = JSON.stringify([histories, ran.stdout, ran.stderr]);
  expect([log, told]).toEqual(Array(2).fill(expect.stringContaining('My token is [masked]')));
  expect(tokensIn(log + told)).toEqual([]);
  expect(ran.stderr).toContain("This repository's own git settings hold a password or token");

  // The same job has the user's logins without the chart.
  const plain = await shop.start(['--issue', issues.guest, '--no-org', '--land'], { env }).exited;
  expect(JSON.parse(plain.stdout).issues).toMatchObject([{ outcome: 'landed' }]);
  expect(await branches()).toContain(`by-${issues.guest}`);
}, 90_000);
