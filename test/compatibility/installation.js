import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Api } from '../support/dibs.js';

/** Stands for the bound repository's path in a recorded keystore or runner.json. */
export const repositoryMark = 'REPOSITORY';

/** Gives the machine's git an identity, and returns a repository with one commit. */
export function newRepository(machine) {
  for (const role of ['AUTHOR', 'COMMITTER'])
    Object.assign(machine.env, { [`GIT_${role}_NAME`]: 'Test', [`GIT_${role}_EMAIL`]: 'test@example.invalid' });
  const repository = join(machine.folder, 'repository');
  git(machine, machine.folder, 'init', '--initial-branch=main', repository);
  git(machine, repository, 'commit', '--allow-empty', '--message', 'Start');
  return repository;
}

export function git(machine, cwd, ...args) {
  execFileSync('git', args, { cwd, env: { ...machine.env, GIT_CONFIG_NOSYSTEM: '1' }, stdio: 'pipe' });
}

/** What an owner reads from a recorded installation. It leaves out sentences, and what a restart renews. */
export async function answersOf(owner) {
  const { issues } = await owner.call('list_issues');
  const answers = {
    members: (await owner.call('list_members')).members,
    keys: (await owner.call('list_keys')).keys,
    settings: (await owner.call('get_settings')).settings,
    jobs: (await owner.call('list_jobs')).jobs,
    usage: (await owner.call('usage', { since: '2020-01-01' })).usage,
    counts: (await owner.call('queue_status')).counts,
    found: (await owner.call('list_issues', { query: 'webhooks' })).issues.map(({ identifier }) => identifier),
    landings: (await owner.call('list_landings')).landings,
    memories: (await owner.call('list_memories')).memories,
    // A restored store has no addresses, so only what the log holds is compared.
    channels: (await owner.call('list_channels')).channels.map(({ id, format, kinds }) => ({ id, format, kinds })),
  };
  for (const { identifier } of issues) {
    const { issue, checkpoint, comments, relations, ready, handoff, feedback, why } = await owner.call('get_issue', {
      identifier,
    });
    const { events } = await owner.call('issue_history', { identifier });
    const history = events.filter(({ data }) => !data.afterOutage);
    const { revision, ...lasting } = issue;
    const { job } = await owner.call('get_job', { identifier });
    const { standing } = why;
    const texts = { checkpoint, comments, handoff, feedback };
    answers[identifier] = { issue: lasting, ...texts, relations, ready, standing, job, history };
  }
  return answers;
}

/** The same for further projects, and the history of members, keys and logins. */
export async function otherAnswersOf(server, prefixes) {
  const owner = new Api(server.url, server.ownerKey);
  const { events } = await owner.call('audit_log', { log: 'directory', order: 'oldest', limit: 100 });
  const answers = { directory: events };
  for (const prefix of prefixes) answers[prefix] = await answersOf(owner.with({ 'dibs-project': prefix }));
  return answers;
}
