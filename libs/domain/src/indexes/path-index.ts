import { mayOverlap, type Pattern } from './pattern.js';

export interface Entry<Value> {
  pattern: Pattern;
  value: Value;
}

interface Folder<Value> {
  entries?: Map<string, Entry<Value>>;
  subfolders?: Map<string, Folder<Value>>;
}

/** Patterns filed under their literal folders, so that a search compares only those above and below its own. */
export class PathIndex<Value> {
  private readonly root: Folder<Value> = {};

  get(pattern: Pattern): Value | undefined {
    return this.foldersTo(pattern)[pattern.literalDepth]?.entries?.get(pattern.key)?.value;
  }

  set(pattern: Pattern, value: Value): void {
    let folder = this.root;
    for (const name of pattern.segments.slice(0, pattern.literalDepth)) {
      const subfolders = (folder.subfolders ??= new Map<string, Folder<Value>>());
      if (!subfolders.has(name)) subfolders.set(name, {});
      folder = subfolders.get(name)!;
    }
    (folder.entries ??= new Map()).set(pattern.key, { pattern, value });
  }

  delete(pattern: Pattern): void {
    const folders = this.foldersTo(pattern);
    folders[pattern.literalDepth]?.entries?.delete(pattern.key);
    for (let depth = folders.length - 1; depth > 0; depth--) {
      if (folders[depth]!.entries?.size || folders[depth]!.subfolders?.size) break;
      folders[depth - 1]!.subfolders!.delete(pattern.segments[depth - 1]!);
    }
  }

  *overlapping(pattern: Pattern): Generator<Entry<Value>> {
    const folders = this.foldersTo(pattern);
    for (let index = 0; index < folders.length; index++) {
      const { entries, subfolders } = folders[index]!;
      for (const entry of entries?.values() ?? []) if (mayOverlap(pattern, entry.pattern)) yield entry;
      if (index >= pattern.literalDepth) for (const below of subfolders?.values() ?? []) folders.push(below);
    }
  }

  private foldersTo({ segments, literalDepth }: Pattern): Folder<Value>[] {
    const folders = [this.root];
    for (let depth = 0; depth < literalDepth; depth++) {
      const next = folders[depth]!.subfolders?.get(segments[depth]!);
      if (!next) break;
      folders.push(next);
    }
    return folders;
  }
}
