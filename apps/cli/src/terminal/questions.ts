import { Refusal } from '#contract/refusal';
import { safeText } from './output.js';

/** Asks on standard error, which keeps standard output for the result. */
export interface Questions {
  /** Enter gives the suggestion, which is yes unless it is named. */
  confirm(message: string, suggestion?: boolean): Promise<boolean>;
  text(message: string, suggestion: string, complaint: (text: string) => string | undefined): Promise<string>;
  secret(message: string): Promise<string>;
  one(message: string, choices: Choice[], suggestion: string): Promise<string>;
  some(message: string, choices: Choice[], suggestion: string[]): Promise<string[]>;
}

type Choice = { value: string; label: string };

/** Undefined where nobody is there to answer. */
export async function questions(): Promise<Questions | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  const clack = await import('@clack/prompts');
  const asked = (message: string): { message: string; output: NodeJS.WriteStream } => ({
    message: safeText(message),
    output: process.stderr,
  });
  const answer = async <Answer>(question: Promise<Answer | symbol>): Promise<Answer> => {
    const given = await question;
    if (typeof given === 'symbol') throw new Refusal('INVALID', 'Canceled. Run the command again to go on.');
    return given;
  };
  return {
    confirm: (message, initialValue = true) => answer<boolean>(clack.confirm({ ...asked(message), initialValue })),
    text: (message, suggestion, complaint) =>
      answer<string>(
        clack.text({
          ...asked(message),
          placeholder: suggestion,
          defaultValue: suggestion,
          validate: (text) => complaint(text || suggestion),
        }),
      ),
    secret: (message) => answer<string>(clack.password(asked(message))),
    one: (message, options, initialValue) => answer<string>(clack.select({ ...asked(message), options, initialValue })),
    some: (message, options, initialValues) =>
      answer<string[]>(clack.multiselect({ ...asked(message), options, initialValues, required: false })),
  };
}
