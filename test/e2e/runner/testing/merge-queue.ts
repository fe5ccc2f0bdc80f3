import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workshops } from './workshop.js';

/** Notes each commit that it judges, does what the test has put in $NOTES/meanwhile, and fails on a file named broken. */
const check = `git rev-parse HEAD >> "$NOTES/runs"
[ ! -e "$NOTES/meanwhile" ] || . "$NOTES/meanwhile"
if [ -e broken ]; then echo "broken is here, beside $(ls | wc -l) files"; exit 1; fi
git rev-parse HEAD >> "$NOTES/passed"
`;

/** As `workshops`, for a project that delivers by landing, whose work agents hand over without a runner. */
export function mergeQueues() {
  const workshop = workshops();
  return async ({ settings = {}, files = {}, remote = true } = {}) => {
    const shop = await workshop({
      settings: { delivery: 'land', ...settings },
      files: { 'check.sh': check, ...files },
      remote,
    });
    const { developer, root, prefix } = shop;
    const home = remote ? `${root}.git` : root;
    const atHome = (...args) => developer.git(home, ...args);
    atHome('config', 'core.logAllRefUpdates', 'true');
    const start = atHome('rev-parse', 'trunk');
    const notes = join(developer.folder, `notes-${prefix}`);
    const startLander = (args = [], options) =>
      shop.spawn(['land', '--verify', 'sh check.sh', '--json', ...args], options);
    const lines = (name) => shop.read(name).split('\n').filter(Boolean);

    /** Commits `changes` on the issue's branch, and finishes the issue as an agent would. */
    const handOver = async (
      changes,
      { agent = shop.agent('author'), clone = root, identifier = '', ...fields } = {},
    ) => {
      const { issue } = await agent.call('claim_issue', { identifier: identifier || (await shop.file(fields)) });
      developer.git(clone, 'switch', '--force-create', issue.branch, 'trunk');
      const commit = developer.commit(clone, changes);
      developer.git(clone, 'switch', 'trunk');
      await agent.call('save_issue', { identifier: issue.identifier, status: 'done', commit });
      return { identifier: issue.identifier, branch: issue.branch, commit };
    };
    return {
      ...shop,
      home,
      atHome,
      handOver,
      startLander,
      lines,
      /** Resolves to how it ended, with each issue's reason or outcome. */
      land: async (args, options) => {
        const ended = await startLander(args, options).exited;
        const issues = ended.stdout ? JSON.parse(ended.stdout).issues : [];
        return {
          ...ended,
          outcomes: Object.fromEntries(issues.map((one) => [one.identifier, one.reason ?? one.outcome])),
        };
      },
      meanwhile: (script) => writeFileSync(join(notes, 'meanwhile'), `${script}\n`),
      hook: (gitDir, name, script) =>
        writeFileSync(join(gitDir, 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
      filesInBase: () =>
        atHome('ls-tree', '--name-only', 'trunk')
          .split('\n')
          .filter((name) => name !== 'check.sh'),
      /** The commits that the base has pointed to and that no run of the tests passed. */
      untested: () =>
        atHome('rev-list', '--walk-reflogs', 'trunk')
          .split('\n')
          .filter((commit) => commit && commit !== start && !lines('passed').includes(commit)),
      statusOf: async ({ identifier }) => (await shop.issue(identifier)).issue.status,
      eventsOf: async ({ identifier }, type) =>
        (await shop.owner.call('issue_history', { identifier })).events.filter((event) => event.type === type),
      waitOf: async ({ identifier }) =>
        (await shop.owner.call('list_landings')).landings.find((one) => one.identifier === identifier)?.lastAttempt
          ?.reason,
      logOf: ({ log }) => (existsSync(log) ? readFileSync(log, 'utf8') : ''),
    };
  };
}
