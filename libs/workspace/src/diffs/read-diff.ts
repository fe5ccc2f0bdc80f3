import { setImmediate as letOthersRun } from 'node:timers/promises';
import { structuredPatch } from 'diff';
import { jsonBytes } from '#contract/bytes';
import { type Diff, type DiffFile, diffLimits } from '#contract/operations/review';
import type { Base } from '../repository/base.js';
import { type Change, Objects, submoduleMode, type Version } from './objects.js';
import { type Text, textOf } from './text.js';

// Git names the files, but does not compare them: attributes and drivers would let a setting, or the branch itself,
// hide or rewrite what a reviewer reads.

/** Of all files' contents together. */
const readBytes = 32 * 1024 * 1024;
/** Kept free for each file's encodings, which are known only once it is read. */
const encodingBytes = 50;

export interface DiffOptions {
  /** Ends the reading with a refusal. */
  signal?: AbortSignal;
  /** Files that are not compared by then are left out. */
  compareMs?: number;
}

/** What `commit` changes since it left the base, within `diffLimits`. */
export async function readDiff(
  folder: string,
  commit: string,
  base: Base,
  { signal, compareMs = Infinity }: DiffOptions = {},
): Promise<Diff> {
  const objects = new Objects(folder, signal);
  const forkCommit = await objects.forkOf(commit, base.commit);
  const all = await objects.changes(forkCommit, commit);
  const files = listed(all);
  const contents = await readSmallestFirst(objects, files);

  const stopAt = performance.now() + compareMs;
  let room = diffLimits.bytes - jsonBytes([...files.values()]) - files.size * encodingBytes;
  for (const [change, [before, after]] of contents) {
    if (performance.now() > stopAt) break;
    const file = compared(files.get(change)!, before, after);
    const bytes = jsonBytes(file.hunks);
    if (bytes <= room) {
      files.set(change, file);
      room -= bytes;
    }
    await letOthersRun();
  }
  return { commit, base: base.name, forkCommit, files: [...files.values()], moreFiles: all.length - files.size };
}

/** The first files by name alone, in at most half of the room. */
function listed(changes: Change[]): Map<Change, DiffFile> {
  const files = new Map<Change, DiffFile>();
  let room = diffLimits.bytes / 2;
  for (const change of changes.slice(0, diffLimits.files)) {
    const [before, after] = [change.before, change.after].map((one) => one && { path: one.path, mode: one.mode });
    const isSame = change.before?.id === change.after?.id;
    const file: DiffFile = { before, after, hunks: [], omitted: isSame ? undefined : 'no-room' };
    if ((room -= jsonBytes(file)) < 0) break;
    files.set(change, file);
  }
  return files;
}

/** So a few generated files cannot crowd out the rest. It marks the files that are too large to read. */
async function readSmallestFirst(
  objects: Objects,
  files: Map<Change, DiffFile>,
): Promise<Map<Change, [Buffer, Buffer]>> {
  const blobsOf = ({ before, after }: Change): string[] =>
    [before, after].flatMap((one) => (one && one.mode !== submoduleMode ? one.id : []));
  const changed = [...files.keys()].filter((change) => files.get(change)!.omitted);
  const sizes = await objects.sizes(changed.flatMap(blobsOf));
  const sizeOf = (change: Change): number => Math.max(0, ...blobsOf(change).map((id) => sizes.get(id)!));

  const wanted: Change[] = [];
  let room = readBytes;
  for (const change of changed.sort((a, b) => sizeOf(a) - sizeOf(b))) {
    if (sizeOf(change) > diffLimits.sourceBytes) files.get(change)!.omitted = 'too-large';
    else if ((room -= sizeOf(change) * blobsOf(change).length) >= 0) wanted.push(change);
  }
  const contents = await objects.contents(wanted.flatMap(blobsOf));
  const contentOf = (version?: Version): Buffer =>
    version?.mode === submoduleMode
      ? Buffer.from(`Submodule commit ${version.id}\n`)
      : (contents.get(version?.id ?? '') ?? Buffer.alloc(0));
  return new Map(wanted.map((change) => [change, [contentOf(change.before), contentOf(change.after)]]));
}

function compared(file: DiffFile, oldBytes: Buffer, newBytes: Buffer): DiffFile {
  const before = textOf(oldBytes);
  const after = textOf(newBytes);
  if (!before || !after) return { ...file, omitted: 'binary' };
  const options = { context: 3, maxEditLength: diffLimits.changedLinesInFile };
  const patch = structuredPatch('', '', before.text, after.text, '', '', options);
  const hunks = patch?.hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines }));
  if (!hunks || jsonBytes(hunks) > diffLimits.fileBytes) return { ...file, omitted: 'too-large' };
  const read = (side: DiffFile['before'], { encoding }: Text): DiffFile['before'] => side && { ...side, encoding };
  return { before: read(file.before, before), after: read(file.after, after), hunks };
}
