// As much of Gitea's pull requests as their way from a draft to a merge needs, for what must run without Gitea.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SmallGitea } from './small-gitea.js';

export class SmallGiteaWithPulls extends SmallGitea {
  pulls = [];
  /** Where each branch is. */
  heads = {};
  /** The one check's status, by commit. */
  statuses = {};

  static async start() {
    const gitea = new SmallGiteaWithPulls();
    await once(gitea.server.listen(0, '127.0.0.1'), 'listening');
    gitea.url = `http://127.0.0.1:${gitea.server.address().port}`;
    return gitea;
  }

  /** Hands a commit over, does a lander's part for it, and waits for the round that follows. */
  async ship({ owner, agent }, identifier, commit) {
    const { branch } = await agent('author').call('claim_issue', { identifier });
    await agent('author').call('save_issue', { identifier, status: 'done', commit, note: 'Ready' });
    this.heads[branch] = commit;
    const { landingToken } = await owner.call('start_landing');
    await owner.call('ship_landing', { landingToken, identifier, commit, head: commit, branch, base: 'main' });
    await owner.call('end_landing', { landingToken });
    await owner.call('sync_forge');
  }

  async answer(request, response) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    const path = pathname.replace(`/api/v1/repos/${this.slug}`, '');
    if (!/^\/(pulls|commits|branches)\b/.test(path)) return super.answer(request, response);
    const fields = JSON.parse((await text(request)) || '{}');
    const found = this.act(request.method, path, fields, searchParams);
    response.writeHead(200, { 'content-type': 'application/json', 'x-total-count': found.length ?? 0 });
    response.end(JSON.stringify(found));
  }

  act(method, path, fields, query) {
    const [, kind, name, part] = path.split('/');
    if (kind === 'branches') return { required_approvals: 0, enable_status_check: false, status_check_contexts: [] };
    if (kind === 'commits') {
      const status = Number(query.get('page') ?? 1) === 1 && this.statuses[name];
      return { sha: name, statuses: status ? [{ context: 'test', status }] : [] };
    }
    if (name === undefined && method === 'GET')
      return this.pulls.filter(({ state }) => state === query.get('state')).map((pull) => this.shown(pull));
    if (name === undefined) this.pulls.push({ ...fields, number: this.pulls.length + 1, state: 'open' });
    const pull = name === undefined ? this.pulls.at(-1) : this.pulls[name - 1];
    if (part === 'reviews') return [];
    if (part === 'merge') Object.assign(pull, { state: 'closed', merged_at: new Date().toISOString() });
    else if (method === 'PATCH') Object.assign(pull, fields);
    return this.shown(pull);
  }

  shown(pull) {
    const end = (ref) => ({ ref, label: ref, sha: this.heads[ref] ?? '', repo: { id: 1 } });
    return {
      ...pull,
      html_url: `${this.url}/${this.slug}/pulls/${pull.number}`,
      user: { login: 'dibs' },
      draft: pull.title.startsWith('WIP:'),
      head: end(pull.head),
      base: end(pull.base),
      mergeable: true,
      merge_commit_sha: 'f'.repeat(40),
    };
  }
}
