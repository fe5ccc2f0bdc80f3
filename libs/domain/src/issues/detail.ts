import type { Preview } from '#contract/operations/previews';
import type { RoleBrief } from '#contract/org';
import type { PullRequestInfo } from '#contract/pull-requests';
import type { Holder, Relation, Why } from '#contract/results';
import { backgroundOf, type BackgroundRef } from '../claims/background.js';
import { pullRequestInfo } from '../delivery/pull-request.js';
import { whyOf } from '../dispatch/why.js';
import type { FeedbackRef } from '../model/issue.js';
import { itemsOf } from '../model/pile.js';
import { roleBriefOf } from '../org/staff.js';
import { previewsOf } from '../previews/previews.js';
import type { DecisionContext } from '../project/context.js';
import { holderOf, type IssueRef, refOf, relationsOf } from '../project/describe.js';

export interface DetailRef {
  issue: IssueRef;
  checkpointIn: number | null;
  handoffIn: number | null;
  commentsIn: number[];
  feedback: FeedbackRef[];
  background: BackgroundRef;
  holder: Holder | null;
  reclaimCount: number;
  relations: Relation[];
  ready: boolean;
  why: Why;
  pullRequest?: PullRequestInfo;
  role?: RoleBrief | null;
  previews?: Preview[];
}

/** `starts` says where a list of its background begins. */
export function detailOf(context: DecisionContext, identifier: string, starts?: Record<string, number>): DetailRef {
  const { project } = context;
  const node = project.node(identifier);
  const { issue } = node;
  return {
    issue: refOf(project, node),
    checkpointIn: issue.checkpoint?.position ?? null,
    handoffIn: issue.handoff?.position ?? null,
    commentsIn: itemsOf(issue.comments),
    feedback: itemsOf(issue.feedback),
    background: backgroundOf(project, node, starts),
    holder: issue.claim && holderOf(issue.claim),
    reclaimCount: issue.reclaimCount,
    relations: relationsOf(project, node),
    ready: node.standing === 'ready',
    why: whyOf(context, node),
    pullRequest: pullRequestInfo(project, issue),
    role: roleBriefOf(project, issue),
    ...previewsOf(issue, project.now),
  };
}
