import { askGit, git } from '../repository/git.js';

/** Without its filter, git would commit such a file as it is: a large file whole, or a secret unencrypted. */
const remedies: [RegExp, string][] = [
  [/^lfs$/, 'Git LFS is not set up here. Run git lfs install'],
  [/^git-crypt(-.+)?$/, 'git-crypt is locked here. Run git-crypt unlock'],
];

/** What to do about a filter that `.gitattributes` names, if it is one that matters and is not set up. */
export async function remedyForFilter(folder: string, filter: string): Promise<string | undefined> {
  const remedy = remedies.find(([pattern]) => pattern.test(filter))?.[1];
  return remedy && !(await askGit(folder, ['config', `filter.${filter}.clean`])) ? remedy : undefined;
}

/** The files by the filter that `.gitattributes` gives them. */
export async function filtersOf(path: string, files: string[]): Promise<Map<string, string[]>> {
  const byFilter = new Map<string, string[]>();
  if (files.length === 0) return byFilter;
  const input = files.map((file) => `${file}\0`).join('');
  const answer = (await git(path, ['check-attr', '-z', '--stdin', 'filter'], { input })).split('\0');
  for (let index = 0; index + 2 < answer.length; index += 3) {
    const filter = answer[index + 2]!;
    if (!byFilter.has(filter)) byFilter.set(filter, []);
    byFilter.get(filter)!.push(answer[index]!);
  }
  return byFilter;
}
