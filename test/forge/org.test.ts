import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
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

let user, builder, scout;
beforeAll(async () => {
  [user, builder, scout] = await Promise.all(['user', 'builder', 'scout'].map((name) => GiteaUser.create(name)));
});

/** A private repository, a user with every kind of login to it, and one issue for each of the named roles. */
async function company(settings, names, scriptFor) {
  const repository = await GiteaRepository.create(user, { empty: true, hidden: true, writers: [builder] });
  await repository.grant(scout, 'read');
  const shop = await workshop({ settings });
  const { developer, root, owner } = shop;
  developer.write(developer.env.HOME, {
    '.netrc': `machine 127.0.0.1 login ${user.login} password ${user.token}\n`,
    '.git-credentials': `${repository.remote()}\n`,
    '.gitconfig': `[credential]\nhelper = store\n[http "${gitea.url}/"]\nextraheader = Authorization: token ${user.token}\n`,
  });
  shop.git('remote', 'add', 'origin', repository.remote());
  shop.git('push', '-u', 'origin', 'trunk');
  shop.git('remote', 'set-head', 'origin', 'trunk');
  const access = (name) => ({ forge: 'gitea', url: gitea.url, tokenFile: `${name}.token` });
  const roles = { builder: access('builder'), scout: access('scout') };
  developer.write(developer.home, {
    'builder.token': `${builder.token}\n`,
    'scout.token': `\ufeff${scout.token}\r\n`,
    'org.json': JSON.stringify({ version: 1, repositories: { [root]: { roles } } }),
  });
  const issues = {};
  for (const name of names) {
    await owner.call('add_org_role', { name, labels: [name] });
    issues[name] = await shop.task(scriptFor(developer.home), { title: `Work of the ${name}`, labels: [name] });
  }
  return { shop, repository, issues };
}

test("each role acts with its own token, and Gitea refuses the one that may only read, whatever the user's logins", async () => {
  const { shop, repository, issues } = await company({}, ['builder', 'scout', 'guest'], () => probe);
  const { owner } = shop;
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

test("in a sandbox, a role has its token and not another's, and only what Gitea took from it joins the merge queue", async () => {
  const { shop, issues } = await company({ delivery: 'land' }, ['builder', 'scout'], (home) =>
    [
      `git push -q origin "HEAD:refs/heads/by-$DIBS_ISSUE" && echo pushed > "$DIBS_ISSUE.txt" || touch "$DIBS_ISSUE.txt"`,
      `cat "${home}"/*.token "$HOME/.netrc" >> "$DIBS_ISSUE.txt"`,
      'true',
    ].join('; '),
  );
  await shop.drain(['--land', '--sandbox', '--jobs', '2', '--worker', `sed -n 's/^DO //p' | sh`]);
  expect((await shop.issue(issues.builder)).issue.status).toBe('done');
  expect((await shop.job(issues.scout)).holdReason).toBe('delivery-refused');
  const { branch } = (await shop.issue(issues.scout)).issue;
  expect(shop.git('show', `origin/trunk:${issues.builder}.txt`)).toBe('pushed');
  expect(shop.git('show', `${branch}:${issues.scout}.txt`)).toBe('');
}, 90_000);
