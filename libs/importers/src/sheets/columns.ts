import { folded } from '../input/loose-values.js';
import { oneOf, type UserMap } from '../rows/user-map.js';
import { hasExportedColumns, repositoryColumn } from './exported-columns.js';
import { customFieldName, jiraHeadersOf, jiraLinkField } from './jira-headers.js';

/** The headers that each field is known by, the best first. */
const headersOf = {
  title:
    'title, summary, task name, task title, issue title, subject, task, titel, titre, título, resumen, resumo, zusammenfassung',
  id: 'issue key, identifier, id, key, task id, issue id, ticket id, number, issue number, no, nr, #, clave de incidencia, vorgangsschlüssel, clé de ticket',
  description: 'description, body, task description, details, desc, notes, beschreibung, descripción, descrição',
  status: 'status, state, task status, estado, statut, état',
  done: 'done, completed, complete, completed at, closed',
  priority: 'priority, prio, priorität, priorité, prioridad, prioridade',
  labels: 'labels, label, tags, tag, etiquetas, stichwörter, étiquettes',
  'blocked-by':
    'blocked by, depends on, dependencies, dependency, deps, blockers, predecessors, is blocked by, prerequisites, waiting on',
  blocks: 'blocks, blocking',
  related: 'related, related to, relates to, duplicate of',
  parent: 'parent key, parent, parent id, parent issue, parent task, custom field (epic link), epic link',
  due: 'due, due date, due at, due on, deadline, fecha de vencimiento, fälligkeitsdatum, échéance',
  created: 'created, created at, created date, created on, date created, creada, erstellt, création',
  files: 'files, touches, paths, file, modified files',
  assignee: 'assignee, assignees, assigned to, owner, persona asignada, bearbeiter, responsable',
  comment: 'comment, comments',
  work: 'work, agent work',
  withheld:
    'withheld, archived, archived at, archived date, is archived, on hold, blocked, is blocked, deferred, draft, is draft, template, is template, deleted, deleted at, trashed',
  'deferred-until': 'deferred until, defer until, defer date, snoozed until, hold until, wait until, not before',
} as const;

/** In a sheet that Dibs did not write, a column "Repository" may hold anything, so only `--map` makes it that field. */
export type Field = keyof typeof headersOf | keyof typeof jiraHeadersOf | 'repository';
export type Dialect = 'csv' | 'jira' | 'linear';

const repeatable: readonly Field[] = [
  'withheld',
  'labels',
  'blocked-by',
  'blocks',
  'related',
  'files',
  'comment',
  'assignee',
];
/** These head a title only beside a column that marks a backlog: a list of people has a name too. */
const weakTitles = ['name', 'issue', 'item', 'story', 'userstory', 'feature', 'todo', 'description'];
const backlogFields: readonly Field[] = ['status', 'done', 'priority', 'due', 'blocked-by'];
const mapTargets = [...(Object.keys(headersOf) as Field[]), 'repository', 'ignore'] as const;

function keyOf(header: string): string {
  return folded(header.slice(0, 200)) || header.trim();
}

function lookUp(table: Partial<Record<Field, string>>): Map<string, { field: Field; rank: number }> {
  const entries = Object.entries(table) as [Field, string][];
  return new Map(
    entries.flatMap(([field, headers]) =>
      headers.split(',').map((header, rank) => [keyOf(header), { field, rank }] as const),
    ),
  );
}

const known = lookUp(headersOf);
const knownInJira = lookUp(jiraHeadersOf);

export interface Columns {
  dialect: Dialect;
  /** Indexes by field, the best first. */
  of: Map<Field, number[]>;
  /** Columns that are no field, and that the user did not ask to ignore. */
  others: number[];
}

export function columnsOf(headers: string[], map: UserMap, given?: Dialect): Columns {
  const keys = headers.map(keyOf);
  const dialect = given ?? dialectOf(keys);
  const candidates: { field: Field; rank: number; index: number }[] = [];
  const ignored = new Set<number>();
  for (const [index, header] of headers.entries()) {
    const mapped = map.columns.get(header);
    const field =
      mapped === undefined
        ? mapped
        : oneOf(mapTargets, known.get(keyOf(mapped))?.field ?? mapped, `column:${header}=${mapped}`);
    const match =
      field === undefined ? recognise(header, dialect) : field === 'ignore' ? undefined : { field, rank: -1 };
    if (match) candidates.push({ ...match, index });
    if (field === 'ignore') ignored.add(index);
  }
  const repositoryAt = hasExportedColumns(headers) ? keys.indexOf(repositoryColumn) : -1;
  if (repositoryAt >= 0) candidates.push({ field: 'repository', rank: 0, index: repositoryAt });
  const has = (fields: readonly Field[]): boolean => candidates.some(({ field }) => fields.includes(field));
  if (dialect === 'csv' && !has(['title']) && has(backlogFields)) {
    const index = weakTitles.map((title) => keys.indexOf(title)).find((at) => at >= 0 && !ignored.has(at));
    if (index !== undefined) candidates.push({ field: 'title', rank: -2, index });
  }
  const of = new Map<Field, number[]>();
  const taken = new Set<number>(ignored);
  for (const { field, index } of candidates.sort((a, b) => a.rank - b.rank)) {
    // Jira spreads the parent over several columns, by the kind of issue.
    const takesMany = repeatable.includes(field) || (field === 'parent' && dialect === 'jira');
    if (taken.has(index) || (of.has(field) && !takesMany) || (field === 'done' && has(['status']))) continue;
    if (!of.get(field)?.push(index)) of.set(field, [index]);
    taken.add(index);
  }
  return { dialect, of, others: [...headers.keys()].filter((index) => !taken.has(index)) };
}

function dialectOf(keys: string[]): Dialect {
  if (keys.some((key) => knownInJira.get(key)?.field === 'id')) return 'jira';
  const hasLinearColumn = keys.some((key) => /^(cyclenumber|cyclename|parentissue|slastatus)$/.test(key));
  return keys.includes('team') && hasLinearColumn ? 'linear' : 'csv';
}

function recognise(header: string, dialect: Dialect): { field: Field; rank: number } | undefined {
  const key = keyOf(header);
  const lookUpKey = (name: string): ReturnType<typeof recognise> =>
    (dialect === 'jira' ? knownInJira.get(name) : undefined) ?? known.get(name);
  const exact = lookUpKey(key);
  if (exact) return exact;
  const link = jiraLinkField(header);
  if (link) return { field: link, rank: 99 };
  const custom = dialect === 'jira' ? knownInJira.get(keyOf(customFieldName(header) ?? '')) : undefined;
  if (custom?.field === 'parent' || custom?.field === 'withheld') return custom;
  // "Due (UTC)" has a hint, and "Labels.1" or "Labels_2" is a repeated column that some tool renamed.
  const near = lookUpKey(keyOf(header.slice(0, 200).replace(/[._ ]\d+$|\([^()]*\)$/, '')));
  return near && { field: near.field, rank: 99 };
}
