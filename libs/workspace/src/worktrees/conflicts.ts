import { join } from 'node:path';
import { entryAt, readIfPresent } from '../files.js';
import { askGit, fields, listGit, tryGit } from '../repository/git.js';

export function unmergedFiles(path: string): Promise<string[]> {
  return listGit(path, ['diff', '--name-only', '-z', '--ignore-submodules=none', '--diff-filter=U']);
}

/** Those of the files in which a merge's markers still stand. */
export function withConflictMarkers(path: string, files: string[]): string[] {
  return [...new Set(files)].filter((file) => {
    const place = join(path, file);
    return entryAt(place)?.isFile() && /^(<{7,}|>{7,}) /m.test(readIfPresent(place, 'latin1') ?? '');
  });
}

/** Those of the files that have no such markers of their own in any of the commits, as a test's fixture may. */
export async function withoutOwnMarkers(path: string, files: string[], commits: string[]): Promise<string[]> {
  const search = ['--literal-pathspecs', 'grep', '--no-color', '-l', '-z', '-E', '^(<{7,}|>{7,}) ', ...commits, '--'];
  const found = fields((await tryGit(path, [...search, ...files])).stdout, '\0');
  const marked = new Set(found.map((entry) => entry.slice(entry.indexOf(':') + 1)));
  return files.filter((file) => !marked.has(file));
}

/** The conflicts of an unfinished merge that nobody has settled. Committing one would drop a side of it unseen. */
export async function openConflicts(path: string, gitDir: string): Promise<string[]> {
  const unmerged = await unmergedFiles(path);
  const mergedAtMs = entryAt(join(gitDir, 'MERGE_HEAD'))?.mtimeMs;
  const changedSince = (ref: string): Promise<string[]> =>
    listGit(path, ['diff', '--name-only', '-z', '--no-renames', ref, '--']);
  // A file may have been staged with its markers in it.
  const ours = new Set(mergedAtMs === undefined ? [] : await changedSince('HEAD'));
  const combined = ours.size > 0 ? (await changedSince('MERGE_HEAD')).filter((file) => ours.has(file)) : [];
  const open = new Set(withConflictMarkers(path, [...unmerged, ...combined]));

  // A binary file, a submodule, or a file that one side deleted gets no markers.
  for (const file of unmerged) {
    const entry = entryAt(join(path, file));
    if (!entry || open.has(file) || mergedAtMs === undefined) continue;
    if (entry.isDirectory() || (entry.mtimeMs <= mergedAtMs && (await isOneSide(path, file)))) open.add(file);
  }
  return [...open];
}

async function isOneSide(path: string, file: string): Promise<boolean> {
  const blob = await askGit(path, ['hash-object', '--', file]);
  const sides = await listGit(path, ['--literal-pathspecs', 'ls-files', '-z', '--unmerged', '--', file]);
  return blob === undefined || sides.some((side) => side.startsWith('120000') || side.includes(` ${blob} `));
}
