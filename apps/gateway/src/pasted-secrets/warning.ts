import { setImmediate as letOthersRun } from 'node:timers/promises';
import { jsonBytes } from '#contract/bytes';
import { quoted } from '#contract/refusal';
import { someOf } from '#domain/model/words';

/** The arguments whose text goes into the log. Others hold names, tokens, or credentials that are kept elsewhere. */
const textArguments = new Set(
  'title body note handoff noDependency labels addLabels rules question options answer text message output instructions'.split(
    ' ',
  ),
);
/** The arguments that list things with such texts. */
const listArguments = new Set(['issues', 'comments']);

/** Every secret has a long word in it, and most notes have none. */
const longWord = /\S{16}/;

/** Other calls wait for one window at most. Windows overlap by more than the longest secret, a private key. */
const windowCharacters = 32_000;
const overlapCharacters = 11_000;
/** A look at any text costs about as much as this many characters of one. */
const leastCharacters = 500;

/** With it, a result that fills `limits.resultBytes` stays under 20,000 bytes. */
const maxWarningBytes = 420;

/** Loaded by the first text that needs them. */
let rules: Promise<typeof import('./rules.js')> | undefined;

export interface Text {
  text: string;
  argument: string;
  /** Which issue of a list it belongs to. */
  owner?: string;
}

/** The texts of a call that are worth showing to the rules. For most calls there are none. */
export function textsToCheck(args: object, owner?: string, texts: Text[] = []): Text[] {
  for (const argument in args) {
    const value = (args as Record<string, unknown>)[argument];
    if (textArguments.has(argument)) {
      const text = Array.isArray(value) ? value.join('\n') : value;
      if (typeof text === 'string' && longWord.test(text)) texts.push({ text, argument, owner });
    } else if (listArguments.has(argument) && Array.isArray(value)) {
      for (const item of value as Record<string, string | undefined>[])
        textsToCheck(item, owner ?? item.ref ?? item.identifier ?? item.id, texts);
    }
  }
  return texts;
}

/** Says where the texts seem to hold a secret, without repeating it. */
export async function secretWarning(texts: Text[]): Promise<string | undefined> {
  const { kindOfSecretIn } = await (rules ??= import('./rules.js'));
  const places = new Set<string>();
  let charactersInARow = 0;
  for (const { text, argument, owner } of texts) {
    let kind: string | undefined;
    for (const window of windowsOf(text)) {
      charactersInARow += Math.max(window.length, leastCharacters);
      if (charactersInARow > windowCharacters) {
        await letOthersRun();
        charactersInARow = window.length;
      }
      if ((kind = kindOfSecretIn(window))) break;
    }
    if (kind === undefined) continue;
    const mayNameOwner = owner !== undefined && kindOfSecretIn(owner) === undefined;
    places.add(`the ${argument}${mayNameOwner ? ` of ${quoted(owner)}` : ''} (${kind})`);
  }
  return places.size === 0 ? undefined : inWords([...places]);
}

export function* windowsOf(text: string): Generator<string> {
  for (let start = 0; ; start += windowCharacters - overlapCharacters) {
    yield text.slice(start, start + windowCharacters);
    if (start + windowCharacters >= text.length) return;
  }
}

function inWords(places: string[]): string {
  const naming = (where: string): string =>
    `What looks like a secret is in ${where}. It was saved, and stays in the project's history even if you edit ` +
    'the text. If it is real, rotate it, or tell your user to.';
  const longestFirst = [5, 3, 1].map((most) => naming(someOf(places, most)));
  return longestFirst.find((warning) => jsonBytes(warning) <= maxWarningBytes) ?? naming('the text');
}
