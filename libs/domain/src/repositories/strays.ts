import type { CallSource } from '#contract/repositories';
import type { Issue } from '../model/issue.js';
import { someOf } from '../model/words.js';

// A stray is an issue that a caller may take and land, though it seems to be meant for another repository.

type Filed = Pick<Issue, 'identifier' | 'repository' | 'filedFrom'>;

function isStray({ repository, rootCommit }: CallSource, issue: Filed): boolean {
  if (rootCommit === undefined) return false;
  return issue.filedFrom === null ? issue.repository !== null && !repository : issue.filedFrom !== rootCommit;
}

export function strayWarning(source: CallSource, issues: Filed[]): string | undefined {
  const strays = issues.filter((issue) => isStray(source, issue)).map(({ identifier }) => identifier);
  if (strays.length === 0) return undefined;
  return (
    `${someOf(strays)} ${strays.length === 1 ? 'was' : 'were'} filed from, or for, another repository of this project, ` +
    'so this may be the wrong place for that work. To keep repositories apart, run `dibs bind --repository NAME` in ' +
    'each, and `dibs edit ID --repository NAME` for the issues filed so far.'
  );
}

/** The same as a part of a result. */
export function strayWarnings(source: CallSource, issues: Filed[]): { warnings?: string[] } {
  const warning = strayWarning(source, issues);
  return warning === undefined ? {} : { warnings: [warning] };
}
