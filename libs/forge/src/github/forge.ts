import { z } from 'zod';
import { apiRoot, repositoryPath, segment } from '../address.js';
import { readChanges } from '../changes.js';
import { Api, ignored, unless } from '../http/api.js';
import { Wire } from '../http/wire.js';
import { ForgeFault, isFault } from '../port.js';
import type {
  BranchRules,
  Forge,
  ForgeChanges,
  ForgeCheck,
  ForgeComment,
  ForgeConnection,
  ForgeIssue,
  ForgeOptions,
} from '../port.js';
import type { ForgePull, ForgeRepository, ForgeReview, IssueActors, IssueEdit, IssueLinks, Merge } from '../port.js';
import { requireHead, RestForge } from '../rest-forge.js';
import { commentShape, isFromFork, listOf, pullFields } from '../shapes.js';
import { AppTokens } from './app-token.js';
import { readChecks, readLogTail } from './checks.js';
import { githubPager } from './pager.js';
import { GitHubSender } from './sender.js';
import type { TokenSource } from './sender.js';
import * as shapes from './shapes.js';

const reviewStates: Record<string, ForgeReview['state']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes_requested',
  COMMENTED: 'commented',
  DISMISSED: 'dismissed',
};

export class GitHubForge extends RestForge implements Forge {
  protected readonly issueShape = shapes.issue;
  protected readonly pullShape = shapes.pull;
  protected readonly issueQuery = { sort: 'created', direction: 'desc' };
  protected readonly pagers = {
    issues: githubPager(this.api, { path: `${this.path}/issues`, query: { state: 'all' }, shape: shapes.issue }),
    comments: githubPager(this.api, { path: `${this.path}/issues/comments`, query: {}, shape: commentShape }),
  };
  private readonly app: AppTokens | null;
  private readonly wire: Wire;
  private readonly owner: string;

  constructor(connection: ForgeConnection, options: ForgeOptions) {
    const { url, repository, credential } = connection;
    const root = apiRoot(connection);
    const tokens: TokenSource =
      'app' in credential
        ? new AppTokens({ url, repository, app: credential.app }, options)
        : { token: async () => credential.token };
    super(new Api(root, new GitHubSender(root, tokens, options)), repositoryPath(repository));
    this.app = tokens instanceof AppTokens ? tokens : null;
    this.wire = new Wire(options);
    this.owner = repository.split('/')[0]!;
  }

  repository(): Promise<ForgeRepository> {
    return this.api.get(this.path, shapes.repository);
  }

  async whoAmI(): Promise<string> {
    if (this.app) return this.app.login();
    const user = z.object({ login: z.string() });
    // An installation's token, such as a workflow's, is no user. Only GraphQL names it.
    const me =
      (await this.api.get('/user', user).catch(unless(['forbidden'], null))) ??
      (await this.graphql('query { viewer { login } }', {}, z.object({ viewer: user }))).viewer;
    return me.login;
  }

  /** An issue's `author_association` will not do: a member of the organization may have no more than read access. */
  protected async askCanWrite(login: string): Promise<boolean> {
    if (login.endsWith('[bot]') && login === (await this.whoAmI())) return true;
    const path = `${this.path}/collaborators/${segment(login)}/permission`;
    const access = await this.ofItem(this.api.get(path, z.object({ permission: z.string() }))).catch(
      unless(['gone'], null),
    );
    return ['admin', 'maintain', 'write', 'push'].includes(access?.permission ?? '');
  }

  /** `emulate`, on which people try GitHub offline, cannot list a whole repository's comments. It lists each issue's. */
  override async changes(cursor: string | null): Promise<ForgeChanges> {
    try {
      return await super.changes(cursor);
    } catch (error) {
      if (!isFault(error, 'gone') || !error.message.includes(`${this.path}/issues/comments`)) throw error;
      const changes = await readChanges({ issues: this.pagers.issues }, cursor);
      for (const { number, commentCount } of changes.issues)
        if (commentCount > 0) changes.comments.push(...(await this.comments(number)));
      return changes;
    }
  }

  async actors(number: number): Promise<IssueActors> {
    const { state } = await this.issue(number);
    const events = await this.api.list(`${this.path}/issues/${number}/events`, listOf(shapes.event));
    const lastBy = (kind: string): string | null => events.findLast(({ event }) => event === kind)?.actor ?? null;
    return {
      closedBy: state === 'closed' ? lastBy('closed') : null,
      reopenedBy: state === 'open' ? lastBy('reopened') : null,
    };
  }

  async links(number: number): Promise<IssueLinks> {
    const path = `${this.path}/issues/${number}`;
    const issue = await this.ofItem(this.api.get(path, shapes.linkCounts));
    const listed = async (list: string, count = 0): Promise<number[]> => {
      const linked = count > 0 ? await this.api.list(`${path}/${list}`, listOf(shapes.linkedIssue)) : [];
      return linked.filter((each) => each.repository_url === issue.repository_url).map((each) => each.number);
    };
    const [, parentRepository, parent] = /^(.*)\/issues\/(\d+)$/.exec(issue.parent_issue_url ?? '') ?? [];
    return {
      blockedBy: await listed('dependencies/blocked_by', issue.issue_dependencies_summary?.total_blocked_by),
      parent: parentRepository === issue.repository_url ? Number(parent) : null,
      subIssues: await listed('sub_issues', issue.sub_issues_summary?.total),
    };
  }

  async createIssue({ title, body, labels }: Parameters<Forge['createIssue']>[0]): Promise<ForgeIssue> {
    return (await this.api.write('POST', `${this.path}/issues`, { title, body, labels }, shapes.issue)).item;
  }

  async editIssue(number: number, edit: IssueEdit): Promise<ForgeIssue> {
    const { title, body, state, addLabels = [], removeLabels = [] } = edit;
    const path = `${this.path}/issues/${number}`;
    // The same routes would edit a pull request of that number.
    await this.issue(number);
    if (addLabels.length > 0) await this.api.write('POST', `${path}/labels`, { labels: addLabels }, ignored);
    for (const name of removeLabels)
      await this.api
        .write('DELETE', `${path}/labels/${segment(name)}`, undefined, ignored)
        .catch(unless(['gone'], null));
    if ((title ?? body ?? state) === undefined) return this.issue(number);
    const reason = state === 'closed' ? (edit.closeReason ?? 'completed') : undefined;
    return (await this.api.write('PATCH', path, { title, body, state, state_reason: reason }, shapes.issue)).item;
  }

  async comments(number: number): Promise<ForgeComment[]> {
    const request = this.api.list(`${this.path}/issues/${number}/comments`, listOf(commentShape));
    return (await this.ofItem(request)).map(({ item }) => item);
  }

  async findPull(headBranch: string): Promise<ForgePull | null> {
    const listed = await this.api.list(`${this.path}/pulls`, listOf(pullFields), {
      state: 'all',
      head: `${this.owner}:${headBranch}`,
    });
    const own = listed
      .filter((pull) => !isFromFork(pull) && pull.head.ref === headBranch)
      .sort((a, b) => b.number - a.number);
    const found = own.find((pull) => pull.state === 'open') ?? own[0];
    // The list says neither whether it can be merged nor who merged it.
    return found ? this.pull(found.number) : null;
  }

  openPull({ headBranch, baseBranch, title, body }: Parameters<Forge['openPull']>[0]): Promise<ForgePull> {
    return this.api.write(
      'POST',
      `${this.path}/pulls`,
      { head: headBranch, base: baseBranch, title, body, draft: true },
      shapes.pull,
    );
  }

  editPull(number: number, { title, body, state }: Parameters<Forge['editPull']>[1]): Promise<ForgePull> {
    return this.ofItem(this.api.write('PATCH', `${this.path}/pulls/${number}`, { title, body, state }, shapes.pull));
  }

  async markReady(number: number): Promise<void> {
    const shape = z.object({ node_id: z.string(), draft: z.boolean().optional() });
    const pull = await this.ofItem(this.api.get(`${this.path}/pulls/${number}`, shape));
    const mutation =
      'mutation ($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }';
    if (pull.draft) await this.graphql(mutation, { id: pull.node_id }, ignored);
  }

  checks(commit: string): Promise<ForgeCheck[]> {
    return readChecks(this.api, this.path, commit);
  }

  logTail(check: ForgeCheck, maxCharacters: number): Promise<string | null> {
    return readLogTail(this.api, this.wire, this.path, check, maxCharacters);
  }

  async reviews(number: number): Promise<ForgeReview[]> {
    const path = `${this.path}/pulls/${number}`;
    const listed = await this.ofItem(this.api.list(`${path}/reviews`, listOf(shapes.review)));
    const comments = listed.length > 0 ? await this.api.list(`${path}/comments`, listOf(shapes.reviewComment)) : [];
    const reviews: ForgeReview[] = [];
    for (const review of listed) {
      const state = reviewStates[review.state];
      if (!state || !review.submitted_at) continue;
      reviews.push({
        id: review.id,
        url: review.html_url,
        author: review.user,
        authorCanWrite: await this.canWrite(review.user),
        state,
        commit: review.commit_id || null,
        body: review.body,
        submittedAt: review.submitted_at,
        comments: comments.filter(({ reviewId }) => reviewId === review.id).map(({ comment }) => comment),
      });
    }
    // A review has its place in the list from when it was begun.
    return reviews.sort((a, b) => a.submittedAt.localeCompare(b.submittedAt));
  }

  /** A branch can have both a protection and rulesets. Some plans have no rulesets, and refuse the question. */
  async branchRules(branch: string): Promise<BranchRules> {
    const protectedChecks = await this.api.get(`${this.path}/branches/${segment(branch)}`, shapes.protectedChecks);
    const rules = await this.api
      .list(`${this.path}/rules/branches/${segment(branch)}`, listOf(shapes.rule))
      .catch(unless(['gone', 'forbidden'], []));
    const ruleChecks = rules
      .flatMap((rule) => rule.parameters?.required_status_checks ?? [])
      .map(({ context }) => context);
    return {
      requiredChecks: [...new Set([...protectedChecks, ...ruleChecks])],
      requiredApprovals: Math.max(0, ...rules.map((rule) => rule.parameters?.required_approving_review_count ?? 0)),
    };
  }

  async merge(number: number, { headCommit, method, title, message }: Merge): Promise<{ mergeCommit: string }> {
    requireHead(headCommit);
    const path = `${this.path}/pulls/${number}`;
    const fields = { sha: headCommit, merge_method: method, commit_title: title, commit_message: message };
    try {
      return { mergeCommit: (await this.api.write('PUT', `${path}/merge`, fields, z.object({ sha: z.string() }))).sha };
    } catch (error) {
      const fault = await this.mergeFault(error, number, headCommit);
      if (!isFault(fault, 'not-mergeable') || fault.obstacle !== 'refused') throw fault;
      if (/merge queue/i.test(fault.message) && (await this.enqueue(path, headCommit)))
        throw new ForgeFault('not-mergeable', `#${number} was sent to the merge queue, and is not merged yet.`, {
          obstacle: 'later',
        });
      // GitHub's words are the same for several obstacles, which only the pull request tells apart.
      const { mergeable_state: state } = await this.api.get(path, z.object({ mergeable_state: z.string() }));
      const obstacle = state === 'dirty' ? 'conflicts' : state === 'behind' ? 'behind' : 'refused';
      throw new ForgeFault('not-mergeable', fault.message, { obstacle });
    }
  }

  /** Asking again is harmless: GitHub answers 409 or 200 for one that is on its way. */
  private enqueue(path: string, headCommit: string): Promise<boolean> {
    const body = { sha: headCommit, merge_action: 'merge_queue' };
    const request = this.api.send(
      { method: 'PUT', url: `${this.api.root}${path}/merge-async`, body, isRead: false },
      409,
    );
    return request.then(() => true, unless(['gone', 'invalid'], false));
  }

  private async graphql<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T> {
    const url = `${this.api.root.replace(/\/api\/v3$/, '/api')}/graphql`;
    const answer = await this.api.send({
      method: 'POST',
      url,
      body: { query, variables },
      isRead: query.startsWith('query'),
    });
    return this.api.parse(answer, z.object({ data: shape })).data;
  }
}
