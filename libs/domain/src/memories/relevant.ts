import { memoryLimits } from '#contract/operations/memories';
import { boundedPatterns } from '../indexes/counted-paths.js';
import { PathIndex } from '../indexes/path-index.js';
import type { Pattern } from '../indexes/pattern.js';
import type { Featured } from '../model/issue.js';
import { memories, type MemoryRef } from './events.js';

/** Each list is newest first. */
interface MemoryIndex {
  general: MemoryRef[];
  byPath?: PathIndex<MemoryRef[]>;
}

/** The list is replaced at each change, so its index is made once, by the first grant after that. */
const indexes = new WeakMap<MemoryRef[], MemoryIndex>();
const patterns = new WeakMap<MemoryRef, Pattern[]>();

/** Those whose paths could match, then those with no paths. For each path, the widest come first. */
export function* memoriesFor(project: Featured, touches: string[]): Generator<MemoryRef, undefined> {
  const { general, byPath } = indexOf(memories.of(project));
  if (byPath) yield* matching(byPath, touches);
  yield* general;
}

function* matching(byPath: PathIndex<MemoryRef[]>, touches: string[]): Generator<MemoryRef, undefined> {
  const seen = new Set<MemoryRef>();
  const read = new Set<MemoryRef[]>();
  for (const pattern of boundedPatterns(touches)) {
    const found = [...byPath.overlapping(pattern, (entry) => read.has(entry.value))];
    found.sort(
      (a, b) => a.pattern.literalDepth - b.pattern.literalDepth || b.value[0]!.position - a.value[0]!.position,
    );
    for (const { value } of found) {
      read.add(value);
      for (const memory of value) {
        if (!seen.has(memory)) yield memory;
        seen.add(memory);
      }
    }
  }
}

function indexOf(all: MemoryRef[]): MemoryIndex {
  let index = indexes.get(all);
  if (index) return index;
  indexes.set(all, (index = { general: [] }));
  for (const memory of all.toReversed()) {
    if (memory.paths.length === 0) index.general.push(memory);
    for (const pattern of patternsOf(memory)) {
      const byPath = (index.byPath ??= new PathIndex());
      if (!byPath.get(pattern)?.push(memory)) byPath.set(pattern, [memory]);
    }
  }
  return index;
}

function patternsOf(memory: MemoryRef): Pattern[] {
  if (!patterns.has(memory)) patterns.set(memory, boundedPatterns(memory.paths, memoryLimits.paths));
  return patterns.get(memory)!;
}
