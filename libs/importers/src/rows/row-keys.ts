import type { BacklogIssue, EarlierKeys } from '../backlog.js';
import type { Row } from './row.js';
import { minuteOf, sourceKey } from './source-key.js';

export interface Keyed extends Pick<Row, 'identity' | 'earlierNames'> {
  issue: BacklogIssue;
  name: string;
}

/** What `--map source=` says, and else where the file is. */
export interface Source {
  named: string | undefined;
  origin: string | undefined;
}

/** The scope that a row brings along. Without one, it is known by its file. */
export function ownScopeOf({ identity, issue }: Keyed): string | undefined {
  if (typeof identity === 'object') return identity.scope;
  return identity === 'creation time' && issue.createdAt ? minuteOf(issue.createdAt) : undefined;
}

export function keysOf(rows: Keyed[], { named, origin }: Source): string[] {
  const repeats = new Map<string, number>();
  return rows.map((row) => {
    const key = sourceKey(named ?? ownScopeOf(row) ?? origin ?? row.issue.title, row.name);
    const count = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, count);
    return count === 1 ? key : `${key}:${count}`;
  });
}

/**
 * Release 0.1.0 knew fewer of Jira's headers and dates. Depending on the language and on `--map`, it stored an export
 * as `jira` or as `csv`, and knew a row by its time or by its file, and by its key, its title or its number.
 */
export function earlierJiraKeys(rows: Keyed[], source: Source): EarlierKeys[] {
  const byNames = [
    rows,
    rows.map((row) => ({ ...row, name: row.earlierNames?.title ?? row.name })),
    rows.map((row) => ({ ...row, name: row.earlierNames?.number ?? row.name })),
  ];
  const byFile = byNames.map((named) => named.map((row): Keyed => ({ ...row, identity: 'source' })));
  const lists = [...byNames, ...byFile].map((variant) => keysOf(variant, source));
  return ['jira', 'csv'].flatMap((format) => lists.map((keys) => ({ format, keys })));
}
