import { filesMatching } from './model-files.js';

/** The rules of questions and memories, as definitions. It is part of the naive model, and knows `TestQueue`'s keys. */
export class NaiveQuestions {
  memories = [];

  foldMemory({ type, data, position }) {
    if (type === 'MemoryAdded') this.memories.push({ position, paths: data.paths });
    else this.memories = this.memories.filter((memory) => `mem-${memory.position}` !== data.id);
  }

  /** Before the event's fields are copied into the issue. */
  fold(issue, { type, data, actor }) {
    if (type === 'QuestionAsked') issue.question = { asker: actor.member, wasReview: issue.status === 'review' };
    else if (data.status !== undefined) issue.question = undefined;
  }

  violation(issue, { type, data, actor }) {
    const { question } = issue;
    if (type === 'QuestionAsked') return !data.ended && 'it is asked without ending a claim';
    if (type === 'QuestionAnswered') {
      if (!question) return 'it has no question';
      if (data.status !== (question.wasReview ? 'review' : 'todo')) return 'it returns to another status';
      if ((data.assignee ?? question.asker) !== question.asker) return "it returns to another's lane";
    }
    const isEnded = question && data.status !== undefined && data.status !== 'canceled';
    return isEnded && !actor.keyId?.endsWith('_person') && 'no person ends its wait for an answer';
  }

  /** The positions of those that an issue must be told, oldest first. */
  memoriesFor(issue) {
    const files = issue.touches.flatMap(filesMatching);
    const applies = ({ paths }) =>
      paths.length === 0 || paths.flatMap(filesMatching).some((one) => files.includes(one));
    return this.memories.filter(applies).map(({ position }) => position);
  }
}
