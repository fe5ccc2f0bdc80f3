import { z } from 'zod';
import { apiRoot, repositoryPath, segment } from '../address.js';
import { Api, ignored, unless, untilEmpty } from '../http/api.js';
import { Refusal } from '../http/faults.js';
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
import { logBytes, plainLog, requireHead, RestForge } from '../rest-forge.js';
import { commentShape, isFromFork, listOf, pullFields } from '../shapes.js';
import type { PullFields } from '../shapes.js';
import { giteaCanWrite } from './access.js';
import { Migration } from './migration.js';
import { giteaPager } from './pager.js';
import { GiteaSender } from './sender.js';
import * as shapes from './shapes.js';

const reviewStates: Record<string, ForgeReview['state']> = {
  APPROVED: 'approved',
  REQUEST_CHANGES: 'changes_requested',
  COMMENT: 'commented',
};

export class GiteaForge extends RestForge implements Forge {
  protected readonly issueShape = shapes.issue;
  protected readonly pullShape = shapes.pull;
  protected readonly issueQuery = { type: 'issues' };
  protected readonly pagers = {
    issues: giteaPager(this.api, {
      path: `${this.path}/issues`,
      query: { type: 'issues', state: 'all' },
      shape: shapes.issue,
      newestFirst: true,
    }),
    comments: giteaPager(this.api, {
      path: `${this.path}/issues/comments`,
      query: {},
      shape: commentShape,
      newestFirst: false,
    }),
  };
  private readonly migration = new Migration(this.api, this.path);
  private readonly sender: GiteaSender;
  private readonly fullName: string;

  constructor(connection: ForgeConnection, token: string, options: ForgeOptions) {
    const sender = new GiteaSender(token, options);
    super(new Api(apiRoot(connection), sender), repositoryPath(connection.repository));
    this.sender = sender;
    this.fullName = connection.repository.toLowerCase();
  }

  repository(): Promise<ForgeRepository> {
    return this.api.get(this.path, shapes.repository);
  }

  async whoAmI(): Promise<string> {
    return (await this.api.get('/user', z.object({ login: z.string() }))).login;
  }

  protected askCanWrite(login: string): Promise<boolean> {
    return giteaCanWrite(this.api, this.path, login);
  }

  override async changes(cursor: string | null): Promise<ForgeChanges> {
    const changes = await super.changes(cursor);
    const issues = await this.migration.disown(changes.issues);
    return { ...changes, issues, comments: await this.migration.disown(changes.comments) };
  }

  override async issue(number: number): Promise<ForgeIssue> {
    const [issue] = await this.migration.disown([await super.issue(number)]);
    return issue!;
  }

  async actors(number: number): Promise<IssueActors> {
    const { state } = await this.issue(number);
    // Without a page, Gitea gives the whole timeline.
    const events = await this.api.get(`${this.path}/issues/${number}/timeline`, listOf(shapes.event));
    const lastBy = (type: string): string | null => events.findLast((event) => event?.type === type)?.user ?? null;
    return {
      closedBy: state === 'closed' ? lastBy('close') : null,
      reopenedBy: state === 'open' ? lastBy('reopen') : null,
    };
  }

  async links(number: number): Promise<IssueLinks> {
    const path = `${this.path}/issues/${number}/dependencies`;
    const blockers = await this.api.list(path, listOf(shapes.blocker), {}, untilEmpty).catch(async (error: unknown) => {
      if (!isFault(error, 'gone', 'moved')) throw error;
      // A repository with dependencies switched off answers as if the issue were gone.
      await this.issue(number);
      return [];
    });
    const own = blockers.filter(
      (each) => !each.pull_request && each.repository?.full_name.toLowerCase() === this.fullName,
    );
    return { blockedBy: own.map((each) => each.number), parent: null, subIssues: [] };
  }

  async createIssue({ title, body, labels = [] }: Parameters<Forge['createIssue']>[0]): Promise<ForgeIssue> {
    const fields = { title, body, labels: await this.labelIds(labels) };
    return (await this.api.write('POST', `${this.path}/issues`, fields, shapes.issue)).item;
  }

  async editIssue(
    number: number,
    { title, body, state, addLabels = [], removeLabels = [] }: IssueEdit,
  ): Promise<ForgeIssue> {
    const path = `${this.path}/issues/${number}`;
    const issue = await this.issue(number);
    const added = addLabels.filter((name) => !issue.labels.includes(name));
    if (added.length > 0)
      await this.api.write('POST', `${path}/labels`, { labels: await this.labelIds(added) }, ignored);
    if (removeLabels.length > 0)
      for (const { id, name } of await this.api.get(`${path}/labels`, listOf(shapes.label)))
        if (removeLabels.includes(name)) await this.api.write('DELETE', `${path}/labels/${id}`, undefined, ignored);
    if ((title ?? body ?? state) === undefined) return this.issue(number);
    return (await this.api.write('PATCH', path, { title, body, state }, shapes.issue)).item;
  }

  async comments(number: number): Promise<ForgeComment[]> {
    const request = this.api.get(`${this.path}/issues/${number}/comments`, listOf(commentShape));
    return this.migration.disown((await this.ofItem(this.ofIssue(number, request))).map(({ item }) => item));
  }

  override createComment(number: number, body: string): Promise<ForgeComment> {
    return this.ofIssue(number, super.createComment(number, body));
  }

  async findPull(headBranch: string): Promise<ForgePull | null> {
    const newest = (pulls: PullFields[]): ForgePull | undefined =>
      pulls
        .filter((pull) => !isFromFork(pull))
        .map(shapes.giteaPullOf)
        .sort((a, b) => b.number - a.number)
        .find((pull) => pull.headBranch === headBranch);
    const path = `${this.path}/pulls`;
    const shape = listOf(pullFields);
    // Gitea cannot list by head branch, and reading every closed pull request would cost more with each one.
    const found =
      newest(await this.api.list(path, shape, { state: 'open' })) ??
      newest((await this.api.page(path, shape, { state: 'closed', sort: 'recentupdate' }, 1)).items);
    // The list does not say who merged it.
    return found?.state === 'merged' ? this.pull(found.number) : (found ?? null);
  }

  async openPull({ headBranch, baseBranch, title, body }: Parameters<Forge['openPull']>[0]): Promise<ForgePull> {
    const fields = { head: headBranch, base: baseBranch, title: `WIP: ${shapes.withoutDraftMark(title)}`, body };
    return this.ofItem(this.api.write('POST', `${this.path}/pulls`, fields, shapes.pull)).catch((error: unknown) => {
      if (!isFault(error, 'gone')) throw error;
      throw new ForgeFault(
        'invalid',
        `Gitea has no branch ${headBranch} or ${baseBranch}, or pull requests are switched off.`,
      );
    });
  }

  async editPull(number: number, edit: Parameters<Forge['editPull']>[1]): Promise<ForgePull> {
    const { draft } = await this.pull(number);
    const title = edit.title && `${draft ? 'WIP: ' : ''}${shapes.withoutDraftMark(edit.title)}`;
    return this.api.write('PATCH', `${this.path}/pulls/${number}`, { ...edit, title }, shapes.pull);
  }

  async markReady(number: number): Promise<void> {
    const { draft, title } = await this.pull(number);
    if (draft) await this.api.write('PATCH', `${this.path}/pulls/${number}`, { title }, ignored);
  }

  async checks(commit: string): Promise<ForgeCheck[]> {
    const checks = await this.api.list(`${this.path}/commits/${segment(commit)}/status`, shapes.checks, {}, untilEmpty);
    // Gitea's own Actions link by path.
    return checks.map((check) =>
      check.url?.startsWith('/') ? { ...check, url: new URL(this.api.root).origin + check.url } : check,
    );
  }

  async logTail({ logId }: ForgeCheck, maxCharacters: number): Promise<string | null> {
    const [, commit, jobPage, runPage] = /^(\w+)((\/actions\/runs\/\d+)\/jobs\/\d+)$/.exec(logId ?? '') ?? [];
    if (!commit || !jobPage || !runPage) return null;
    const jobId = await this.findJob(commit, runPage, jobPage).catch(unless(['gone', 'forbidden'], undefined));
    // Anybody but the repository's owner is left with the page's own download, which needs a public repository.
    const url =
      jobId === undefined
        ? `${this.api.root.replace(/api\/v1$/, '')}${this.fullName}${jobPage}/logs`
        : `${this.api.root}${this.path}/actions/jobs/${jobId}/logs`;
    // A failed check is worth telling even if its log is too slow to come.
    const log = await this.sender.tail(url, logBytes(maxCharacters)).catch(unless(['outage'], null));
    return log?.ok && !log.headers.get('content-type')?.includes('html')
      ? plainLog(await log.text(), maxCharacters)
      : null;
  }

  async reviews(number: number): Promise<ForgeReview[]> {
    const path = `${this.path}/pulls/${number}/reviews`;
    const reviews: ForgeReview[] = [];
    for (const review of await this.ofItem(this.api.list(path, listOf(shapes.review)))) {
      const state = reviewStates[review.state];
      if (!state) continue;
      reviews.push({
        id: review.id,
        url: review.html_url,
        author: review.user,
        authorCanWrite: await this.canWrite(review.user),
        state: review.dismissed ? 'dismissed' : state,
        commit: review.commit_id || null,
        body: review.body,
        submittedAt: review.submitted_at,
        comments:
          review.comments_count > 0
            ? await this.api.get(`${path}/${review.id}/comments`, listOf(shapes.reviewComment))
            : [],
      });
    }
    return reviews;
  }

  branchRules(branch: string): Promise<BranchRules> {
    return this.api.get(`${this.path}/branches/${segment(branch)}`, shapes.branchRules);
  }

  async merge(number: number, { headCommit, method, title, message }: Merge): Promise<{ mergeCommit: string }> {
    requireHead(headCommit);
    const fields = { Do: method, head_commit_id: headCommit, MergeTitleField: title, MergeMessageField: message };
    await this.api
      .write('POST', `${this.path}/pulls/${number}/merge`, fields, ignored)
      .catch(async (error: unknown) => {
        throw await this.mergeFault(error, number, headCommit);
      });
    const { mergeCommit } = await this.pull(number);
    if (mergeCommit === null)
      throw new ForgeFault('outage', `Gitea took the merge of #${number}, but does not show it yet.`);
    return { mergeCommit };
  }

  /** A status links to a job's page, whose numbers are not the ids that the API takes. */
  private async findJob(commit: string, runPage: string, jobPage: string): Promise<number | undefined> {
    const path = `${this.path}/actions/runs`;
    const run = (await this.api.list(path, shapes.runs, { head_sha: commit })).find(({ html_url }) =>
      html_url.endsWith(runPage),
    );
    const jobs = run ? await this.api.list(`${path}/${run.id}/jobs`, shapes.jobs) : [];
    return jobs.find(({ html_url }) => html_url.endsWith(jobPage))?.id;
  }

  /** Asked for the comments of a deleted issue, Gitea answers with a server's error. */
  private async ofIssue<T>(number: number, request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      if (error instanceof Refusal && error.status === 500)
        await this.ofItem(this.api.get(`${this.path}/issues/${number}`, ignored));
      throw error;
    }
  }

  /** Gitea takes labels by id, and passes over those that it does not know. */
  private async labelIds(names: string[]): Promise<number[]> {
    if (names.length === 0) return [];
    const labels = await this.api.list(`${this.path}/labels`, listOf(shapes.label));
    if (names.some((name) => !labels.some((label) => label.name === name))) {
      const ofOrganization = this.api.list(`/orgs/${this.fullName.split('/')[0]}/labels`, listOf(shapes.label));
      labels.push(...(await ofOrganization.catch(unless(['gone', 'forbidden'], []))));
    }
    const ids: number[] = [];
    for (const name of new Set(names)) {
      const known = labels.find((label) => label.name === name);
      ids.push(
        (known ?? (await this.api.write('POST', `${this.path}/labels`, { name, color: '#ededed' }, shapes.label))).id,
      );
    }
    return ids;
  }
}
