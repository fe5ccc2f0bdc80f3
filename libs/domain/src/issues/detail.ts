import type { Holder, Relation, Why } from '#contract/results';
import { whyOf } from '../dispatch/why.js';
import type { FeedbackRef } from '../model/issue.js';
import type { DecisionContext } from '../project/context.js';
import { holderOf, type IssueRef, refOf, relationsOf } from '../project/describe.js';

export interface DetailRef {
  issue: IssueRef;
  checkpointIn: number | null;
  handoffIn: number | null;
  commentsIn: number[];
  feedback: FeedbackRef[];
  holder: Holder | null;
  reclaimCount: number;
  relations: Relation[];
  ready: boolean;
  why: Why;
}

export function detailOf(context: DecisionContext, identifier: string): DetailRef {
  const { project } = context;
  const node = project.node(identifier);
  const { issue } = node;
  return {
    issue: refOf(project, node),
    checkpointIn: issue.checkpoint?.position ?? null,
    handoffIn: issue.handoff?.position ?? null,
    commentsIn: issue.comments,
    feedback: issue.feedback,
    holder: issue.claim && holderOf(issue.claim),
    reclaimCount: issue.reclaimCount,
    relations: relationsOf(project, node),
    ready: node.standing === 'ready',
    why: whyOf(context, node),
  };
}
