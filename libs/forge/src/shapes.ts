// What GitHub's and Gitea's answers have in common.
import { z } from 'zod';
import type { ForgeComment, ForgeIssue, ForgePull, ForgeRepository, MergeMethod } from './port.js';

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
export const time = z.iso.datetime({ offset: true }).transform((value) => new Date(value).toISOString());
/** Gitea's placeholder for a deleted account has a negative id. */
export const login = z
  .object({ login: z.string(), id: z.number().optional() })
  .nullish()
  .transform((user) => (!user || user.id === -1 ? 'ghost' : user.login));

/** Gitea sends null for some empty lists. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);
}

/** A list's entry. Both forges list pull requests and their comments among issues and theirs. */
export interface Listed<T> {
  item: T;
  ofPull: boolean;
}

export const issueFields = z.object({
  id: z.number(),
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: text,
  labels: listOf(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
  state: z.enum(['open', 'closed']),
  user: login,
  comments: z.number(),
  created_at: time,
  updated_at: time,
  closed_at: time.nullish(),
  pull_request: z.object({}).nullish(),
});

export function issueOf(
  fields: z.output<typeof issueFields>,
  own: Pick<ForgeIssue, 'closeReason' | 'mayHaveLinks'>,
): Listed<ForgeIssue> {
  const { id, number, title, body, labels, state } = fields;
  const item = {
    id,
    number,
    url: fields.html_url,
    title,
    body,
    labels,
    state,
    author: fields.user,
    createdAt: fields.created_at,
    updatedAt: fields.updated_at,
    closedAt: state === 'closed' ? (fields.closed_at ?? null) : null,
    commentCount: fields.comments,
    ...own,
  };
  return { item, ofPull: Boolean(fields.pull_request) };
}

const commentPlace = /\/(issues|pulls?)\/(\d+)#[^/]*$/;

export const commentShape: z.ZodType<Listed<ForgeComment>> = z
  .object({
    id: z.number(),
    html_url: z.string().regex(commentPlace),
    body: text,
    user: login,
    created_at: time,
    updated_at: time,
  })
  .transform(({ id, html_url: url, body, user, created_at, updated_at }) => {
    const [, place, number] = commentPlace.exec(url) ?? [];
    const item = { id, issue: Number(number), url, body, author: user, createdAt: created_at, updatedAt: updated_at };
    return { item, ofPull: place !== 'issues' };
  });

const branch = z.object({ ref: z.string(), label: text, sha: text, repo: z.object({ id: z.number() }).nullish() });

export const pullFields = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: text,
  user: login,
  state: z.enum(['open', 'closed']),
  draft: z.boolean().default(false),
  head: branch,
  base: branch,
  mergeable: z.boolean().nullish(),
  merged_at: z.string().nullish(),
  merged_by: login,
  merge_commit_sha: z.string().nullish(),
});
export type PullFields = z.output<typeof pullFields>;

export function pullOf(fields: PullFields): ForgePull {
  const merged = Boolean(fields.merged_at);
  const known = typeof fields.mergeable === 'boolean' && fields.state === 'open';
  return {
    number: fields.number,
    url: fields.html_url,
    title: fields.title,
    body: fields.body,
    author: fields.user,
    state: merged ? 'merged' : fields.state,
    draft: fields.draft,
    headBranch: fields.head.ref,
    headCommit: fields.head.sha,
    baseBranch: fields.base.ref,
    mergeability: known ? (fields.mergeable ? 'clean' : 'conflicts') : 'unknown',
    // Before a merge, GitHub has its trial merge here.
    mergeCommit: merged ? (fields.merge_commit_sha ?? null) : null,
    mergedBy: merged ? fields.merged_by : null,
  };
}

export function isFromFork({ head, base }: PullFields): boolean {
  return !head.repo || head.repo.id !== base.repo?.id;
}

/** `allows` names the field that switches each way of merging on. GitHub hides them from some credentials. */
export function repositoryShape(allows: Record<MergeMethod, string>): z.ZodType<ForgeRepository> {
  return z
    .looseObject({
      full_name: z.string(),
      html_url: z.string(),
      clone_url: z.string(),
      default_branch: z.string(),
      private: z.boolean(),
      archived: z.boolean(),
      has_issues: z.boolean(),
      permissions: z.object({ push: z.boolean(), pull: z.boolean() }).nullish(),
    })
    .transform((fields) => ({
      fullName: fields.full_name,
      url: fields.html_url,
      cloneUrl: fields.clone_url,
      defaultBranch: fields.default_branch,
      private: fields.private,
      archived: fields.archived,
      hasIssues: fields.has_issues && !fields.external_tracker,
      // An App is told that it may do nothing, not even the reading that it has just done.
      canPush: fields.permissions?.pull ? fields.permissions.push : null,
      mergeMethods: (['merge', 'squash', 'rebase'] as const).filter((method) => fields[allows[method]] !== false),
    }));
}
