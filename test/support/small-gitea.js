// As much of Gitea's API as connecting and an outsider's issues need, for what must run without Gitea.
import { once } from 'node:events';
import { createServer } from 'node:http';

export class SmallGitea {
  slug = 'acme/shop';
  issues = [];
  server = createServer((request, response) => this.answer(request, response));

  static async start() {
    const gitea = new SmallGitea();
    await once(gitea.server.listen(0, '127.0.0.1'), 'listening');
    gitea.url = `http://127.0.0.1:${gitea.server.address().port}`;
    return gitea;
  }

  /** The arguments of `connect_forge`. */
  get connection() {
    return { kind: 'gitea', slug: this.slug, url: this.url, credential: 'made-up-token' };
  }

  /** Files or edits an issue, as someone without write access. */
  save(number, title, body) {
    const at = new Date().toISOString();
    const facts = { id: number, number, state: 'open', labels: [], comments: 0, user: { login: 'stranger' } };
    const times = { created_at: this.issues[number - 1]?.created_at ?? at, updated_at: at };
    this.issues[number - 1] = {
      ...facts,
      ...times,
      title,
      body,
      html_url: `${this.url}/${this.slug}/issues/${number}`,
    };
  }

  close() {
    this.server.close().closeAllConnections();
  }

  answer(request, response) {
    const path = new URL(request.url, this.url).pathname.replace('/api/v1', '').replace(`/repos/${this.slug}`, '');
    const found = request.method === 'GET' ? this.read(path) : undefined;
    response.writeHead(found ? 200 : 403, { 'content-type': 'application/json', 'x-total-count': found?.length ?? 0 });
    response.end(JSON.stringify(found ?? { message: 'It is only read' }));
  }

  read(path) {
    if (path === '/user') return { login: 'dibs' };
    if (path === '/issues') return this.issues.toReversed();
    if (/^\/issues\/\d+$/.test(path)) return this.issues[path.split('/')[2] - 1];
    if (path.endsWith('/permission')) return { permission: path.includes('/dibs/') ? 'write' : 'read' };
    if (path !== '') return [];
    const page = `${this.url}/${this.slug}`;
    const flags = {
      private: false,
      archived: false,
      has_issues: true,
      original_url: '',
      created_at: '2020-01-01T00:00:00Z',
    };
    return { full_name: this.slug, html_url: page, clone_url: `${page}.git`, default_branch: 'main', ...flags };
  }
}
