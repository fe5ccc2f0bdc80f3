import { quoted } from '#contract/refusal';
import { folded, isTrue } from '../input/loose-values.js';
import { commonStatus } from '../rows/common-words.js';
import { parseDate } from '../rows/dates.js';
import type { Row, RowLink, Word } from '../rows/row.js';
import { meansSetAside } from '../rows/set-aside.js';
import type { ImportedStatus } from '../rows/user-map.js';
import { isBlank, splitList } from './cell-text.js';
import type { Field } from './columns.js';
import type { Header } from './header.js';

const no =
  /^(false|no|n|0|non|nein|não|нет|否|いいえ|falso|faux|falsch|☐|not (blocked|archived|deferred|on hold)|unblocked)$/i;
const noLinks = /^(no|nothing|no (dependenc(y|ies)|deps|blockers?)|aucune?|keine|ningun[ao]|nenhuma?|нет|无|なし)\.?$/i;
/** Columns that hold a name or an address as often as a mark. */
const marksOnlyWithYes = /^(draft|template)$/i;
const epic = /^(epic|épic[oa]|epica|épopée|эпик|エピック|长篇故事|史诗)$/iu;

export function rowOf(cells: string[], { cells: headers, columns }: Header, where: string): Row {
  const all = (field: Field): string[] => (columns.of.get(field) ?? []).map((at) => cells[at] ?? '').filter(Boolean);
  const filled = (field: Field): string[] => all(field).filter((cell) => !isBlank(cell));
  const text = (field: Field): string => all(field)[0] ?? '';
  const value = (field: Field): string => filled(field)[0] ?? '';
  const links = (field: Field, type: RowLink['type'], reversed?: true): RowLink[] =>
    filled(field)
      .filter((cell) => !noLinks.test(cell))
      .map((cell) => linkOf(columns.dialect === 'jira' ? ungrouped(cell) : cell, type, reversed));
  const isPlain = columns.dialect === 'csv';
  const marks = (columns.of.get('withheld') ?? []).filter(
    (at) => !isBlank(cells[at] ?? '') && !no.test(cells[at] ?? ''),
  );
  const mark = marks.find(
    (at) => !marksOnlyWithYes.test(headers[at] ?? '') || isYes(cells[at] ?? '', headers[at] ?? ''),
  );
  // A mark may be a reason, which is worth keeping.
  const others = [...(isPlain ? columns.others : []), ...marks].filter((at) => cells[at]);
  const parents = links('parent', 'parent');
  // Jira gives one parent twice, by its key and by its number.
  const parentsByKey = isPlain ? parents : parents.filter(({ target }) => !/^\d+$/.test(target));
  const extras = others.map((at) => `${headers[at] || `Column ${at + 1}`}: ${cells[at]}`).join('\n');
  const id = value('id');
  const jiraNumbers = all('jira-id').map(ungrouped).map(nameOf);
  return {
    where,
    id,
    name: nameOf(id || text('title')),
    aliases: isPlain ? (id === '' ? undefined : all('title').map(nameOf)) : jiraNumbers,
    earlierNames: { title: nameOf(text('title')), number: jiraNumbers[0] },
    identity: isPlain ? 'source' : 'creation time',
    title: text('title'),
    body: [text('description'), extras].filter(Boolean).join('\n\n'),
    status: columns.of.has('done')
      ? tickOf(value('done'))
      : statusOf(value('status'), value('category'), value('resolution')),
    priority: { text: /^none$/i.test(text('priority')) ? text('priority') : value('priority') },
    work: !no.test(value('work')) && !epic.test(value('type').normalize()),
    withheld: mark === undefined ? undefined : `its column ${quoted(headers[mark] ?? '')} is filled in`,
    deferredUntil: value('deferred-until'),
    labels: filled('labels').flatMap(splitList),
    touches: filled('files').flatMap(splitList),
    repository: text('repository'),
    assignees: filled('assignee'),
    created: value('created'),
    due: value('due'),
    comments: filled('comment').map(commentOf),
    links: [
      ...(parentsByKey.length > 0 ? parentsByKey : parents),
      ...links('blocked-by', 'blocked_by'),
      ...links('blocks', 'blocked_by', true),
      ...links('related', 'related'),
    ],
  };
}

function isYes(cell: string, header: string): boolean {
  return (
    isTrue(cell) ||
    /^(oui|ja|s[ií]m?|да|wahr|vrai|verdadero|[✓✔✅☑]\uFE0F?)$/iu.test(cell) ||
    folded(cell) === folded(header)
  );
}

/** A spreadsheet may write the id 7 as `#7`, `007` or `7.0`, and not alike in every column. */
function nameOf(id: string): string {
  const plain = id.normalize('NFKC');
  if (/^\d(\.\d+)?e\+\d\d?$/i.test(plain)) return String(Number(plain));
  return plain.replace(/^['#]?0{0,20}(\d+)(\.00?)?$/, '$1').replace(/^#(?=\S)/, '');
}

/** Jira's ids start at 10000, so a spreadsheet may group their digits. Elsewhere `1,200` is two ids. */
function ungrouped(cell: string): string {
  return /^\d{1,3}([,.\s]\d{3}){1,4}$/.test(cell) ? cell.replace(/\D/g, '') : cell;
}

function linkOf(cell: string, type: RowLink['type'], reversed?: true): RowLink {
  const parts = splitList(cell).flatMap((item) => {
    const words = item.split(/\s+/).filter((word) => !/^(and|&)$/i.test(word));
    return words.every((word) => /\d/.test(word)) ? words : [item];
  });
  const link = { type, target: nameOf(cell), reversed };
  return parts.length === 1 && parts[0] === cell ? link : { ...link, parts: parts.map(nameOf) };
}

/** Jira says what a team's own status amounts to, and keeps "Won't Do" apart from the status. */
function statusOf(text: string, category: string, resolution: string): Word<ImportedStatus> {
  const means = meaningOf(text, commonStatus(category));
  const outcome = commonStatus(resolution);
  // A reopened issue may have kept its old resolution, so a person should look.
  if (outcome === 'canceled' && means === 'todo') return { text: resolution, means: 'blocked' };
  if (outcome === 'canceled' && means !== 'canceled' && means !== 'blocked') return { text: resolution };
  return text === '' && means === undefined && outcome === 'done' ? { text: resolution } : { text, means };
}

function meaningOf(status: string, category: ImportedStatus | undefined): ImportedStatus | undefined {
  const usual = commonStatus(status);
  // A team may end its workflow at "Ready" or "In QA".
  if (category === 'done') return usual === undefined || usual === 'todo' ? 'done' : usual;
  // A category has no word for a status such as "Waiting for legal".
  return usual ?? (meansSetAside(status) ? 'blocked' : category);
}

function tickOf(cell: string): Word<ImportedStatus> {
  if (parseDate(cell)) return { text: 'done' };
  return { text: cell, means: isTrue(cell) ? 'done' : no.test(cell) ? 'todo' : undefined };
}

/** Jira writes `date;author;text`. */
function commentOf(cell: string): { body: string; author?: string; at?: string } {
  const [, at = '', author, body = ''] = /^([^;]{6,40});([^;]{0,200});(.*)$/s.exec(cell) ?? [];
  return parseDate(at) ? { body: body.trim(), author, at } : { body: cell };
}
