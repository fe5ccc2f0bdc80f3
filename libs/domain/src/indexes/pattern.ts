import { shareRepository } from '#contract/repositories';
import { none } from '../model/issue.js';
import { expandBraces } from '../model/paths.js';
import { Trie } from './trie.js';
import { haveCommonMatch, isWild, namesMayMatch, piecesOf } from './wildcards.js';

/** A path or glob without braces, widened to `*`, `?` and `**`, so that comparing two can only err towards overlap. */
export interface Pattern {
  /** As the user wrote it. */
  text: string;
  key: string;
  segments: string[];
  /** How many of the first segments hold no wildcard. */
  literalDepth: number;
  /** The text between its wildcards, all of which is in any file that it matches. */
  pieces: string[];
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

export const isGlob = ({ literalDepth, segments }: Pattern): boolean => literalDepth < segments.length;

export const isFile = (pattern: Pattern): boolean => !pattern.mayBeFolder && !isGlob(pattern);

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

/** The folder of that depth in which it lies, or the one in which its glob begins. A shorter plain path stays as it is. */
export function folderAround(inner: Pattern, depth: number): Pattern {
  const { segments, literalDepth, repository } = inner;
  if (!isGlob(inner) && segments.length <= depth) return inner;
  const folder = segments.slice(0, Math.min(depth, literalDepth));
  // An overlap names the folder, since the path that was written may have nothing to do with the other one.
  return inRepository(repository, pattern([...folder, '**'].join('/'), folder, true));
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
    // An array that has grown keeps spare room, and a large backlog has very many of these.
    segments: segments.slice(),
    literalDepth: firstWild < 0 ? segments.length : firstWild,
    pieces: firstWild < 0 ? none : piecesOf(segments.slice(firstWild)),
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
  if (liesWithin(a, b) || liesWithin(b, a)) return true;
  if (lacksPiece(a, b) || lacksPiece(b, a)) return false;
  return haveCommonMatch(reach(a), reach(b), '**', namesMayMatch);
}

/** Without those that lie in a folder which is among them, since they overlap nothing that it does not. */
export function outermost(patterns: Pattern[]): Pattern[] {
  if (patterns.length < 2) return patterns;
  const folders = new Trie<Pattern>();
  for (const pattern of patterns) {
    const { segments, literalDepth, mayBeFolder } = pattern;
    if (mayBeFolder && segments.slice(literalDepth).every((segment) => segment === '**'))
      folders.set(segments.slice(0, literalDepth), pattern);
  }
  return patterns.filter((pattern) => {
    const [outer = pattern] = folders.above(pattern.segments.slice(0, pattern.literalDepth));
    return outer === pattern;
  });
}

function lacksPiece(file: Pattern, glob: Pattern): boolean {
  return isFile(file) && glob.pieces.some((piece) => !file.key.includes(piece));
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
