import { type Kysely, sql } from 'kysely';
import type { Tables } from './database.js';

export type ClaimEntry = Pick<Tables['log_entries'], 'position' | 'session' | 'number'>;

const claimsExamined = 1000;
/** An issue has few events, so its index is the one to use. A planner cannot use the type's for an expression. */
const unindexedType = sql<string>`(type || '')`;

/** The claims up to that position that may tell about a session: those of these issues, and the latest of any. */
export async function claimsAround(
  db: Kysely<Tables>,
  project: string,
  upTo: number,
  numbers: number[],
): Promise<ClaimEntry[]> {
  const entries = db
    .selectFrom('log_entries')
    .select(['position', 'session', 'number'])
    .where('project', '=', project)
    .where('position', '<=', upTo);
  const latest = await entries
    .where('type', '=', 'IssueClaimed')
    .orderBy('position', 'desc')
    .limit(claimsExamined)
    .execute();
  if (numbers.length === 0) return latest;
  const own = entries.where('number', 'in', numbers).where(unindexedType, 'in', ['IssueClaimed', 'ClaimRebound']);
  return [...(await own.limit(claimsExamined).execute()), ...latest].sort((a, b) => b.position - a.position);
}
