import { Module } from '@nestjs/common';
import { countInbox } from '#domain/overview/inbox';
import { answerQuestion, askPerson } from '#domain/questions/questions';
import { bind, handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { inbox } from './inbox.js';

const nextAfterAsking = 'Your claim has ended. Do not wait for the answer: call next_issue for other work.';

const bindings = [
  bind('ask_person', Decisions, (decisions, call) => decisions.aboutIssue(call, askPerson, { next: nextAfterAsking })),
  bind('answer_question', Decisions, (decisions, call) => decisions.aboutIssue(call, answerQuestion)),
  bind('inbox', Decisions, inbox),
  inProject('count_inbox', countInbox),
];

@Module({ imports: [CallsModule], providers: handlersOf(bindings) })
export class QuestionsModule {
  static readonly bindings = bindings;
}
