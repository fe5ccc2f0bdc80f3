import { randomBytes } from 'node:crypto';
import { openForge } from '#forge/open';
import type { ForgeConnection } from '#forge/port';

/** The Gitea that all suites share. Each test makes users and repositories of its own. */
export const gitea: { url: string; admin: string; database: string } = JSON.parse(process.env.DIBS_TEST_GITEA_SERVER!);

/** What a token needs for everything that Dibs does. */
export const dibsScopes = ['write:repository', 'write:issue', 'read:user', 'read:organization'];

const unique = (name: string) => `${name}-${randomBytes(3).toString('hex')}`;
const basic = (credentials: string) => `Basic ${Buffer.from(credentials).toString('base64')}`;

// eslint-disable-next-line @typescript-eslint/no-explicit-any
async function call(authorization: string, method: string, path: string, body?: object): Promise<any> {
  const headers = { authorization, 'content-type': 'application/json' };
  const response = await fetch(`${gitea.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
  return text === '' ? undefined : JSON.parse(text);
}

export class GiteaUser {
  /** Has `dibsScopes`. */
  token = '';
  private readonly password = randomBytes(12).toString('hex');

  private constructor(readonly login: string) {}

  /** The login is `name` with a random ending. */
  static async create(name: string) {
    const user = new GiteaUser(unique(name));
    const account = { username: user.login, email: `${user.login}@example.com`, password: user.password };
    await call(basic(gitea.admin), 'POST', '/admin/users', { ...account, must_change_password: false });
    user.token = (await user.createToken()).token;
    return user;
  }

  /** Calls Gitea's API as this user, with every scope. `path` follows /api/v1. */
  api(method: string, path: string, body?: object) {
    return call(basic(`${this.login}:${this.password}`), method, path, body);
  }

  remove() {
    return call(basic(gitea.admin), 'DELETE', `/admin/users/${this.login}`);
  }

  async createToken(scopes = dibsScopes) {
    const made = await this.api('POST', `/users/${this.login}/tokens`, { name: unique('token'), scopes });
    return { token: made.sha1 as string, revoke: () => this.api('DELETE', `/users/${this.login}/tokens/${made.id}`) };
  }
}

export class GiteaRepository {
  private constructor(
    readonly owner: GiteaUser,
    readonly fullName: string,
  ) {}

  /** Has a README on main, unless it is `empty`. */
  static async create(owner: GiteaUser, { empty = false, hidden = false, writers = [] as GiteaUser[] } = {}) {
    const made = await owner.api('POST', '/user/repos', { name: unique('shop'), auto_init: !empty, private: hidden });
    const repository = new GiteaRepository(owner, made.full_name);
    for (const writer of writers) await repository.grant(writer, 'write');
    return repository;
  }

  /** Calls the API as the owner or as `user`. `path` follows /repos/OWNER/REPO. */
  api(method: string, path: string, body?: object, user = this.owner) {
    return user.api(method, `/repos/${this.fullName}${path}`, body);
  }

  connection(user = this.owner): ForgeConnection {
    return { kind: 'gitea', url: gitea.url, repository: this.fullName, credential: { token: user.token } };
  }

  /** The port as `user` sees it, for filing, editing, commenting and merging as that person. */
  as(user: GiteaUser) {
    return openForge(this.connection(user));
  }

  /** An address for git, with the user's token in it. */
  remote(user = this.owner) {
    return `${gitea.url.replace('//', `//${user.login}:${user.token}@`)}/${this.fullName}.git`;
  }

  grant(user: GiteaUser, permission: 'read' | 'write' | 'admin') {
    return this.api('PUT', `/collaborators/${user.login}`, { permission });
  }

  /** Nobody may push to the branch, and a merge needs these checks and approvals. */
  protect(branch: string, { checks = [] as string[], approvals = 0 } = {}) {
    return this.api('POST', '/branch_protections', {
      rule_name: branch,
      enable_push: false,
      enable_status_check: checks.length > 0,
      status_check_contexts: checks,
      required_approvals: approvals,
      block_on_rejected_reviews: true,
      block_admin_merge_override: true,
    });
  }

  /** Commits a new file to `branch`, which is made from `from` if that is given. Returns the commit. */
  async addFile(branch: string, path: string, text: string, from?: string): Promise<string> {
    const branches = from ? { branch: from, new_branch: branch } : { branch };
    const content = Buffer.from(text).toString('base64');
    return (await this.api('POST', `/contents/${path}`, { ...branches, content, message: `Add ${path}` })).commit.sha;
  }

  setStatus(
    commit: string,
    context: string,
    state: 'pending' | 'success' | 'failure' | 'error' | 'skipped',
    description = '',
  ) {
    return this.api('POST', `/statuses/${commit}`, { context, state, description });
  }

  /** Reviews the present head, unless `commit` names another. */
  review(
    number: number,
    user: GiteaUser,
    event: 'APPROVED' | 'REQUEST_CHANGES' | 'COMMENT' | 'PENDING',
    review: { body?: string; commit?: string; comments?: { path: string; line: number | null; body: string }[] } = {},
  ) {
    const comments = review.comments?.map(({ path, line, body }) => ({ path, body, new_position: line }));
    const fields = { event, body: review.body ?? '', commit_id: review.commit, comments };
    return this.api('POST', `/pulls/${number}/reviews`, fields, user);
  }

  block(number: number, blocker: number) {
    const [owner, repo] = this.fullName.split('/');
    return this.api('POST', `/issues/${number}/dependencies`, { owner, repo, index: blocker });
  }
}
