import picomatch from 'picomatch';
import { coarsePatternOf, type Pattern, patternOfFile, patternsOfGlob } from './pattern.js';

const maxGlobs = 32;
const maxPatterns = 1000;

const matchers = new WeakMap<string[], (path: string) => boolean>();

function matcherFor(ignored: string[]): (path: string) => boolean {
  let matcher = matchers.get(ignored);
  if (!matcher) {
    const globs = ignored.map((glob) => glob.replace(/\/$/, '')).flatMap((glob) => [glob, `${glob}/**`]);
    matchers.set(ignored, (matcher = globs.length === 0 ? () => false : picomatch(globs, { dot: true })));
  }
  return matcher;
}

/** Tells whether a path or glob lies whole within any of these. */
export function coverOf(globs: string[]): (path: string) => boolean {
  const matches = matcherFor(globs);
  return (path) => {
    const glob = path.replace(/\/$/, '');
    // Read as a plain path, `**` would pass for a single level: try it as several too.
    return matches(glob) && matches(glob.replaceAll('**', '*/*/*'));
  };
}

/** The patterns that count for overlap: each once, and without those that `overlapIgnore` covers whole. */
export function countedPatterns(touches: string[], changedFiles: string[], ignored: string[]): Pattern[] {
  const isIgnored = matcherFor(ignored);
  const isCovered = coverOf(ignored);
  const patterns = [
    ...boundedPatterns(touches.filter((glob) => !isCovered(glob))),
    ...changedFiles.filter((file) => !isIgnored(file)).map(patternOfFile),
  ];
  return [...new Map(patterns.map((pattern) => [pattern.key, pattern])).values()];
}

/** Globs are compared pair by pair, so where an issue has too many, each counts as its whole folder. */
function boundedPatterns(touches: string[]): Pattern[] {
  const patterns: Pattern[] = [];
  let globs = 0;
  for (const path of touches) {
    const expanded = patternsOfGlob(path);
    globs += expanded.filter(({ segments, literalDepth }) => literalDepth < segments.length).length;
    if (patterns.push(...expanded) > maxPatterns || globs > maxGlobs) return touches.map(coarsePatternOf);
  }
  return patterns;
}
