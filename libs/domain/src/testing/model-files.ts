import picomatch from 'picomatch';

/** Two paths overlap if they match one of these files. Tests name only paths that this can judge. */
export const modelFiles = ['src/a.ts', 'src/b.ts', 'src/api/c.ts', 'src/api/d.css', 'docs/e.md', 'package-lock.json'];
export const modelPaths = [...modelFiles, 'src', 'src/api/', 'src/*.ts', 'src/**/*.ts', 'docs/**'];

const matchCache = new Map<string, string[]>();
export function filesMatching(path) {
  const glob = path.replace(/\/$/, '');
  if (!matchCache.has(path))
    matchCache.set(
      path,
      modelFiles.filter((file) => picomatch.isMatch(file, [glob, `${glob}/**`])),
    );
  return matchCache.get(path);
}
