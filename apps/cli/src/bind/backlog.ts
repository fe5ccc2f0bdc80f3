import { relative } from 'node:path';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { findBacklogs } from '#importers/find-backlogs';
import { missingExport } from '#importers/formats/beads-export';
import { shellWords } from '#workspace/shell-words';
import { countsOf } from '../import/run-import.js';
import { type ImportResult, sendBacklog } from '../import/send-backlog.js';
import type { Questions } from '../terminal/questions.js';

/** Offers the repository's backlog to a project that has no issues yet. A failure leaves the binding standing. */
export async function offerImport(
  client: DibsClient,
  root: string,
  { yes, ask }: { yes?: boolean; ask?: Questions },
): Promise<{ line: string; imported?: ImportResult } | undefined> {
  const [found] = await findBacklogs(root);
  const notExported = found ? undefined : await missingExport(root);
  if (!(found ?? notExported) || (await client.call('list_issues', { limit: 1 })).total > 0) return undefined;
  if (!found) return notExported === undefined ? undefined : { line: notExported };
  const name = relative(root, found.path) || '.';
  const byHand = shellWords(['dibs', 'import', relative(process.cwd(), found.path) || '.']);
  if (!yes && !(await ask?.confirm(`Import the ${found.format} backlog in ${name}?`)))
    return { line: `Found a backlog in ${name}. To import it: ${byHand}` };
  try {
    const { readBacklog } = await import('#importers/read-backlog');
    const imported = await sendBacklog(client, await readBacklog(found.path, { format: found.format }));
    const details =
      imported.skipped + imported.warnings.length > 0 || imported.leftOut ? ` For details: ${byHand} --dry-run` : '';
    return { line: `Imported ${name}: ${countsOf(imported)}.${details}`, imported };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { line: `Did not import ${name}: ${error.message} To try again: ${byHand}` };
  }
}
