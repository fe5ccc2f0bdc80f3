import { z } from 'zod';
import type { ForgeCheck, ForgePull } from '../port.js';
import { issueFields, issueOf, listOf, login, pullFields, pullOf, repositoryShape, text, time } from '../shapes.js';
import type { PullFields } from '../shapes.js';

export const repository = repositoryShape({
  merge: 'allow_merge_commits',
  squash: 'allow_squash_merge',
  rebase: 'allow_rebase',
});

export const issue = issueFields.transform((fields) => issueOf(fields, { closeReason: null, mayHaveLinks: true }));

export const blocker = z.object({
  number: z.number(),
  repository: z.object({ full_name: z.string() }).nullish(),
  pull_request: z.object({}).nullish(),
});

export const label = z.object({ id: z.number(), name: z.string() });

export const event = z.object({ type: z.string(), user: login }).nullable();

/** A draft is a pull request whose title starts so. */
export function withoutDraftMark(title: string): string {
  return title.replace(/^(\s*(WIP:|\[WIP\]))+\s*/i, '');
}

export function giteaPullOf(fields: PullFields): ForgePull {
  const pull = pullOf(fields);
  return {
    ...pull,
    title: withoutDraftMark(pull.title),
    // Once the branch is deleted, `ref` names the pull request's own reference.
    headBranch: fields.head.label || pull.headBranch,
    mergeability: pull.draft ? 'unknown' : pull.mergeability,
  };
}

export const pull = pullFields.transform(giteaPullOf);

const checkStates: Record<string, ForgeCheck['state']> = {
  pending: 'pending',
  success: 'passed',
  skipped: 'skipped',
};

export const checks = z
  .object({
    statuses: listOf(z.object({ context: z.string(), status: z.string(), description: text, target_url: text })),
    sha: text,
  })
  .transform(({ statuses, sha }) =>
    statuses.map(({ context, status, description, target_url }): ForgeCheck => {
      const job = /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(target_url);
      return {
        name: context,
        // Gitea itself does not merge on a warning.
        state: checkStates[status] ?? 'failed',
        summary: description,
        url: target_url || null,
        logId: job && `${sha}${job[0]}`,
      };
    }),
  );

export const runs = z
  .object({ workflow_runs: listOf(z.object({ id: z.number(), html_url: z.string() })) })
  .transform(({ workflow_runs }) => workflow_runs);

export const jobs = z
  .object({ jobs: listOf(z.object({ id: z.number(), html_url: z.string() })) })
  .transform(({ jobs }) => jobs);

export const review = z.object({
  id: z.number(),
  html_url: text,
  user: login,
  state: z.string(),
  dismissed: z.boolean(),
  commit_id: text,
  body: text,
  submitted_at: time,
  comments_count: z.number(),
});

export const reviewComment = z
  .object({ path: z.string(), body: text, position: z.number(), original_position: z.number() })
  .transform(({ path, body, position, original_position }) => ({
    path,
    line: position || original_position || null,
    body,
  }));

export const branchRules = z
  .object({
    required_approvals: z.number(),
    enable_status_check: z.boolean(),
    status_check_contexts: listOf(z.string()),
  })
  .transform((branch) => ({
    requiredChecks: branch.enable_status_check ? branch.status_check_contexts : [],
    requiredApprovals: branch.required_approvals,
  }));
