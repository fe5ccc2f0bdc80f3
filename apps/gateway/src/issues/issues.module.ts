import { Module } from '@nestjs/common';
import { nextAfterHandover } from '#contract/finishing';
import type { Result } from '#contract/operations';
import { saveComment } from '#domain/comments/comments';
import { addRelation, removeRelation } from '#domain/issues/links';
import { saveIssue } from '#domain/issues/save-issue';
import { savePlan } from '#domain/issues/save-plan';
import { knownRepositories } from '#domain/repositories/filing';
import { bind, handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { issueReceipt } from '../calls/receipts.js';
import { getIssue } from './get-issue.js';
import { issueHistory } from './issue-history.js';
import { listIssues } from './list-issues.js';

const bindings = [
  bind('get_issue', Decisions, getIssue),
  bind('list_issues', Decisions, listIssues),
  bind('issue_history', Decisions, issueHistory),
  bind('save_issue', Decisions, async (decisions, call) => {
    const answer = await decisions.inProject(call, (context) => saveIssue(context, call.args), issueReceipt());
    const presenter = decisions.presenterFor(call);
    const result: Result<'save_issue'> = { ...answer, issue: await presenter.issue(answer.issue) };
    if (call.args.status === 'done' && result.issue.waitingFor === 'landing') result.next = nextAfterHandover;
    presenter.allow(result, 'unblocked', () => ({ tool: 'list_issues', arguments: { ready: true } }));
    const parent = result.issue.identifier;
    presenter.allow(result, 'canceled', () => ({ tool: 'list_issues', arguments: { parent, status: 'canceled' } }));
    presenter.allow(result, 'kept', () => ({ tool: 'list_issues', arguments: { parent, status: 'open' } }));
    return presenter.fit(result);
  }),
  inProject('save_plan', savePlan),
  inProject('list_repositories', ({ project }) => ({ repositories: knownRepositories(project) })),
  bind('save_comment', Decisions, async (decisions, call) => {
    const { commentIn } = await decisions.inProject(call, (context) => saveComment(context, call.args));
    const presenter = decisions.presenterFor(call);
    return presenter.fit<Result<'save_comment'>>({ comment: await presenter.comment(call.args.identifier, commentIn) });
  }),
  bind('add_relation', Decisions, (decisions, call) => decisions.aboutIssue(call, addRelation)),
  bind('remove_relation', Decisions, (decisions, call) => decisions.aboutIssue(call, removeRelation)),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class IssuesModule {
  static readonly bindings = bindings;
}
