/* eslint-disable @typescript-eslint/no-explicit-any */
// GitHub's routes over the forge in memory. An answer names the fields that matter, and the description fills in the rest.
import { isFault } from '#forge/port';
import type { Forge, ForgeCheck, ForgeComment, ForgeIssue, ForgePull } from '#forge/port';
import type { MemoryForge } from '#forge/testing/memory-forge';

export interface Call {
  world: MemoryForge;
  /** The forge as the token's owner. */
  forge: Forge;
  parameters: any;
  query: any;
  body: any;
  /** Cuts the asked page from a list, and links to the next. */
  page<T>(items: T[]): T[];
  /** The address of a file on another host. */
  store(text: string): string;
}

export class Reply {
  constructor(
    readonly status: number,
    readonly body?: unknown,
    readonly headers: Record<string, string> = {},
  ) {}
}

const web = 'https://github.example/acme/shop';
const api = 'https://github.example/api/v3/repos/acme/shop';
const user = (login: string | null) => (login === null ? null : { login });
const stamp = (time: string | null) => time?.replace('.000', '') ?? null;
const created = (body: unknown) => new Reply(201, body);

async function issueJson({ world }: Call, issue: ForgeIssue) {
  const links = issue.mayHaveLinks
    ? await world.as('dibs').links(issue.number)
    : { blockedBy: [], parent: null, subIssues: [] };
  return {
    id: issue.id,
    number: issue.number,
    html_url: `${web}/issues/${issue.number}`,
    repository_url: api,
    title: issue.title,
    body: issue.body || null,
    labels: issue.labels.map((name) => ({ name })),
    state: issue.state,
    state_reason: issue.closeReason,
    user: user(issue.author),
    comments: issue.commentCount,
    created_at: stamp(issue.createdAt),
    updated_at: stamp(issue.updatedAt),
    closed_at: stamp(issue.closedAt),
    parent_issue_url: links.parent && `${api}/issues/${links.parent}`,
    sub_issues_summary: { total: links.subIssues.length },
    issue_dependencies_summary: { total_blocked_by: links.blockedBy.length },
  };
}

const pullAsIssue = ({ number, title, state }: ForgePull) => ({
  id: number,
  number,
  title,
  state: state === 'open' ? 'open' : 'closed',
  pull_request: {},
});

function commentJson({ world }: Call, { id, issue, body, author, createdAt, updatedAt }: ForgeComment) {
  const place = world.allPulls().some(({ number }) => number === issue) ? 'pull' : 'issues';
  const html_url = `${web}/${place}/${issue}#issuecomment-${id}`;
  return { id, html_url, body, user: user(author), created_at: stamp(createdAt), updated_at: stamp(updatedAt) };
}

const listedPullJson = (pull: ForgePull) => ({
  number: pull.number,
  node_id: `PR_${pull.number}`,
  html_url: `${web}/pull/${pull.number}`,
  title: pull.title,
  body: pull.body || null,
  user: user(pull.author),
  state: pull.state === 'open' ? 'open' : 'closed',
  draft: pull.draft,
  head: { ref: pull.headBranch, label: `acme:${pull.headBranch}`, sha: pull.headCommit, repo: { id: 1 } },
  base: { ref: pull.baseBranch, repo: { id: 1 } },
  merged_at: pull.state === 'merged' ? '2020-01-01T00:00:00Z' : null,
  merge_commit_sha: pull.mergeCommit ?? 'f'.repeat(40),
});

const pullJson = (pull: ForgePull) => ({
  ...listedPullJson(pull),
  merged_by: user(pull.mergedBy),
  mergeable: { clean: true, conflicts: false, unknown: null }[pull.mergeability],
  mergeable_state: { clean: 'clean', conflicts: 'dirty', unknown: 'unknown' }[pull.mergeability],
});

/** A check whose name starts with `ci/` reports as a status, and any other as a job of Actions. */
const isStatus = ({ name }: ForgeCheck) => name.startsWith('ci/');
const conclusions = { pending: null, passed: 'success', failed: 'failure', skipped: 'skipped' };

function changedSince<T extends { updatedAt: string }>(items: T[], { since, sort, direction }: any): T[] {
  const from = since ? new Date(since).toISOString() : '';
  const listed = items.filter(({ updatedAt }) => updatedAt >= from);
  if (sort === 'updated') listed.sort((a, b) => Number(a.updatedAt > b.updatedAt) - Number(a.updatedAt < b.updatedAt));
  return direction === 'asc' ? listed : listed.reverse();
}

const linked = async (call: Call, numbers: number[]) =>
  Promise.all(call.page(numbers).map(async (number) => issueJson(call, await call.forge.issue(number))));

const repo = '/repos/{owner}/{repo}';
const issue = `${repo}/issues/{issue_number}`;
const pull = `${repo}/pulls/{pull_number}`;
const numberOf = ({ parameters }: Call) => Number(parameters.issue_number ?? parameters.pull_number);

export const routes: Record<string, (call: Call) => unknown> = {
  'GET /user': async ({ forge }) => ({ login: await forge.whoAmI() }),
  [`GET ${repo}`]: async ({ forge }) => ({
    full_name: 'acme/shop',
    html_url: web,
    clone_url: `${web}.git`,
    default_branch: 'main',
    has_issues: true,
    permissions: { pull: true, push: (await forge.repository()).canPush },
  }),
  [`GET ${repo}/collaborators/{username}/permission`]: async ({ forge, parameters: { username } }) =>
    username === 'nobody-at-all'
      ? new Reply(404, { message: `${username} is not a user` })
      : { permission: (await forge.canWrite(username)) ? 'write' : 'read' },

  [`GET ${repo}/issues`]: (call) => {
    const { state = 'open' } = call.query;
    const pulls = call.world.allPulls().map((each) => ({ ...each, updatedAt: '2020-01-01T00:00:00.000Z' }));
    const all = [...call.world.allIssues(), ...pulls].filter((each) => state === 'all' || each.state === state);
    return Promise.all(
      call
        .page(changedSince(all, call.query))
        .map((each) => ('draft' in each ? pullAsIssue(each) : issueJson(call, each))),
    );
  },
  [`POST ${repo}/issues`]: async (call) => created(await issueJson(call, await call.forge.createIssue(call.body))),
  [`GET ${repo}/issues/comments`]: (call) =>
    call.page(changedSince(call.world.allComments(), call.query)).map((each) => commentJson(call, each)),
  [`PATCH ${repo}/issues/comments/{comment_id}`]: async (call) =>
    commentJson(call, await call.forge.editComment(Number(call.parameters.comment_id), call.body.body)),
  [`GET ${issue}`]: async (call) => {
    const asPull = call.world.allPulls().find(({ number }) => number === numberOf(call));
    return asPull ? pullAsIssue(asPull) : issueJson(call, await call.forge.issue(numberOf(call)));
  },
  [`PATCH ${issue}`]: async (call) =>
    issueJson(call, await call.forge.editIssue(numberOf(call), { ...call.body, closeReason: call.body.state_reason })),
  [`POST ${issue}/labels`]: async (call) =>
    (await call.forge.editIssue(numberOf(call), { addLabels: call.body.labels })).labels.map((name) => ({ name })),
  [`DELETE ${issue}/labels/{name}`]: async (call) => {
    const { name } = call.parameters;
    if (!(await call.forge.issue(numberOf(call))).labels.includes(name))
      return new Reply(404, { message: 'Label does not exist' });
    return (await call.forge.editIssue(numberOf(call), { removeLabels: [name] })).labels.map((each) => ({
      name: each,
    }));
  },
  [`GET ${issue}/events`]: async (call) => {
    const { closedBy, reopenedBy } = await call.forge.actors(numberOf(call));
    const events = Object.entries({ closed: closedBy, reopened: reopenedBy });
    return events.filter(([, login]) => login).map(([event, login]) => ({ event, actor: user(login) }));
  },
  [`GET ${issue}/dependencies/blocked_by`]: async (call) =>
    linked(call, (await call.forge.links(numberOf(call))).blockedBy),
  [`GET ${issue}/sub_issues`]: async (call) => linked(call, (await call.forge.links(numberOf(call))).subIssues),
  [`GET ${issue}/comments`]: async (call) =>
    call.page(await call.forge.comments(numberOf(call))).map((each) => commentJson(call, each)),
  [`POST ${issue}/comments`]: async (call) =>
    created(commentJson(call, await call.forge.createComment(numberOf(call), call.body.body))),

  [`GET ${repo}/pulls`]: ({ world, query, page }) =>
    page(world.allPulls().filter((each) => `acme:${each.headBranch}` === query.head)).map(listedPullJson),
  [`POST ${repo}/pulls`]: async ({ forge, body: { head, base, title, body, draft } }) => {
    const { number } = await forge.openPull({ headBranch: head, baseBranch: base, title, body });
    if (!draft) await forge.markReady(number);
    return created(pullJson(await forge.pull(number)));
  },
  [`GET ${pull}`]: async (call) => pullJson(await call.forge.pull(numberOf(call))),
  [`PATCH ${pull}`]: async (call) => pullJson(await call.forge.editPull(numberOf(call), call.body)),
  [`GET ${pull}/reviews`]: async (call) =>
    call.page(await call.forge.reviews(numberOf(call))).map(({ id, author, state, commit, body, submittedAt }) => ({
      id,
      user: user(author),
      state: state.toUpperCase(),
      commit_id: commit,
      body,
      submitted_at: stamp(submittedAt),
    })),
  [`GET ${pull}/comments`]: async (call) =>
    call.page(
      (await call.forge.reviews(numberOf(call))).flatMap(({ id, comments }) =>
        comments.map(({ path, line, body }) => ({
          pull_request_review_id: id,
          path,
          body,
          original_line: line ?? 1,
          subject_type: line ? 'line' : 'file',
        })),
      ),
    ),
  [`PUT ${pull}/merge`]: async (call) => {
    try {
      const { mergeCommit } = await call.forge.merge(numberOf(call), {
        headCommit: call.body.sha,
        method: call.body.merge_method,
      });
      return { sha: mergeCommit, merged: true };
    } catch (error) {
      if (isFault(error, 'head-moved'))
        return new Reply(409, { message: 'Head branch was modified. Review and try the merge again.' });
      if (!isFault(error, 'not-mergeable')) throw error;
      return new Reply(405, {
        message: error.obstacle === 'conflicts' ? 'Pull Request is not mergeable' : error.message,
      });
    }
  },
  [`PUT ${pull}/merge-async`]: () =>
    new Reply(200, { status: 'enqueued', details: { message: 'In the merge queue.' } }),

  [`GET ${repo}/commits/{ref}/check-runs`]: async ({ forge, parameters, page }) => ({
    check_runs: page((await forge.checks(parameters.ref)).filter((each) => !isStatus(each))).map((check) => ({
      id: Number(check.logId ?? 1),
      name: check.name,
      status: check.state === 'pending' ? 'in_progress' : 'completed',
      conclusion: conclusions[check.state],
      output: { summary: check.summary },
      app: { slug: 'github-actions' },
    })),
  }),
  [`GET ${repo}/commits/{ref}/status`]: async ({ forge, parameters, page }) => ({
    state: 'pending',
    statuses: page((await forge.checks(parameters.ref)).filter(isStatus)).map((check) => ({
      context: check.name,
      state: conclusions[check.state] ?? 'pending',
      description: check.summary,
    })),
  }),
  [`GET ${repo}/actions/jobs/{job_id}/logs`]: async ({ forge, parameters, store }) => {
    const log = await forge.logTail({ logId: parameters.job_id } as ForgeCheck, Infinity);
    return new Reply(302, undefined, { location: store(log?.replace(/^/gm, '2020-01-01T00:00:00.1234567Z ') ?? '') });
  },
  [`GET ${repo}/branches/{branch}`]: async ({ forge, parameters }) => ({
    protection: { required_status_checks: { contexts: (await forge.branchRules(parameters.branch)).requiredChecks } },
  }),
  [`GET ${repo}/rules/branches/{branch}`]: async ({ forge, parameters }) => {
    const count = (await forge.branchRules(parameters.branch)).requiredApprovals;
    return count > 0 ? [{ type: 'pull_request', parameters: { required_approving_review_count: count } }] : [];
  },

  'GET /app': () => ({ slug: 'dibs' }),
  [`GET ${repo}/installation`]: () => ({ id: 7 }),
};
