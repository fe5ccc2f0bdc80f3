import { stringify } from 'csv-stringify/sync';
import { exportedColumns, repositoryColumn } from './sheets/exported-columns.js';
import { guardFormula, joinList } from './sheets/cell-text.js';

/** The part of the contract's issue that a sheet holds. A listed issue may come without its body. */
export interface ListedIssue {
  identifier: string;
  title: string;
  status: string;
  priority: string;
  work: boolean;
  labels: readonly string[];
  assignee?: string | null;
  parent?: string | null;
  blockedBy: readonly string[];
  touches: readonly string[];
  repository?: string | null;
  dueAt?: string | null;
  createdAt: string;
  body?: string;
}

type Issues = AsyncIterable<ListedIssue> | Iterable<ListedIssue>;

/** Yields the header and then a row at a time, each with its line ending. */
export async function* writeCsv(issues: Issues, withRepository = false): AsyncGenerator<string> {
  const columns = withRepository ? ([...exportedColumns, repositoryColumn] as const) : exportedColumns;
  yield `${columns.join(',')}\r\n`;
  for await (const issue of issues) {
    const cells = columns.map((column) => guardFormula(cellOf(issue[column])));
    // Every cell is quoted, so that a spreadsheet that splits at semicolons or tabs finds no new cell inside one.
    yield stringify([cells], { quoted: true, record_delimiter: '\r\n' });
  }
}

/** Yields one line an issue, with every field that the issue has. */
export async function* writeJsonLines(issues: Issues): AsyncGenerator<string> {
  for await (const issue of issues) {
    // JSON leaves these as they are, but terminals obey them and some readers end a line at them.
    const json = JSON.stringify(issue).replace(
      /[\u007f-\u009f\u2028\u2029]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    yield `${json}\n`;
  }
}

function cellOf(value: ListedIssue[keyof ListedIssue]): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? joinList(value) : String(value);
}
