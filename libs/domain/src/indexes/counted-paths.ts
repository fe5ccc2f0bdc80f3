import { type Issue, none } from '../model/issue.js';
import { atOnce, type Steps } from '../model/steps.js';
import { Covers } from './covers.js';
import { Effort } from './effort.js';
import { coarsePatternOf, inRepository, isGlob, type Pattern, patternOfFile, patternsOfGlob } from './pattern.js';

const maxGlobs = 32;
const maxPatterns = 1000;
const maxWildFileLength = 255;

const coversByList = new WeakMap<string[], Covers<true>>();

function coversOf(ignored: string[]): Covers<true> {
  let covers = coversByList.get(ignored);
  if (covers) return covers;
  coversByList.set(ignored, (covers = new Covers()));
  for (const glob of ignored) covers.add(glob, true);
  return covers;
}

/** The patterns that count for overlap: each once, and without those that `overlapIgnore` covers whole. */
export function* countedPatterns(
  { touches, repository }: Issue,
  changedFiles: string[],
  ignored: string[],
  effort: Effort,
): Steps<Pattern[]> {
  const covers = coversOf(ignored);
  const globs: string[] = [];
  const files: Pattern[] = [];
  for (const glob of touches) {
    if (covers.of(glob).length === 0) globs.push(glob);
    if (effort.isSliceOver(glob)) yield;
  }
  for (const file of changedFiles) {
    if (covers.ofFile(file).length === 0) files.push(patternOfFile(file));
    if (effort.isSliceOver(file)) yield;
  }
  return distinct([...(yield* boundedInSteps(globs, maxPatterns, effort)), ...boundedFiles(files)]).map((pattern) =>
    inRepository(repository, pattern),
  );
}

/** Those of its `touches` alone. */
export function declaredPatterns(issue: Issue, ignored: string[]): Pattern[] {
  return atOnce(countedPatterns(issue, none, ignored, new Effort()));
}

/** Globs are compared pair by pair, so where there are too many, each counts as its whole folder. */
export function boundedPatterns(paths: string[], limit = maxPatterns): Pattern[] {
  return atOnce(boundedInSteps(paths, limit, new Effort()));
}

function* boundedInSteps(paths: string[], limit: number, effort: Effort): Steps<Pattern[]> {
  const patterns: Pattern[] = [];
  let globs = 0;
  for (const path of paths) {
    const expanded = patternsOfGlob(path);
    for (const { key } of expanded) if (effort.isSliceOver(key)) yield;
    globs += expanded.filter(isGlob).length;
    if (patterns.push(...expanded) > limit || globs > maxGlobs) return distinct(paths.map(coarsePatternOf));
  }
  return distinct(patterns);
}

/** A reported name with a wildcard counts as a glob, and so has the same bounds. */
function boundedFiles(patterns: Pattern[]): Pattern[] {
  const globs = patterns.filter(isGlob);
  if (globs.length <= maxGlobs && globs.every(({ text }) => text.length <= maxWildFileLength)) return patterns;
  return patterns.map((pattern) => (isGlob(pattern) ? coarsePatternOf(pattern.text) : pattern));
}

function distinct(patterns: Pattern[]): Pattern[] {
  return patterns.length < 2 ? patterns : [...new Map(patterns.map((pattern) => [pattern.key, pattern])).values()];
}
