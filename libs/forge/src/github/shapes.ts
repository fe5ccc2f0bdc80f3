import { z } from 'zod';
import type { CloseReason, ForgeCheck } from '../port.js';
import { issueFields, issueOf, login, pullFields, pullOf, repositoryShape, text, time } from '../shapes.js';

export const repository = repositoryShape({
  merge: 'allow_merge_commit',
  squash: 'allow_squash_merge',
  rebase: 'allow_rebase_merge',
});

const closeReasons: CloseReason[] = ['completed', 'not_planned', 'duplicate'];

/** An older Enterprise Server has none of these counts, and no links either. */
export const linkCounts = z.object({
  parent_issue_url: z.string().nullish(),
  sub_issues_summary: z.object({ total: z.number() }).nullish(),
  issue_dependencies_summary: z.object({ total_blocked_by: z.number() }).nullish(),
  repository_url: z.string(),
});

export const issue = issueFields
  .extend({ ...linkCounts.shape, state_reason: z.string().nullish() })
  .transform((fields) =>
    issueOf(fields, {
      closeReason: (fields.state === 'closed' && closeReasons.find((reason) => reason === fields.state_reason)) || null,
      mayHaveLinks: Boolean(
        fields.parent_issue_url ||
        fields.sub_issues_summary?.total ||
        fields.issue_dependencies_summary?.total_blocked_by,
      ),
    }),
  );

export const linkedIssue = z.object({ number: z.number(), repository_url: z.string() });

export const event = z.object({ event: z.string(), actor: login });

export const pull = pullFields.transform(pullOf);

const conclusions: Record<string, ForgeCheck['state']> = { success: 'passed', neutral: 'skipped', skipped: 'skipped' };

const checkRun = z
  .object({
    id: z.number(),
    name: z.string(),
    status: z.string(),
    conclusion: text,
    html_url: text,
    output: z.object({ title: text, summary: text, text }),
    app: z.object({ slug: text }).nullish(),
    check_suite: z.object({ id: z.number() }).nullish(),
  })
  .transform((run) => {
    const check: ForgeCheck = {
      name: run.name,
      state: run.status === 'completed' ? (conclusions[run.conclusion] ?? 'failed') : 'pending',
      summary: [run.output.title, run.output.summary].filter(Boolean).join('\n'),
      url: run.html_url || null,
      // A run of Actions is a job with the same id. Other Apps put their log in the run's text.
      logId: run.app?.slug === 'github-actions' ? `job ${run.id}` : run.output.text ? `run ${run.id}` : null,
    };
    return { check, id: run.id, suite: run.check_suite?.id, canceled: run.conclusion === 'cancelled' };
  });
export type CheckRun = z.output<typeof checkRun>;

export const checkRuns = z.object({ check_runs: z.array(checkRun) }).transform(({ check_runs }) => check_runs);

const statusStates: Record<string, ForgeCheck['state']> = { success: 'passed', pending: 'pending' };

export const statuses = z
  .object({
    statuses: z.array(z.object({ context: z.string(), state: z.string(), description: text, target_url: text })),
  })
  .transform((combined) =>
    combined.statuses.map((status): ForgeCheck => ({
      name: status.context,
      state: statusStates[status.state] ?? 'failed',
      summary: status.description,
      url: status.target_url || null,
      logId: null,
    })),
  );

export const review = z.object({
  id: z.number(),
  html_url: z.string(),
  user: login,
  state: z.string(),
  commit_id: text,
  body: text,
  submitted_at: time.nullish(),
});

export const reviewComment = z
  .object({
    pull_request_review_id: z.number().nullable(),
    path: z.string(),
    body: text,
    line: z.number().nullish(),
    original_line: z.number().nullish(),
    subject_type: text,
  })
  .transform(({ pull_request_review_id: reviewId, path, body, line, original_line, subject_type }) => ({
    reviewId,
    // The line in the commit that was reviewed. `line` follows later pushes, and is null once outdated.
    comment: { path, line: subject_type === 'file' ? null : (original_line ?? line ?? null), body },
  }));

export const protectedChecks = z
  .object({
    protection: z.object({ required_status_checks: z.object({ contexts: z.array(z.string()) }).nullish() }).nullish(),
  })
  .transform(({ protection }) => protection?.required_status_checks?.contexts ?? []);

export const rule = z.object({
  parameters: z
    .object({
      required_approving_review_count: z.number().optional(),
      required_status_checks: z.array(z.object({ context: z.string() })).optional(),
    })
    .optional(),
});
