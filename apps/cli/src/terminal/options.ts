import { type Command, InvalidArgumentError, Option } from 'commander';

export function projectOption(): Option {
  return new Option('-p, --project <prefix>', 'the project');
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function positiveNumber(max: number): (text: string) => number {
  return (text) => {
    if (/^(\d+|\d*\.\d+)$/.test(text) && Number(text) > 0 && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a number above 0 and up to ${max}, such as 2.5.`);
  };
}

/** For an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

export function projectCommand(parent: Command, name: string, description: string, ...usage: string[]): Command {
  return parent
    .command(name)
    .description(description)
    .addOption(projectOption())
    .addHelpText('after', examples(...usage));
}

type Action = (...args: never[]) => Promise<void>;

/** An action whose code is loaded only when it runs, which keeps every other command quick to start. */
export function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => (await load())[name](...(args as never[]));
}
