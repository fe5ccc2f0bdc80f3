import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import type { PathLike, Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { Refusal, quoted } from '#contract/refusal';

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Describes a symbolic link itself, not its target. */
export function entryAt(path: PathLike): Stats | undefined {
  return unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false }));
}

export function readIfPresent(path: string, encoding: BufferEncoding = 'utf8'): string | undefined {
  // Making the error for an absent file takes several times as long as looking first.
  return entryAt(path) && unlessAbsent(() => readFileSync(path, encoding));
}

/** Text as editors save it: with or without a byte order mark, or as the UTF-16 of Windows PowerShell. */
export function decodeText(bytes: Buffer): string {
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8').decode(bytes);
}

/** The names in a folder; none if it is absent or no folder. */
export function namesIn(folder: string): string[] {
  return unlessAbsent(() => readdirSync(folder)) ?? [];
}

/** A few of many paths, for a message. */
export function somePaths(paths: string[], most = 10): string {
  const rest = paths.length > most ? ` and ${paths.length - most} more` : '';
  return paths.slice(0, most).map(quoted).join(', ') + rest;
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Where a write to `path` would land; undefined behind a broken link. */
export function realTarget(path: string): string | undefined {
  if (entryAt(path)) return unlessAbsent(() => realpathSync(path));
  const parent = realTarget(dirname(path));
  return parent && join(parent, basename(path));
}

/** The real place of a repository's file. A cloned repository chooses its links, so none may lead out or into `.git`. */
export function confinedPath(root: string, file: string): string {
  const realRoot = realpathSync(root);
  const target = realTarget(join(realRoot, file));
  if (target && isInside(realRoot, target) && !/(^|[\\/])\.git([\\/]|$)/i.test(relative(realRoot, target)))
    return target;
  throw new Refusal(
    'INVALID',
    `${file} is behind a symbolic link that is broken or leaves the repository's files. Replace the link with a real file or folder.`,
  );
}

/**
 * A reader sees the old text or the new, never half. Keeps the file's mode unless given one.
 *
 * `write-file-atomic` and `atomically` do not fit. Both write through a symbolic link, which a cloned repository may
 * have planted, and both put half a file in place, with no error, when a write is cut short as on a full disk.
 */
export function replaceFile(path: string, text: string | Buffer, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  const finalMode = mode ?? unlessAbsent(() => statSync(path).mode);
  const draft = join(dirname(path), `.dibs-${randomUUID()}`);
  try {
    writeFileSync(draft, text, { flag: 'wx', mode: finalMode, flush: true });
    if (finalMode !== undefined) chmodSync(draft, finalMode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** What became of one file that Dibs set out to edit. `skipped` left it untouched, and `message` says why. */
export interface FileChange {
  file: string;
  outcome: 'written' | 'unchanged' | 'removed' | 'skipped';
  message?: string;
}

/** Lets a refusal or a file-system error pass. Anything else is a bug, and is thrown on. */
export function rethrowBugs(error: unknown): asserts error is Refusal | NodeJS.ErrnoException {
  if (!(error instanceof Refusal) && !(error as NodeJS.ErrnoException).syscall) throw error;
}

export function explainFailure(file: string, error: unknown): string {
  rethrowBugs(error);
  if (error instanceof Refusal) return error.message;
  return `Cannot use ${file} (${error.code}). Check that it is a file that you may read and write.`;
}

const recordVersion = 1;

export function writeRecord(path: string, record: object): void {
  replaceFile(path, `${JSON.stringify({ version: recordVersion, ...record })}\n`);
}

/** Records hold only what can be made again, so a damaged one counts as absent. */
export function readRecord<T extends object>(path: string): T | undefined {
  let record: (T & { version?: number }) | null;
  try {
    record = JSON.parse(readIfPresent(path) ?? 'null') as typeof record;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
  if (!record?.version) return undefined;
  if (record.version > recordVersion)
    throw new Refusal('INVALID', `${path} was written by a newer Dibs. Upgrade Dibs.`);
  return record;
}
