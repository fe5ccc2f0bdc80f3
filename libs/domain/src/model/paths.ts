import { quoted, Refusal } from '#contract/refusal';

const maxAlternatives = 64;
const maxWildcards = 16;
const maxSegments = 64;

/** Brings declared paths to one spelling, and refuses by name what cannot be a path in the repository. */
export function normalizePaths(paths: string[], argument: string): string[] {
  return [...new Set(paths.map((path) => normalizePath(path, argument)))];
}

export function normalizePath(sent: string, argument: string): string {
  const refuse = (cause: string): Refusal =>
    new Refusal('INVALID', `${quoted(sent)} in ${argument} ${cause}`, { argument, path: sent.slice(0, 200) });
  const path = sent.trim().replaceAll('\\', '/');
  if (path === '') throw refuse('is blank. Leave it out.');
  if (path.startsWith('!')) throw refuse('is a negation. List the paths that do count.');

  const alternatives = expandBraces(path);
  const wildcards = path.match(/\*+|[?[]/g)?.length ?? 0;
  if (!alternatives || wildcards > maxWildcards || path.split('/').length > maxSegments) {
    throw refuse(
      `is a runaway glob: the limits are ${maxAlternatives} alternatives, ${maxWildcards} wildcards and ` +
        `${maxSegments} levels. Name its folder instead.`,
    );
  }
  if (alternatives.some((one) => /^(\/|~\/|[a-z]:(\/|$))/i.test(one))) {
    throw refuse('is an absolute path. Write it relative to the root of the repository.');
  }
  if (alternatives.some((one) => `/${one}/`.includes('/../'))) {
    throw refuse('contains "..". Write it relative to the root of the repository.');
  }
  const segments = path.split('/').filter((segment) => segment !== '' && segment !== '.');
  return segments.length === 0 ? '**' : segments.join('/') + (path.endsWith('/') ? '/' : '');
}

/** `a/{b,c}` as `a/b` and `a/c`. Undefined if there are too many. */
export function expandBraces(glob: string): string[] | undefined {
  const done: string[] = [];
  const pending = [glob];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const innermost = /\{[^{},]*,[^{}]*\}/.exec(next);
    if (!innermost) done.push(next);
    else {
      const before = next.slice(0, innermost.index);
      const after = next.slice(innermost.index + innermost[0].length);
      for (const option of innermost[0].slice(1, -1).split(',')) pending.push(before + option + after);
    }
    if (done.length + pending.length > maxAlternatives) return undefined;
  }
  return done;
}
