import { shareRepository } from '#contract/repositories';
import { expandBraces } from '../model/paths.js';

/** A path or glob without braces, widened to `*`, `?` and `**`, so that comparing two can only err towards overlap. */
export interface Pattern {
  /** As the user wrote it. */
  text: string;
  key: string;
  segments: string[];
  /** How many of the first segments hold no wildcard. */
  literalDepth: number;
  /** Whether it may name a folder, and so everything below. */
  mayBeFolder: boolean;
  /** With none, it stands for those paths in every repository. */
  repository: string | null;
}

/** Folders have dots too (`App.Core`, `conf.d`), so only a well-known extension marks a file. */
const fileExtension = new RegExp(
  `[^/]\\.(${(
    'c cc cjs cpp cs csproj css csv dart ex exs go gradle graphql h hpp html ini java jpg js json jsx kt lock lua md mdx ' +
    'mjs php png proto py rb rs rst scala scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml zig'
  ).replaceAll(' ', '|')})$`,
);
const maxWildSegmentLength = 64;

const isWild = (segment: string): boolean => segment.includes('*') || segment.includes('?');

// Some file systems ignore letter case and Unicode composition, so patterns do too.
const folded = (path: string): string[] =>
  path
    .normalize('NFC')
    .toLowerCase()
    .split('/')
    .filter((s) => s !== '' && s !== '.');

export function patternsOfGlob(text: string): Pattern[] {
  return expandBraces(text)!.map((glob) => {
    const segments = folded(glob).flatMap(widened);
    return pattern(text, segments.length === 0 ? ['**'] : segments, !fileExtension.test(glob));
  });
}

/** The whole folder in which a glob begins. A plain path stays as it is. */
export function coarsePatternOf(text: string): Pattern {
  const segments = folded(text);
  const firstGlob = segments.findIndex((segment) => /[*?[{(]/.test(segment));
  return firstGlob < 0 ? patternsOfGlob(text)[0]! : pattern(text, segments.slice(0, firstGlob), true);
}

export function patternOfFile(text: string): Pattern {
  return pattern(text, folded(text), false);
}

function pattern(text: string, segments: string[], mayBeFolder: boolean): Pattern {
  const firstWild = segments.findIndex(isWild);
  const key = segments.join('/') + (mayBeFolder ? '/' : '');
  return {
    text,
    key,
    segments,
    literalDepth: firstWild < 0 ? segments.length : firstWild,
    mayBeFolder,
    repository: null,
  };
}

/** A pattern without a repository never has a key that starts with two slashes. */
export function inRepository(repository: string | null, pattern: Pattern): Pattern {
  return repository === null ? pattern : { ...pattern, repository, key: `//${repository} ${pattern.key}` };
}

/** `[id]` may be a class or a file's real name, `{1..3}` a range, and `@(a|b)` an extended glob: `*` covers them all. */
function widened(segment: string): string[] {
  if (segment === '**') return [segment];
  const plain = segment.replace(/\[.*\]|\{.*\}|[?*+@!]\(.*\)/g, '*').replace(/\*+/g, '*');
  if (plain.length > maxWildSegmentLength && isWild(plain)) return [segment.includes('**') ? '**' : '*'];
  // Whoever writes `src/**.ts` may mean any depth.
  return segment.includes('**') ? ['**', plain.slice(plain.lastIndexOf('*'))] : [plain];
}

/** Whether some file could match both. */
export function mayOverlap(a: Pattern, b: Pattern): boolean {
  if (!shareRepository(a.repository, b.repository)) return false;
  return liesWithin(a, b) || liesWithin(b, a) || haveCommonMatch(reach(a), reach(b), '**', segmentsMayMatch);
}

function reach({ segments, mayBeFolder }: Pattern): string[] {
  return mayBeFolder ? [...segments, '**'] : segments;
}

/** `chart.js` looks like a file, until the other pattern names something inside it. */
function liesWithin(inner: Pattern, outer: Pattern): boolean {
  const depth = outer.segments.length;
  if (outer.literalDepth < depth || inner.literalDepth < depth) return false;
  return outer.segments.every((segment, index) => segment === inner.segments[index]);
}

function segmentsMayMatch(a: string, b: string): boolean {
  if (!isWild(a) && !isWild(b)) return a === b;
  return haveCommonMatch([...a], [...b], '*', (x, y) => x === y || x === '?' || y === '?');
}

/** Whether one sequence fits both, where `star` stands for any run of items. It never backtracks. */
function haveCommonMatch(a: string[], b: string[], star: string, match: (x: string, y: string) => boolean): boolean {
  // reached[j]: some sequence fits both the items of `a` so far and the first j of `b`.
  let reached: boolean[] = [true];
  for (let i = 0; ; i++) {
    const next: boolean[] = [];
    for (let j = 0; j <= b.length; j++) {
      if (!reached[j]) continue;
      const [x, y] = [a[i], b[j]];
      if (x === star || y === star) next[j] = reached[j + 1] = true;
      else if (x !== undefined && y !== undefined && match(x, y)) next[j + 1] = true;
    }
    if (i === a.length) return reached[b.length] === true;
    if (next.length === 0) return false;
    reached = next;
  }
}
