import { type Kysely, sql } from 'kysely';
import type { Tables } from './database.js';
import { plainId } from './projections/sources.js';

const maxLabels = 1000;
const maxIssuesWithOneId = 100;

/** The first labels in use. It hops from each to the next in the index, so the number of issues does not matter. */
export async function labelsIn(db: Kysely<Tables>, project: string): Promise<string[]> {
  const { rows } = await sql<{ label: string }>`
    WITH RECURSIVE used (label) AS (
      SELECT min(label) FROM issue_labels WHERE project = ${project}
      UNION ALL
      SELECT (SELECT min(label) FROM issue_labels WHERE project = ${project} AND label > used.label)
      FROM used WHERE used.label IS NOT NULL
    )
    SELECT label FROM used WHERE label IS NOT NULL LIMIT ${sql.lit(maxLabels)}`.execute(db);
  return rows.map(({ label }) => JSON.parse(label) as string);
}

/** Several backlogs may have used the same id. */
export async function importedAs(db: Kysely<Tables>, project: string, id: string): Promise<number[]> {
  const rows = await db
    .selectFrom('issue_sources')
    .select('number')
    .where('project', '=', project)
    .where('source_id', '=', plainId(id))
    .limit(maxIssuesWithOneId)
    .execute();
  return rows.map(({ number }) => number);
}
