import picomatch from 'picomatch';
import { expandBraces } from '../model/paths.js';
import { ClueIndex } from './clue-index.js';
import { pathSearches } from './effort.js';
import { LinearRegex } from './linear-regex.js';
import { fits, isWild, nameFits, piecesOf } from './wildcards.js';

type TextTest = (text: string) => boolean;
type FileTest = (file: string, names: string[]) => boolean;

/** One alternative of a glob. */
interface Cover<Value> {
  holds: FileTest;
  value: Value;
}

const anyDepth: TextTest = () => true;
const hasClassOrGroup = /[[({|]/;
const hasGroupOfSeveralNames = /\([^)]*\/.*\)/;

/** Tells which of some globs hold a path whole. They mean what they do to picomatch, whose own matching can take hours. */
export class Covers<Value> {
  private readonly byClue = new ClueIndex<Cover<Value>>();
  private readonly byText = new Map<string, Value[]>();

  add(text: string, value: Value): void {
    const glob = text.replace(/\/$/, '');
    if (!this.byText.get(glob)?.push(value)) this.byText.set(glob, [value]);
    for (const alternative of expandBraces(glob) ?? []) {
      const { holds, pieces } = coverOf(alternative);
      this.byClue.add({ holds, value }, pieces);
    }
  }

  /** Those that match the file or a folder above it. */
  ofFile(file: string): Value[] {
    const found = [...(this.byText.get(file) ?? [])];
    let names: string[] | undefined;
    for (const { holds, value } of this.byClue.candidatesFor(file)) {
      pathSearches.steps++;
      if (holds(file, (names ??= file.split('/')))) found.push(value);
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

/** Every file that it holds has all of the pieces. */
function coverOf(glob: string): { holds: FileTest; pieces: string[] } {
  if (hasGroupOfSeveralNames.test(glob)) {
    const tests = [glob, `${glob}/**`].map(expressionTestOf);
    return { holds: (file) => tests.some((test) => test(file)), pieces: [] };
  }
  // As in picomatch, a lone `**.ts` means any depth, and `lib/*/**` leaves out the files of `lib` itself.
  const globs = glob
    .replace(/^\*\*((?:\.\w+)+)$/, '**/*$1')
    .replace(/(?<!^\*|\/\*)\*\/\*\*$/, '*/*')
    .split('/');
  const tests = [...globs.map(testOf), anyDepth];
  return {
    holds: (_file, names) => fits(tests, names, anyDepth, (test, name) => test(name)),
    pieces: piecesOf(globs.filter((name) => !hasClassOrGroup.test(name))),
  };
}

function testOf(glob: string): TextTest {
  if (glob === '**') return anyDepth;
  if (hasClassOrGroup.test(glob)) return expressionTestOf(glob);
  return isWild(glob) ? (name) => nameFits(glob, name) : (name) => name === glob;
}

/** `[id]` and `(auth)` may also be real names. */
function expressionTestOf(glob: string): TextTest {
  let expression: LinearRegex | undefined;
  return (text) =>
    text === glob || (expression ??= new LinearRegex(picomatch.makeRe(glob, { dot: true, nonegate: true }))).test(text);
}
