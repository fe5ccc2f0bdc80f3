import { forgeCaller } from '../model/forge-actor.js';
import { connectForge } from '../forge/connections.js';
import { connections } from '../forge/events.js';
import { recordEnding, recordOpened, recordSighting } from '../shipping/following.js';
import { errandOf, followedThrough } from '../shipping/looks.js';

const webUrl = 'https://forge.example/acme/shop';

/** A step of a random history: the gateway looks at one pull request, and the forge shows what `deed` says. */
export function followPullRequest(queue, { deed, which }) {
  const { project, person } = queue;
  if (connections.of(project).length === 0) {
    const wanted = { kind: 'gitea', url: webUrl, slug: 'acme/shop', webUrl, account: 'dibs', repository: null };
    queue.commit(() => connectForge(person.context, wanted));
  }
  const [{ id: connection }] = connections.of(project);
  const followed = followedThrough(project, connection);
  if (followed.length === 0) return;

  const errand = errandOf(project, followed.at(-1 - (which % followed.length)), connection);
  const decide = (record, ...facts) =>
    queue.commit(() => record({ ...person.context, caller: forgeCaller }, errand, ...facts));
  const number = queue.log.length;
  if (errand.pullRequest?.state !== 'open') {
    if (!errand.shipped) return;
    decide(recordOpened, { connection, number, url: `${webUrl}/pulls/${number}` });
  }
  const ending = (state) => ({ state, headCommit: errand.lastHead, mergeCommit: null, mergedBy: null });
  if (deed === 'is merged' || deed === 'is closed') return decide(recordEnding, ending(deed.slice(3)));

  const request = { id: number, url: webUrl, author: 'ana', authorCanWrite: true, state: 'changes_requested' };
  const seen = {
    draft: false,
    headCommit: errand.lastHead,
    baseBranch: 'main',
    mergeability: 'clean',
    checks: [{ name: 'test', state: { fails: 'failed', runs: 'pending' }[deed] ?? 'passed', summary: '', url: null }],
    reviews: deed === 'is rejected' ? [{ ...request, commit: null, body: 'Nearly.', comments: [] }] : [],
    rules: { approvals: 0, checks: [] },
    othersHaveChecks: false,
  };
  const { next } = decide(recordSighting, seen);
  if (next === 'close') decide(recordEnding, ending('closed'));
  if (next === 'merge') decide(recordEnding, ending('merged'), true);
}
