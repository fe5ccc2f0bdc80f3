import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { askGit, git, listGit, tryGit, withoutHooks } from '../repository/git.js';

const gitCrypt = /^git-crypt(-.+)?$/;
const gitCryptHeader = '\0GITCRYPT\0';
const maxLfsPointerBytes = 1024;

/** Without its filter, git would commit such a file as it is: a large file whole, or a secret unencrypted. */
const remedies: [RegExp, string][] = [
  [/^lfs$/, 'Git LFS is not set up here. Run git lfs install'],
  [gitCrypt, 'git-crypt is locked here. Run git-crypt unlock'],
];

/** What to do about a filter that `.gitattributes` names, if it is one that matters and is not set up. */
export async function remedyForFilter(folder: string, filter: string): Promise<string | undefined> {
  const remedy = remedies.find(([pattern]) => pattern.test(filter))?.[1];
  return remedy && !(await askGit(folder, ['config', `filter.${filter}.clean`])) ? remedy : undefined;
}

/** The files by the filter that `.gitattributes` gives them: that of the checkout, or else that in `indexFile`. */
export async function filtersOf(path: string, files: string[], indexFile?: string): Promise<Map<string, string[]>> {
  const byFilter = new Map<string, string[]>();
  if (files.length === 0) return byFilter;
  const input = files.map((file) => `${file}\0`).join('');
  const answer = (
    await git(path, ['check-attr', ...(indexFile ? ['--cached'] : []), '-z', '--stdin', 'filter'], { input, indexFile })
  ).split('\0');
  for (let index = 0; index + 2 < answer.length; index += 3) {
    const filter = answer[index + 2]!;
    if (!byFilter.has(filter)) byFilter.set(filter, []);
    byFilter.get(filter)!.push(answer[index]!);
  }
  return byFilter;
}

/** Each file's filter, by the `.gitattributes` of a commit. */
async function filtersAt(folder: string, commit: string, files: string[]): Promise<Map<string, string>> {
  const indexFile = join(tmpdir(), `dibs-index-${randomUUID()}`);
  try {
    const settings = ['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false'];
    await git(folder, [...withoutHooks, ...settings, 'read-tree', '--no-recurse-submodules', commit], { indexFile });
    const byFilter = await filtersOf(folder, files, indexFile);
    return new Map([...byFilter].flatMap(([filter, named]) => named.map((file) => [file, filter] as const)));
  } finally {
    rmSync(indexFile, { force: true });
  }
}

/**
 * The files that a branch's commits hold as they are, though git-crypt or LFS will apply to them once it is merged.
 * Every commit counts, since every commit is pushed.
 */
export async function unfilteredFiles(
  folder: string,
  commit: string,
  base: string,
): Promise<{ secrets: string[]; large: string[] }> {
  const search = ['grep', '--quiet', '--no-recurse-submodules', '-E', 'filter=(git-crypt|lfs)', commit, base];
  const isUsed = (await tryGit(folder, [...search, '--', ':(glob)**/.gitattributes'])).ok;
  const fork = isUsed && (await askGit(folder, ['merge-base', commit, base]));
  if (!fork) return { secrets: [], large: [] };

  const versions = await versionsAdded(folder, commit, base);
  const files = [...new Set(versions.map(({ file }) => file))];
  const ours = await filtersAt(folder, commit, files);
  const before = await filtersAt(folder, fork, files);
  const theirs = fork === base ? before : await filtersAt(folder, base, files);
  // Where LFS is set up, a file that is whole was so before its pattern, or on purpose.
  const lacksLfs = (await remedyForFilter(folder, 'lfs')) !== undefined;
  const secrets = new Set<string>();
  const large = new Set<string>();
  for (const { file, blob } of versions) {
    const filter = (ours.get(file) === before.get(file) ? theirs : ours).get(file) ?? '';
    if (gitCrypt.test(filter)) {
      const content = await git(folder, ['cat-file', 'blob', blob], { encoding: 'latin1' });
      if (content !== '' && !content.startsWith(gitCryptHeader)) secrets.add(file);
    } else if (filter === 'lfs' && lacksLfs) {
      if (Number(await git(folder, ['cat-file', '-s', blob])) > maxLfsPointerBytes) large.add(file);
    }
  }
  return { secrets: [...secrets], large: [...large] };
}

/** The regular files that the commits beyond the base write. A merge writes those that it took from neither side. */
async function versionsAdded(folder: string, commit: string, base: string): Promise<{ file: string; blob: string }[]> {
  const log = ['log', '--format=', '--raw', '-c', '-z', '--no-abbrev', '--no-renames', '--no-show-signature'];
  const entries = await listGit(folder, [...log, '--no-color', `${base}..${commit}`, '--']);
  return entries.flatMap((entry, index) => {
    const [, mode, blob] = /^\n?:+(?:\d{6} )+(\d{6}) (?:\w{40,} )+(\w{40,}) [A-Z]+$/.exec(entry) ?? [];
    return blob && mode?.startsWith('100') ? [{ file: entries[index + 1]!, blob }] : [];
  });
}
