import type { Kysely } from 'kysely';
import { insert, type Tables, type Write } from '../database.js';
import { changesIssue, IssueChanges } from './issue-changes.js';
import { IssuesCheck } from './issues-check.js';
import { earlierIssues, type Projection } from './projection.js';

const replaceIssue = `(project, number) DO UPDATE
  SET status = excluded.status, assignee = excluded.assignee, repository = excluded.repository,
    position = excluded.position`;

/** Lists of issues, and search. */
export const issues: Projection = {
  tables: ['issues', 'issue_labels', 'issue_texts'],
  writesFor: async ({ db, project, events, earlierRows }) => {
    const changing = events.filter(changesIssue);
    const changes = new IssueChanges(project, await earlierRows('issues', earlierIssues(changing)));
    for (const event of changing) changes.add(event);
    return [
      insert('issues', [...changes.rows.values()], replaceIssue),
      ...labelWrites(db, changes),
      ...textWrites(db, changes),
    ];
  },
  newCheck: (views) => new IssuesCheck(views),
};

function labelWrites(db: Kysely<Tables>, { project, labels, created }: IssueChanges): Write[] {
  const relabelled = [...labels.keys()].filter((number) => !created.has(number));
  const rows = [...labels].flatMap(([number, names]) =>
    [...new Set(names)].map((label) => ({ project, number, label: JSON.stringify(label) })),
  );
  if (relabelled.length === 0) return [insert('issue_labels', rows)];
  return [
    db.deleteFrom('issue_labels').where('project', '=', project).where('number', 'in', relabelled),
    insert('issue_labels', rows),
  ];
}

function textWrites(db: Kysely<Tables>, { project, texts, created }: IssueChanges): Write[] {
  const rows: Tables['issue_texts'][] = [];
  const edits: Write[] = [];
  for (const [number, { title, body }] of texts) {
    if (created.has(number)) rows.push({ project, number, title: title ?? '', body: body ?? '' });
    else
      edits.push(
        db.updateTable('issue_texts').set({ title, body }).where('project', '=', project).where('number', '=', number),
      );
  }
  return [insert('issue_texts', rows), ...edits];
}
