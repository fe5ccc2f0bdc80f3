import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** The user's own git configuration lies elsewhere, and a change to it shows after this long. */
const maxAgeMs = 10_000;
/** Reading more files than this takes longer than running git. */
const maxFiles = 200;

interface Cache {
  fingerprint: string;
  madeAt: number;
  answers: Map<string, unknown>;
}

const caches = new WeakMap<object, Cache>();

/**
 * Saves running git again for an answer that depends only on the repository's branches, worktrees and configuration.
 * A pull needs several, and each process costs more than the pull itself. The answer must not be changed.
 */
export async function whileRefsStand<Answer>(
  repository: { commonDir: string },
  question: string,
  ask: () => Promise<Answer>,
): Promise<Answer> {
  const fingerprint = fingerprintOf(repository.commonDir);
  if (fingerprint === undefined) return ask();
  let cache = caches.get(repository);
  if (cache?.fingerprint !== fingerprint || performance.now() - cache.madeAt > maxAgeMs)
    caches.set(repository, (cache = { fingerprint, madeAt: performance.now(), answers: new Map() }));
  if (cache.answers.has(question)) return cache.answers.get(question) as Answer;
  const answer = await ask();
  if (fingerprintOf(repository.commonDir) === fingerprint) cache.answers.set(question, answer);
  return answer;
}

/** It holds the files' contents, because two changes can fall within one tick of their clock. Undefined in any doubt. */
function fingerprintOf(gitFolder: string): string | undefined {
  const files = ['HEAD', 'config'];
  const namesIn = (...path: string[]): string[] => readdirSync(join(gitFolder, ...path));
  const addRefs = (folder: string): void => {
    for (const entry of readdirSync(join(gitFolder, folder), { withFileTypes: true })) {
      if (!entry.isDirectory()) files.push(join(folder, entry.name));
      else if (files.length <= maxFiles) addRefs(join(folder, entry.name));
    }
  };
  try {
    const names = namesIn();
    if (names.includes('reftable')) return undefined;
    addRefs('refs/heads');
    if (existsSync(join(gitFolder, 'refs/remotes'))) addRefs('refs/remotes');
    for (const worktree of names.includes('worktrees') ? namesIn('worktrees') : []) {
      const telling = namesIn('worktrees', worktree).filter((name) => ['HEAD', 'gitdir', 'locked'].includes(name));
      files.push(...telling.map((name) => join('worktrees', worktree, name)));
    }
    if (files.length > maxFiles) return undefined;
    // Git replaces this one whole, and it may be large.
    const packed = names.includes('packed-refs') ? statSync(join(gitFolder, 'packed-refs')) : undefined;
    const contents = files.map((file) => `${file}\0${readFileSync(join(gitFolder, file), 'utf8')}`);
    return [packed?.ino, packed?.size, packed?.ctimeMs, ...contents].join('\0');
  } catch {
    // Git is at work there just now.
    return undefined;
  }
}
