import { quoted, Refusal } from '#contract/refusal';
import type { Route } from '../delivery/handover.js';
import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { jobOf } from '../jobs/events.js';
import { type Issue, landingOf } from '../model/issue.js';
import type { DecisionContext } from '../project/context.js';

/** A landing's check is its own evidence, and an epic with no change of its own has that of its children. */
export function requireEvidence(
  context: DecisionContext,
  node: IssueNode,
  route: Route,
  commit: string | undefined,
): void {
  if (route.toLand !== undefined || (route.skipped === 'no-change' && node.children?.size)) return;
  requireVerified(context, node.issue, commit);
}

/** With `requireVerify`, nobody's word finishes agent work. A person still closes what only a person can do. */
export function requireVerified({ project, caller }: DecisionContext, issue: Issue, named: string | undefined): void {
  if (!project.settings.requireVerify || (!issue.work && may(caller, 'overrule'))) return;
  const commit =
    named ?? landingOf(issue)?.commit ?? (issue.status === 'review' ? issue.submission?.commit : undefined);
  if (commit !== undefined && commit === jobOf(issue)?.verifiedCommit) return;
  const lack = commit === undefined ? 'no commit was handed over' : `commit ${quoted(commit)} has none`;
  throw Refusal.explaining(
    'VERIFY_REQUIRED',
    `This project finishes ${issue.identifier} only on a runner's passing check, and ${lack}.`,
    `Commit your work, ` +
      `release the issue, and have your user run \`dibs run --issue ${issue.identifier} --worker CMD --verify CMD\`.`,
  );
}
