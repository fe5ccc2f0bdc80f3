import { memoryLimits } from '#contract/operations/memories';
import { boundedPatterns } from '../indexes/counted-paths.js';
import { PathIndex } from '../indexes/path-index.js';
import type { Pattern } from '../indexes/pattern.js';
import type { Featured } from '../model/issue.js';
import { memories, type MemoryRef } from './events.js';

const patternsPerSlice = 500;

const indexes = new WeakMap<Featured, MemoryIndex>();

/** Those whose paths could match, then those with no paths. For each path, the widest come first. */
export function* memoriesFor(project: Featured, touches: string[]): Generator<MemoryRef, undefined> {
  const index = indexOf(project);
  index.follow(memories.of(project), Infinity);
  if (index.byPath.size > 0) yield* matching(index.byPath, touches);
  yield* index.general;
}

/** Does a slice of the work that the next grant would have to. True if nothing is left. */
export function indexSomeMemories(project: Featured): boolean {
  return indexOf(project).follow(memories.of(project), patternsPerSlice);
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

function indexOf(project: Featured): MemoryIndex {
  if (!indexes.has(project)) indexes.set(project, new MemoryIndex());
  return indexes.get(project)!;
}

/** Each list is newest first. */
class MemoryIndex {
  general: MemoryRef[] = [];
  readonly byPath = new PathIndex<MemoryRef[]>();
  private readonly filed = new Map<MemoryRef, Pattern[]>();
  /** The project's list is replaced at each change. This is the last that was followed to its end. */
  private followed: MemoryRef[] | undefined;

  /** Files what is new until so many patterns are done. True if nothing is left. */
  follow(all: MemoryRef[], maxPatterns: number): boolean {
    if (all === this.followed) return true;
    this.followed = undefined;
    const kept = new Set(all);
    for (const memory of this.filed.keys()) if (!kept.has(memory)) this.remove(memory);
    let patterns = 0;
    for (const memory of all) {
      if (patterns >= maxPatterns) return false;
      if (!this.filed.has(memory)) patterns += this.add(memory).length;
    }
    this.general = all.filter(({ paths }) => paths.length === 0).reverse();
    this.followed = all;
    return true;
  }

  private add(memory: MemoryRef): Pattern[] {
    const patterns = boundedPatterns(memory.paths, memoryLimits.paths);
    this.filed.set(memory, patterns);
    for (const pattern of patterns) {
      const others = this.byPath.get(pattern);
      // One whose removal was taken back is not the newest.
      if (others) others.splice(others.findLastIndex(({ position }) => position > memory.position) + 1, 0, memory);
      else this.byPath.set(pattern, [memory]);
    }
    return patterns;
  }

  private remove(memory: MemoryRef): void {
    for (const pattern of this.filed.get(memory)!) {
      const sharers = this.byPath.get(pattern)!;
      sharers.splice(sharers.indexOf(memory), 1);
      if (sharers.length === 0) this.byPath.delete(pattern);
    }
    this.filed.delete(memory);
  }
}
