import { jsonRecords, rowsIn } from '../input/json-records.js';
import { fieldsOf, listOf, textOf } from '../input/loose-values.js';
import type { TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import type { RowLink } from '../rows/row.js';
import { exportedColumns, repositoryColumn } from '../sheets/exported-columns.js';

const fieldsRead = new Set([...exportedColumns, repositoryColumn].map((name) => name.toLowerCase()));

/** Reads `dibs list --format jsonl` and `dibs list --json`. */
export function readDibsList(file: TextFile, backlog: BacklogBuilder): void {
  for (const { value, where } of jsonRecords(file, backlog)) {
    for (const listed of rowsIn(value)) {
      const issue = fieldsOf(listed);
      const links = (type: RowLink['type'], targets: unknown): RowLink[] =>
        itemsOf(targets).map((target) => ({ type, target }));
      backlog.leaveOutFields(listed, fieldsRead);
      backlog.add({
        where,
        id: textOf(issue.identifier),
        identity: 'creation time',
        verbatim: true,
        title: exactly(issue.title),
        body: exactly(issue.body),
        status: { text: textOf(issue.status) },
        priority: { text: textOf(issue.priority) },
        work: textOf(issue.work).toLowerCase() !== 'false',
        labels: itemsOf(issue.labels),
        touches: itemsOf(issue.touches),
        repository: textOf(issue.repository),
        assignees: itemsOf(issue.assignee),
        created: textOf(issue.createdat),
        due: textOf(issue.dueat),
        links: [...links('parent', issue.parent), ...links('blocked_by', issue.blockedby)],
      });
    }
  }
}

function exactly(value: unknown): string {
  return typeof value === 'string' ? value : textOf(value);
}

function itemsOf(value: unknown): string[] {
  return listOf(value).map(textOf).filter(Boolean);
}
