import { folded, type Fields } from '../input/loose-values.js';
import { proseTracker } from '../input/markdown-prose.js';

// Agents write task files without front matter, with lines such as "**Status:** Done" in its place.

const fieldNames = new Map([
  ['status', 'status'],
  ['priority', 'priority'],
  ['created', 'created'],
  ...['id', 'taskid'].map((name) => [name, 'id'] as const),
  ...['parent', 'parenttask'].map((name) => [name, 'parent'] as const),
  ...['dependencies', 'dependson', 'blockedby', 'prerequisites'].map((name) => [name, 'dependencies'] as const),
]);

const taskId = /(?<![\w.-])(?:[a-z]{1,20}-){0,3}\d{1,9}(?:\.\d{1,9}){0,9}/gi;
const idInName = /^(?:[a-z]{1,20}-){1,3}\d{1,9}(?:\.\d{1,9}){0,9}/i;

/** The fields that front matter would have held, if the file has a task's id and a heading. */
export function plainTaskFields(fileName: string, lines: string[]): Fields | undefined {
  const heading = lines.find((line) => line.startsWith('# '));
  const stated = statedFields(lines);
  const first = (field: string): string => stated.get(field)?.[0] ?? '';
  const id = (idInName.exec(fileName) ?? idInName.exec(first('id')))?.[0];
  if (id === undefined || heading === undefined) return undefined;
  return {
    id,
    title: heading
      .slice(2)
      .replace(/^\s*(?:(?:sub-?)?task\b(?![ :-]*[\d.]+\s*$)[ :]*)?(?:[\w.-]{0,60}\d(?::| [-–—]) )?(?=\S)/i, ''),
    status: leadingWords(first('status')),
    priority: leadingWords(first('priority')),
    created: /^\d{4}-\d\d-\d\d/.exec(first('created'))?.[0],
    parent: idsIn(first('parent')).slice(0, 1),
    dependencies: (stated.get('dependencies') ?? []).flatMap(idsIn),
  };
}

/** From "Name: value" lines and from the lines under a heading "Name". Only the first of each counts. */
function statedFields(lines: string[]): Map<string, string[]> {
  const stated = new Map<string, string[]>();
  const isProse = proseTracker();
  let section: string[] | undefined;
  for (const line of lines) {
    const text = isProse(line) ? asNameAndValue(line.replace(/[*`]/g, '').trim()) : '';
    if (text === '') continue;
    const [, name = '', value = ''] = /^(?:#{1,6} |- )?([\w ]{1,20})(?::(.*))?$/.exec(text) ?? [];
    const field = fieldNames.get(folded(name));
    if (field !== undefined && !stated.get(field)?.length && (value !== '' || !text.startsWith('-'))) {
      const values = value === '' ? [] : [value.trim()];
      stated.set(field, values);
      section = value === '' ? values : undefined;
    } else if (text.startsWith('#') || text.endsWith(':') || /^(- )?(blocks|enables|related)\b/i.test(text)) {
      section = undefined;
    } else section?.push(text.replace(/^(- |\d+\. )/, ''));
  }
  return stated;
}

/** A table's row of two cells, such as "| Status | Done |", says the same as "Status: Done". */
function asNameAndValue(line: string): string {
  const [, name = '', value = '', ...more] = line.split('|').map((cell) => cell.trim());
  const isField = line.startsWith('|') && more.length === 1 && fieldNames.has(folded(name));
  // Under a header such as "| ID | Title |", both cells are names.
  const isHeader = /^(title|description|task|name)$/i.test(value) || fieldNames.has(folded(value));
  return isField && !isHeader ? `${name.replace(/:$/, '')}: ${value || '-'}` : line;
}

/** "✅ Completed (2026-01-02)" is "Completed". */
function leadingWords(text: string): string {
  return /\p{L}[\p{L}\p{N}' ]{0,60}/u.exec(text)?.[0].trim() ?? '';
}

/** A bare number counts only where it is dotted: "task-4 needs 2 fixes" names one task. */
function idsIn(text: string): string[] {
  const outsideRemarks = text.replace(/\([^()]{0,300}\)/g, '').replace(/\btask (?=\d)/gi, 'task-');
  const ids = outsideRemarks.match(taskId) ?? [];
  return /^[\d\s,.#]+$/.test(outsideRemarks) ? ids : ids.filter((id) => /[.-]/.test(id));
}
