import { Agent, sleep } from './agent.js';

/** Answers the questions in the inbox. Two of them race for each. */
export class Person extends Agent {
  /** A question's id is its position in the log. */
  lastQuestionId = 0;

  async work() {
    while (!this.run.isOver) {
      await this.answerAll();
      await sleep(this.random() * 1000);
    }
  }

  /** Resolves to the number of questions that it found. */
  async answerAll() {
    const questions = (await this.call('inbox', () => ({}))).result?.questions ?? [];
    for (const question of questions) {
      this.lastQuestionId = question.questionId;
      await this.call('answer_question', (answer) => ({ ...question, answer }));
    }
    return questions.length;
  }

  summaryOf(body) {
    const questions = body.questions?.map(({ identifier, questionId }) => ({ identifier, questionId }));
    return questions ? { questions } : super.summaryOf(body);
  }
}
