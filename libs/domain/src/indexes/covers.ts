import picomatch from 'picomatch';
import { expandBraces } from '../model/paths.js';
import { ClueIndex } from './clue-index.js';
import { pathSearches } from './path-index.js';
import { fits, isWild, nameFits, piecesOf } from './wildcards.js';

type NameTest = (name: string) => boolean;

/** One alternative of a glob. */
interface Cover<Value> {
  tests: NameTest[];
  value: Value;
}

const anyDepth: NameTest = () => true;
const hasClassOrGroup = /[[({|]/;
/** No file system has longer names. */
const maxNameLength = 255;
const maxChoices = 3;

/**
 * Tells which of some globs hold a path whole. A regular expression made of a whole glob can backtrack for hours, so
 * paths are matched name by name.
 */
export class Covers<Value> {
  private readonly byClue = new ClueIndex<Cover<Value>>();
  private readonly byText = new Map<string, Value[]>();

  add(text: string, value: Value): void {
    const glob = text.replace(/\/$/, '');
    if (!this.byText.get(glob)?.push(value)) this.byText.set(glob, [value]);
    for (const alternative of expandBraces(withBracesForDeepChoices(glob)) ?? []) {
      // As in picomatch, a lone `**.ts` means any depth, and `lib/*/**` leaves out the files of `lib` itself.
      const names = alternative
        .replace(/^\*\*(\.\w+)$/, '**/*$1')
        .replace(/(?<!^\*|\/\*)\*\/\*\*$/, '*/*')
        .split('/');
      const pieces = piecesOf(names.filter((name) => !hasClassOrGroup.test(name)));
      this.byClue.add({ tests: [...names.map(testOf), anyDepth], value }, pieces);
    }
  }

  /** Those that match the file or a folder above it. */
  ofFile(file: string): Value[] {
    const found = [...(this.byText.get(file) ?? [])];
    let names: string[] | undefined;
    for (const { tests, value } of this.byClue.candidatesFor(file)) {
      pathSearches.steps++;
      if (fits(tests, (names ??= file.split('/')), anyDepth, (test, name) => test(name))) found.push(value);
    }
    return found;
  }

  /** Those within which a file, folder or glob lies whole. */
  of(path: string): Value[] {
    const glob = path.endsWith('/') ? path.slice(0, -1) : path;
    const found = this.ofFile(glob);
    if (found.length === 0 || !glob.includes('**')) return found;
    // Read as a plain path, `**` would pass for a single level: try it as several too.
    const deep = new Set(this.ofFile(glob.replaceAll('**', '*/*/*')));
    return found.filter((value) => deep.has(value));
  }
}

/** `@(a/b|c)` as `{a/b,c}`, so that no group spans two names. */
function withBracesForDeepChoices(glob: string): string {
  return glob.replace(/@\(([^(),]*)\)/g, (group, choices: string) =>
    choices.includes('/') ? `{${choices.replaceAll('|', ',')}}` : group,
  );
}

function testOf(glob: string): NameTest {
  if (glob === '**') return anyDepth;
  if (!hasClassOrGroup.test(glob)) return isWild(glob) ? (name) => nameFits(glob, name) : (name) => name === glob;
  if (!isQuickToMatch(glob)) return (name) => name === glob;
  let matches: NameTest | undefined;
  return (name) =>
    name === glob ||
    (name.length <= maxNameLength && (matches ??= picomatch(glob, { dot: true, nonegate: true }))(name));
}

/** Whether its regular expression tries few ways: at most two repeats and a few choices, and no repeat that is ambiguous. */
function isQuickToMatch(glob: string): boolean {
  if (/\([^)]*\(|\(\?/.test(glob)) return false;
  const repeats = glob.match(/\*+|[+!]\(|[\])]\+/g)?.length ?? 0;
  const choices = glob.match(/\(/g)?.length ?? 0;
  const repeated = [...glob.matchAll(/[*+]\(([^)]*)\)|\(([^)]*)\)\+/g)].map((found) =>
    (found[1] ?? found[2]!).split('|'),
  );
  return repeats <= 2 && choices <= maxChoices && repeated.every(isUnambiguous);
}

/** Whether a text can be cut into these in one way only. */
function isUnambiguous(choices: string[]): boolean {
  if (choices.length === 1 && /^\[[^\]]+\]$/.test(choices[0]!)) return true;
  if (!choices.every((choice) => /^[\w.-]+$/.test(choice)) || new Set(choices).size < choices.length) return false;
  const starts = new Set(choices.map((choice) => choice[0]));
  return choices.every((long) => choices.every((short) => !long.startsWith(short) || !starts.has(long[short.length])));
}
