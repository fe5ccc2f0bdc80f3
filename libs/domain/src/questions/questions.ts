import type { Arguments } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { IssueSummary } from '#contract/results';
import { authorsLane, backToAuthor } from '../claims/authors.js';
import { requireHolder } from '../claims/fence.js';
import { ending } from '../claims/leases.js';
import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { isOpen, questionOf } from '../model/issue.js';
import { maskSecrets } from '../model/masking.js';
import { type DecisionContext, emit } from '../project/context.js';
import { summaryOf } from '../project/describe.js';

export function askPerson(context: DecisionContext, args: Arguments<'ask_person'>): { issue: IssueSummary } {
  const node = context.project.node(args.identifier);
  const { member } = requireHolder(context, node, args.claimToken);
  const { issue } = node;
  const lane = backToAuthor(context, issue, member);
  // A runner's question is whatever its worker printed.
  const question = may(context.caller, 'runJobs') ? maskSecrets(args.question) : args.question;
  const options = args.options?.length ? [...new Set(args.options)] : undefined;
  emit(context, node, {
    type: 'QuestionAsked',
    data: { status: 'blocked', question, options, ...lane, ...ending(issue) },
  });
  return { issue: summaryOf(context.project, node) };
}

export function answerQuestion(context: DecisionContext, args: Arguments<'answer_question'>): { issue: IssueSummary } {
  const node = context.project.node(args.identifier);
  const { identifier } = node.issue;
  const question = questionOf(node.issue);
  if (!question) {
    const why = isOpen(node.issue) ? 'it may have been answered already' : `it is ${node.issue.status}`;
    const cause = `${identifier} has no open question: ${why}.`;
    throw Refusal.advising('NOT_ELIGIBLE', cause, 'commentInstead');
  }
  if ((args.questionId ?? question.askedIn) !== question.askedIn)
    throw Refusal.advising('CONFLICT', `${identifier} now has another question than the one you read.`, 'readAgain');
  recordAnswer(context, node, args.answer);
  return { issue: summaryOf(context.project, node) };
}

export function recordAnswer(context: DecisionContext, node: IssueNode, answer: string): void {
  const { issue } = node;
  const status = issue.parking!.from === 'review' ? 'review' : 'todo';
  // A lane that somebody chose while the question was open stands.
  const isChosen = issue.assignee !== null && !issue.laneBorrowed;
  const lane = isChosen ? {} : authorsLane(context, questionOf(issue)!.asker);
  emit(context, node, { type: 'QuestionAnswered', data: { status, answer, ...lane } });
}
