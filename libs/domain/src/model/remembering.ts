const answersKept = 1000;

/** For a pure function that the calls of one batch ask the same again and again. */
export function remembering<Input, Answer>(compute: (input: Input) => Answer): (input: Input) => Answer {
  const answers = new Map<Input, Answer>();
  return (input) => {
    let answer = answers.get(input);
    if (answer === undefined) {
      if (answers.size === answersKept) answers.clear();
      answers.set(input, (answer = compute(input)));
    }
    return answer;
  };
}
