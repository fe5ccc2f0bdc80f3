import type { Result } from '#contract/operations';
import { type ErrorBody, quoted, Refusal } from '#contract/refusal';
import { parseIdentifier } from '#contract/vocabulary';
import { exitCodes, type OutputOptions, printNotice, printResult, printWarnings } from '../terminal/output.js';
import { statusInWords } from '../terminal/status-words.js';

type Saved = Result<'save_issue'>;
type Outcome = { identifier: string } & (Saved | ErrorBody);

export function savedInWords({ issue, canceled = [], rest = [] }: Saved): string {
  const more = rest.some((call) => call.arguments.status === 'canceled') ? ' and more' : '';
  const cascade = canceled.length > 0 ? `\nCanceled with it: ${canceled.join(', ')}${more}` : '';
  return `Saved ${issue.identifier} (${statusInWords(issue)}): ${issue.title}${cascade}`;
}

/** Saves one issue after the other. A refusal of one stops no other, but a server that is away stops all. */
export async function editSeveral(
  named: string[],
  options: OutputOptions,
  save: (identifier: string) => Promise<Saved>,
): Promise<void> {
  const identifiers = new Set(named.map(identifierOf));
  const issues: Outcome[] = [];
  let outage: Refusal | undefined;
  for (const identifier of identifiers) {
    try {
      if (outage) throw outage;
      const saved = await save(identifier);
      issues.push({ identifier, ...saved });
      printWarnings(saved.warnings);
      if (!options.json) printResult(options, saved, () => savedInWords(saved));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === 'UNAVAILABLE') outage ??= new Refusal(error.code, `Not tried, since ${identifier} failed.`);
      issues.push({ identifier, ...error.toBody() });
      if (!options.json) printNotice(`dibs: ${identifier}: ${error.messageForPerson} (${error.code})`);
      process.exitCode = exitCodes.failed;
    }
  }
  if (options.json) printResult(options, { issues }, () => '');
}

/** A text without its quotes arrives as further identifiers, so all are checked before any issue changes. */
function identifierOf(text: string): string {
  const parsed = parseIdentifier(text);
  if (parsed) return `${parsed.prefix}-${parsed.number}`;
  const next = 'Write it like ACME-27, and put quotes around a text of several words';
  throw new Refusal('INVALID', `${quoted(text)} is not an identifier, so nothing was changed. ${next}.`);
}
