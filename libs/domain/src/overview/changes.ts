import type { Change } from '#contract/operations/dash-log';
import type { IssueFields } from '../issues/events.js';
import type { Issue } from '../model/issue.js';
import { iso } from '../model/time.js';
import { excerpt } from '../model/words.js';

const charactersShown = 600;

const fieldNames: Record<keyof IssueFields, string> = {
  title: 'title',
  body: 'description',
  priority: 'priority',
  work: 'for agents',
  labels: 'labels',
  assignee: 'lane',
  parent: 'parent',
  touches: 'files',
  repository: 'repository',
  dueAt: 'due date',
};

export function fieldsOf(issue: Issue, body: string): IssueFields {
  const { title, priority, work, labels, assignee, parent, touches, repository, dueAt } = issue;
  return {
    title,
    body,
    priority,
    work,
    labels,
    assignee,
    parent,
    touches,
    repository,
    dueAt: dueAt === null ? null : iso(dueAt),
  };
}

/** What an edit of an issue, or of the settings, did to the values before it. */
export function changesOf(edit: object, earlier: object = {}): Change[] {
  const known = new Map(Object.entries(earlier));
  return Object.entries(edit).map(([name, value]) => {
    const field = fieldNames[name as keyof IssueFields] ?? name;
    if (!known.has(name)) return { field, before: null, after: excerpt(inWords(value), charactersShown) };
    return { field, ...difference(inWords(known.get(name)), inWords(value)) };
  });
}

function inWords(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return value.join(', ');
  return typeof value === 'number' ? String(value) : ((value as string | null) ?? '');
}

/** Two long texts would look alike if both were only cut short, so what they share at either end is left out. */
function difference(before: string, after: string): { before: string; after: string } {
  if (before.length <= charactersShown && after.length <= charactersShown) return { before, after };
  const old = before.split(/(?<=\s)/);
  const fresh = after.split(/(?<=\s)/);
  const shortest = Math.min(old.length, fresh.length);
  let start = 0;
  while (start < shortest && old[start] === fresh[start]) start++;
  let end = 0;
  while (start + end < shortest && old.at(-1 - end) === fresh.at(-1 - end)) end++;

  const wordsAround = 5;
  const skipped = Math.max(0, start - wordsAround);
  const dropped = Math.max(0, end - wordsAround);
  const middle = (words: string[]): string =>
    (skipped > 0 ? '…' : '') +
    excerpt(words.slice(skipped, words.length - dropped).join('') + (dropped > 0 ? '…' : ''), charactersShown);
  return { before: middle(old), after: middle(fresh) };
}
