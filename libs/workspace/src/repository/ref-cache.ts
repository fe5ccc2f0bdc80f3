import { existsSync, readdirSync } from 'node:fs';
import { namesIn, readIfPresent } from '../files.js';
import { readByStamp, stampOf } from './stamps.js';

/** The user's own git configuration lies elsewhere, and a change to it shows after this long. */
const maxAgeMs = 10_000;
/** Reading more files than this takes longer than running git. */
const maxFiles = 200;

/**
 * What an answer depends on: some files in the git folder, or all branches and the configuration, or those and the
 * worktrees. The less that is, the less must be read to tell that it stands.
 */
export type Grounds = string[] | 'branches' | 'worktrees';

interface Kept {
  fingerprint: string;
  madeAt: number;
  answer: unknown;
}

/** By git folder and question. */
const kept = new Map<string, Kept>();

/**
 * Saves running git again while the grounds of its answer stay as they are. A pull needs several answers, and each
 * process costs more than the pull itself. The answer must not be changed.
 */
export async function whileRefsStand<Answer>(
  { commonDir }: { commonDir: string },
  question: string,
  grounds: Grounds,
  ask: () => Promise<Answer>,
): Promise<Answer> {
  const fingerprint = fingerprintOf(commonDir, grounds);
  if (fingerprint === undefined) return ask();
  const key = `${commonDir}\0${question}`;
  const last = kept.get(key);
  const madeAt = performance.now();
  if (last?.fingerprint === fingerprint && madeAt - last.madeAt <= maxAgeMs) return last.answer as Answer;
  const answer = await ask();
  if (fingerprintOf(commonDir, grounds) === fingerprint) kept.set(key, { fingerprint, madeAt, answer });
  return answer;
}

/** Undefined in any doubt. */
function fingerprintOf(gitFolder: string, grounds: Grounds): string | undefined {
  try {
    if (existsSync(`${gitFolder}/reftable`)) return undefined;
    if (Array.isArray(grounds)) return contentsOf(gitFolder, grounds);
    const refs = looseRefs(gitFolder);
    if (refs === undefined) return undefined;
    // Git replaces this one whole, and it may be large.
    const packed = stampOf(`${gitFolder}/packed-refs`);
    const worktrees = grounds === 'worktrees' ? worktreeFiles(gitFolder) : [];
    return [contentsOf(gitFolder, ['HEAD', 'config']), packed, ...refs, ...worktrees].join('\0');
  } catch {
    // Git is at work there just now.
    return undefined;
  }
}

function contentsOf(folder: string, files: string[]): string {
  return JSON.stringify([folder, ...files.map((file) => [file, readIfPresent(`${folder}/${file}`)])]);
}

/** Git changes a ref by renaming a file, which stamps its folder. Undefined if there are too many. */
function looseRefs(gitFolder: string): string[] | undefined {
  const folders = [`${gitFolder}/refs/heads`, `${gitFolder}/refs/remotes`];
  const contents = [];
  let fileCount = 0;
  for (const folder of folders) {
    const found = readByStamp(folder, () => {
      const entries = readdirSync(folder, { withFileTypes: true });
      const files = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
      const inner = entries.filter((entry) => entry.isDirectory()).map(({ name }) => `${folder}/${name}`);
      return { inner, fileCount: files.length, text: files.length > maxFiles ? '' : contentsOf(folder, files) };
    });
    if (!found) continue;
    fileCount += found.fileCount;
    if (fileCount > maxFiles) return undefined;
    folders.push(...found.inner);
    contents.push(found.text);
  }
  return contents;
}

function worktreeFiles(gitFolder: string): (string | undefined)[] {
  return namesIn(`${gitFolder}/worktrees`).flatMap((name) => {
    const folder = `${gitFolder}/worktrees/${name}`;
    return [
      readByStamp(folder, () => contentsOf(folder, ['HEAD', 'locked'])),
      // Git rewrites this one in place.
      readByStamp(`${folder}/gitdir`, () => contentsOf(folder, ['gitdir'])),
    ];
  });
}
