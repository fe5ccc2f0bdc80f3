/** Each question gets one answer, which was meant for it, and which the issue's next holder is told. */
export function* wrongAnswers({ events, callsByMark, lost }) {
  const openQuestions = new Map();
  const untoldAnswers = new Map();
  for (const { type, stream, mark, position } of events) {
    if (type === 'QuestionAsked') {
      if (openQuestions.has(stream)) yield `unanswered question: event ${openQuestions.get(stream)}`;
      openQuestions.set(stream, position);
    } else if (type === 'QuestionAnswered') {
      if (callsByMark.get(mark)?.args.questionId !== openQuestions.get(stream) || !openQuestions.has(stream))
        yield `wrong answer: ${mark}, in event ${position}, was not meant for the open question`;
      openQuestions.delete(stream);
      untoldAnswers.set(stream, mark);
    } else if (type === 'IssueClaimed' && untoldAnswers.has(stream)) {
      const grant = callsByMark.get(mark)?.result;
      if (grant?.issue && !lost.marks.has(mark) && !grant.answers?.includes(untoldAnswers.get(stream)))
        yield `untold answer: the grant of ${mark} lacks ${untoldAnswers.get(stream)}`;
      untoldAnswers.delete(stream);
    }
  }
  for (const position of openQuestions.values()) yield `unanswered question: event ${position}`;
}
