import type { Refusal } from '#contract/refusal';

export const exitCodes = { done: 0, failed: 1, wrongUsage: 2, nothingReady: 3 } as const;

export interface OutputOptions {
  json?: boolean;
}

/** Shows control and direction characters as escapes, so that nobody's text can steer a terminal. Line breaks stay. */
export function safeText(text: string): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replaceAll('\r\n', '\n').replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escape);
}

/** Prints a command's result: as JSON with `--json`, and otherwise as `render` words it. Its warnings go first. */
export function printResult(options: OutputOptions, result: object, render: () => string): void {
  printWarnings((result as { warnings?: string[] }).warnings);
  printResultAlone(options, result, render);
}

/** For a command that has too many warnings to print them all. */
export function printResultAlone(options: OutputOptions, result: object, render: () => string): void {
  process.stdout.write(`${safeText(options.json ? JSON.stringify(result, null, 2) : render())}\n`);
}

/** For progress, warnings and advice, which are no part of the result. */
export function printNotice(text: string): void {
  process.stderr.write(`${safeText(text)}\n`);
}

export function printError(refusal: Refusal, asJson: boolean): void {
  printNotice(asJson ? JSON.stringify(refusal.toBody()) : `dibs: ${refusal.messageForPerson} (${refusal.code})`);
}

const printedWarnings = new Set<string>();

/** Each is printed once, so a command may warn early of what its result will hold too. */
export function printWarnings(warnings: string[] = []): void {
  for (const warning of warnings) {
    if (!printedWarnings.has(warning)) printNotice(`warning: ${warning}`);
    printedWarnings.add(warning);
  }
}
