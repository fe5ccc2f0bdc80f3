import type { Input } from '#contract/operations';
import type { Issue } from '#contract/results';
import { linesOf } from '../parts/lines.js';

// An issue as the texts of its form, and how a person's edits merge with what others have saved meanwhile.

export const fieldLabels = {
  title: 'Title',
  body: 'Body (Markdown)',
  priority: 'Priority',
  assignee: 'Lane',
  work: 'Done by',
  dueAt: 'Due',
  parent: 'Parent',
  repository: 'Repository',
  blockedBy: 'Blocked by',
  labels: 'Labels, one a line',
  touches: 'Paths that it touches, one a line',
};
export type FieldName = keyof typeof fieldLabels;
export type Fields = Record<FieldName, string>;

/** For each field that was typed in: what it holds, and what it held before. */
export type Edits = Partial<Record<FieldName, { mine: string; before: string }>>;

const fieldNames = Object.keys(fieldLabels) as FieldName[];
const isList = (name: FieldName): boolean => name === 'labels' || name === 'touches';

/** Each is what its control gives back untouched, so that only real changes are sent. */
export function fieldsOf(issue: Issue | undefined): Fields {
  const due = issue?.dueAt ? new Date(issue.dueAt) : undefined;
  return {
    title: issue?.title.replace(/[\r\n]/g, '') ?? '',
    body: issue?.body.replace(/\r\n?/g, '\n') ?? '',
    priority: issue?.priority ?? 'medium',
    assignee: issue?.assignee ?? '',
    work: issue?.work === false ? 'person' : 'agent',
    dueAt: due ? new Date(due.getTime() - due.getTimezoneOffset() * 60_000).toISOString().slice(0, 16) : '',
    parent: issue?.parent ?? '',
    repository: issue?.repository ?? '',
    blockedBy: issue?.blockedBy.join(' ') ?? '',
    labels: issue?.labels.join('\n') ?? '',
    touches: issue?.touches.join('\n') ?? '',
  };
}

/** The fields that both sides changed, each in their own way. Lists never clash: they merge entry by entry. */
export function clashesOf(edits: Edits, theirs: Fields): FieldName[] {
  return fieldNames.filter((name) => {
    const edit = edits[name];
    return edit && !isList(name) && new Set([edit.before, edit.mine, theirs[name]]).size === 3;
  });
}

export function merged(edits: Edits, theirs: Fields): Fields {
  const fields = { ...theirs };
  for (const name of fieldNames) {
    const edit = edits[name];
    if (!edit || edit.mine === edit.before) continue;
    const bothChanged = theirs[name] !== edit.before;
    fields[name] = isList(name) && bothChanged ? mergedList(edit.before, edit.mine, theirs[name]) : edit.mine;
  }
  return fields;
}

function mergedList(...texts: [before: string, mine: string, theirs: string]): string {
  const [before, mine, theirs] = texts.map((text) => new Set(linesOf(text))) as [Set<string>, Set<string>, Set<string>];
  const entries = [...new Set([...theirs, ...mine])];
  return entries.filter((entry) => !before.has(entry) || (mine.has(entry) && theirs.has(entry))).join('\n');
}

const parsers: Partial<Record<FieldName, (text: string) => unknown>> = {
  labels: linesOf,
  touches: linesOf,
  blockedBy: (text) => text.split(/[\s,]+/),
  dueAt: (text) => new Date(text).toISOString(),
  work: (text) => text === 'agent',
};

/** The arguments that turn one state of the form into another. */
export function changesBetween(from: Fields, to: Fields): Input<'save_issue'> {
  const changed = fieldNames.filter((name) => from[name] !== to[name]);
  const filled = changed.filter((name) => name === 'title' || to[name].trim() !== '');
  // Blockers that are sent add to those that are there.
  const clear = changed.filter((name) => !filled.includes(name) || (name === 'blockedBy' && from[name] !== ''));
  const values = filled.map((name) => [name, parsers[name]?.(to[name]) ?? to[name]]);
  return { ...Object.fromEntries(values), clear } as Input<'save_issue'>;
}
