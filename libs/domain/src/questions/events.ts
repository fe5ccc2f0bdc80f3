import { asStated, issueEventType, type Move } from '../model/events.js';
import { reasonCharacters, showAsComment } from '../model/issue.js';
import { excerpt, quote } from '../model/words.js';

export const questionEvents = {
  QuestionAsked: issueEventType<Move & { question: string; options?: string[] }>({
    version: 2,
    texts: ['question'],
    words: ({ question }) => `asked a person: ${quote(question)}`,
    move: asStated,
    feedback: () => 'question',
    evolve(issue, { position, actor, data }, before) {
      showAsComment(issue, { position });
      issue.lapsesInARow = 0;
      const reason = excerpt(data.question, reasonCharacters);
      issue.parking = { waitingFor: 'answer', from: before.status, reason, askedIn: position, asker: actor.member };
    },
  }),
  QuestionAnswered: issueEventType<Move & { answer: string }>({
    version: 2,
    texts: ['answer'],
    words: ({ answer, status }) => `answered: ${quote(answer)}; back to ${status}`,
    move: asStated,
    feedback: () => 'answer',
    evolve: showAsComment,
  }),
};
