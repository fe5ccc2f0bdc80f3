import { quoted, Refusal } from '#contract/refusal';
import { exportedColumns, isOwnExport } from '../sheets/exported-columns.js';
import { folded } from '../input/loose-values.js';
import type { TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import { setAsideByLabel } from '../rows/set-aside.js';
import { unguardFormula } from '../sheets/cell-text.js';
import type { Dialect } from '../sheets/columns.js';
import { findHeader, likelyHeaders, type Header } from '../sheets/header.js';
import { jiraLinkField, namesBlocksType } from '../sheets/jira-headers.js';
import { eachRecord, tidyCell } from '../sheets/records.js';
import { rowOf } from '../sheets/sheet-row.js';

/** Reads CSV and TSV: a plain sheet, or an export of Jira, Linear or Dibs. */
export function readSheet(file: TextFile, backlog: BacklogBuilder, dialect?: Dialect): void {
  const header = findHeader(file, backlog.map, dialect);
  if (!header) throw noTitleColumn(file);
  backlog.format = header.columns.dialect;
  explainColumns(header, `${file.name}:${header.line}`, backlog);
  const width = header.cells.length;
  const ownExport = isOwnExport(header.cells);
  // A list of titles alone has no delimiter, so its commas are text.
  const delimiter = width === 1 ? '\x1f' : header.delimiter;
  const filled = new Set<number>();
  eachRecord(file, { delimiter, start: header.end }, ({ cells: raw, line }) => {
    const cells = raw.map((cell) => unguardFormula(tidyCell(cell)));
    if (cells.every((cell) => /^(:?-{3,}:?)?$/.test(cell))) return;
    const where = `${file.name}:${line}`;
    if (header.cells.every((name, index) => name === (cells[index] ?? ''))) {
      return backlog.fail(where, 'it repeats the header');
    }
    if (cells.slice(width).some(Boolean)) {
      const cause = `it has ${cells.length} cells under ${width} headers. Put quotes around text with ${quoted(delimiter)} in it`;
      return backlog.fail(where, cause, rowOf(cells, header, where).name);
    }
    if (cells.length < width && header.cells.slice(cells.length).some(Boolean)) {
      backlog.warnOnce(where, 'the row is shorter than the header, and its last columns were read as empty');
    }
    const row = rowOf(cells, header, where);
    const isTotal = /^(grand |sub-?)?totals?:?$/i.test(cells.find(Boolean) ?? '') && row.status.text === '';
    if (isTotal && width > 1) return backlog.fail(where, 'it is a row of totals');
    for (const [index, cell] of cells.entries()) if (cell !== '') filled.add(index);
    if (!ownExport) {
      return backlog.add({ ...row, withheld: row.withheld ?? setAsideByLabel(row.labels ?? [], backlog.map) });
    }
    const exact = (name: 'title' | 'body'): string => unguardFormula(raw[exportedColumns.indexOf(name)] ?? '');
    const body = header.columns.others.length === 0 ? exact('body') : row.body;
    backlog.add({ ...row, identity: 'creation time', verbatim: true, title: exact('title'), body });
  });
  warnOfColumns(header, filled, `${file.name}:${header.line}`, backlog);
}

/** Jira and Linear write many columns that are empty in every row, so only the filled ones are worth a warning. */
function warnOfColumns({ cells, columns }: Header, filled: Set<number>, where: string, backlog: BacklogBuilder): void {
  const namesOf = (indexes: number[]): string => {
    const names = indexes.filter((index) => filled.has(index)).map((index) => cells[index] || `Column ${index + 1}`);
    return [...new Set(names)].map(quoted).join(', ');
  };
  const dropped = columns.dialect === 'csv' ? '' : namesOf(columns.others);
  if (dropped !== '') {
    backlog.warn(
      where,
      `these columns have data and were not imported: ${dropped}. Read one with --map column:HEADER=FIELD`,
    );
  }
  const unread = namesOf(columns.others.filter((index) => namesBlocksType(cells[index] ?? '')));
  if (unread !== '') {
    backlog.warn(
      where,
      `blocked issues will be ready, because these links were not understood: ${unread}. Add --map column:HEADER=blocked-by for the inward ones`,
    );
  }
  const isOwnType = (header: string): boolean =>
    jiraLinkField(header) !== undefined &&
    !/\((relat|clon|duplic)/i.test(header) &&
    backlog.map.columns.get(header) === undefined;
  const loose = namesOf((columns.of.get('related') ?? []).filter((index) => isOwnType(cells[index] ?? '')));
  if (loose !== '') {
    backlog.warn(where, `these links became related: ${loose}. If one blocks, add --map column:HEADER=blocked-by`);
  }
}

function explainColumns({ cells, columns, line }: Header, where: string, backlog: BacklogBuilder): void {
  if (line > 1) backlog.explain(`header → line ${line}; what is above it is not imported`);
  for (const [field, indexes] of columns.of) {
    for (const index of indexes) backlog.explain(`column ${quoted(cells[index] ?? '')} → ${field}`);
  }
  const title = cells[columns.of.get('title')?.[0] ?? 0] ?? '';
  if (folded(title) === 'description')
    backlog.warn(where, `there is no title column, so ${quoted(title)} gives the titles`);
  const others = [...new Set(columns.others.map((index) => cells[index] ?? ''))].filter(Boolean).map(quoted);
  if (others.length === 0) return;
  if (columns.dialect !== 'csv') return backlog.explain(`columns ${others.join(', ')} → not imported`);
  backlog.warn(
    where,
    `these columns are no field, and are kept as text in the body: ${others.slice(0, 50).join(', ')}. Change that with --map column:HEADER=FIELD or --map column:HEADER=ignore`,
  );
}

function noTitleColumn(file: TextFile): Refusal {
  const headers = likelyHeaders(file).slice(0, 20).map(quoted).join(', ');
  return new Refusal(
    'INVALID',
    `${file.name} has no title column among ${headers || 'its first rows'}. If it is a backlog, give it a header row, or name the column with --map column:HEADER=title.`,
  );
}
