import { Refusal } from '#contract/refusal';
import { isChecklistItem } from './formats/checklist-items.js';
import { splitFrontMatter, yamlFields } from './input/front-matter.js';
import { jsonRecords, rowsIn, withoutLeadingComments } from './input/json-records.js';
import { fieldsOf, type Fields } from './input/loose-values.js';
import { headOf, type TextFile } from './input/text-file.js';
import type { UserMap } from './rows/user-map.js';
import { findHeader, likelyHeaders } from './sheets/header.js';

export const formats = [
  'beads',
  'backlog-md',
  'taskmaster',
  'github',
  'csv',
  'jira',
  'linear',
  'markdown',
  'dibs',
] as const;
export type Format = (typeof formats)[number];

const recordsSearched = 100;

/** Goes by what a file holds, since a pipe has no name and a download may have any. Every sheet is `csv` here. */
export function recogniseFormat(file: TextFile, map: UserMap): Format {
  const head = headOf(file);
  if (head.trim() === '') throw new Refusal('INVALID', `${file.name} is empty. Export the backlog again.`);
  const format = jsonFormat(file, head) ?? textFormat(file, head, map);
  if (format) return format;
  throw new Refusal(
    'INVALID',
    `${file.name} is not a backlog that Dibs recognises. It reads beads, Backlog.md, Task Master, the JSON of GitHub issues, CSV or TSV with a title column, and Markdown with "- [ ]" items. If it is one of them, name it with --format.`,
  );
}

function startsAsJson(head: string): boolean {
  return /^(\{|\[\s*([[{"\d]|\/[/*]|null|\]\s*$|$))/.test(withoutLeadingComments(head));
}

function jsonFormat(file: TextFile, head: string): Format | undefined {
  if (!startsAsJson(head) && !/\.(jsonl|ndjson)$/i.test(file.name) && !/^.*[\r\n]+\{"/.test(head)) return undefined;
  const start = withoutLeadingComments(head);
  const isRow = /^\{[^\n[]{0,2000}"title"\s*:/i.test(start);
  if (start.startsWith('{') && !isRow && /"tasks"\s*:\s*\[/i.test(head)) return 'taskmaster';
  if (/^\[\s*\]\s*$/.test(start)) return 'github';
  let searched = 0;
  const tooFar = new Error();
  const count = (): void => {
    if (++searched > recordsSearched) throw tooFar;
  };
  try {
    for (const { value } of jsonRecords(file, { fail: count })) {
      const format = formatOfRecord(fieldsOf(rowsIn(value)[0]), start.startsWith('['));
      if (format) return format;
      count();
    }
  } catch (error) {
    if (error !== tooFar) throw error;
  }
  return undefined;
}

function formatOfRecord(record: Fields, inArray: boolean): Format | undefined {
  if (record.title === undefined) return undefined;
  if (record.identifier !== undefined && record.blockedby !== undefined && record.work !== undefined) return 'dibs';
  const url = record.htmlurl ?? record.url;
  if (record.number !== undefined || (typeof url === 'string' && /\/issues\/\d+$/.test(url))) return 'github';
  if (inArray && record.body !== undefined && Array.isArray(record.labels)) return 'github';
  // Any list of things has ids and titles.
  const isBead = inArray ? record.issuetype !== undefined : record.id !== undefined;
  return isBead ? 'beads' : undefined;
}

function textFormat(file: TextFile, head: string, map: UserMap): Format | undefined {
  if (startsAsJson(head)) return undefined;
  if (/\.[ct]sv$/i.test(file.name)) return 'csv';
  const lines = head.split(/\r\n?|\n/);
  const task = fieldsOf(yamlFields(splitFrontMatter(lines)?.yaml ?? []));
  if (task.id !== undefined && task.title !== undefined) return 'backlog-md';
  const hasChecklist = lines.some(isChecklistItem);
  if (/\.(md|markdown)$/i.test(file.name)) return hasChecklist ? 'markdown' : undefined;
  // A sheet's descriptions may hold checklists.
  const fields = findHeader(file, map)?.columns.of.size ?? 0;
  if (fields > (hasChecklist ? 1 : 0)) return 'csv';
  if (hasChecklist) return 'markdown';
  return likelyHeaders(file).length > 3 && /^\S[^.]*$/.test(lines[0] ?? '') ? 'csv' : undefined;
}
