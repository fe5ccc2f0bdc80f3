import { folded } from '../input/loose-values.js';

/** The header of `dibs list --format csv`, by which the import also knows such a file. */
export const exportedColumns = [
  'identifier',
  'title',
  'status',
  'priority',
  'work',
  'labels',
  'assignee',
  'parent',
  'blockedBy',
  'touches',
  'dueAt',
  'createdAt',
  'body',
] as const;

/** It comes after those, and only where an exported issue has a repository. */
export const repositoryColumn = 'repository';

export function isOwnExport(headers: string[]): boolean {
  return exportedColumns.every((name, index) => folded(headers[index] ?? '') === name.toLowerCase());
}

/** Also true of an export whose columns someone has moved. */
export function hasExportedColumns(headers: string[]): boolean {
  const names = new Set(headers.map(folded));
  return exportedColumns.every((name) => names.has(name.toLowerCase()));
}
