import type { DibsClient } from '#contract/client';
import { quoted, Refusal } from '#contract/refusal';
import type { Backlog } from '#importers/backlog';
import { progressReporter } from '../terminal/progress.js';
import { asStoredEarlier, type CountImported, maxKeysPerCount } from './earlier-keys.js';
import { importIdOf, issueRequests, linkRequests, requestsOf } from './requests.js';

export interface ImportResult {
  created: number;
  existing: number;
  skipped: number;
  warnings: string[];
  /** Each skipped row, with its file, its line and the cause. */
  skippedRows: string[];
  /** The fields and folders that have data and were not imported. Absent if there are none. */
  leftOut?: string[];
}

export function emptyResult({ skipped, skippedCount, warnings, leftOut }: Backlog): ImportResult {
  const problems = { warnings: [...warnings], skippedRows: skipped, ...(leftOut.length > 0 && { leftOut }) };
  return { created: 0, existing: 0, skipped: skippedCount, ...problems };
}

/** Nothing of the backlog is dispatched until the last request is in. */
export async function sendBacklog(connected: DibsClient, read: Backlog): Promise<ImportResult> {
  await requireMembers(connected, read);
  const client = connected.with({ retryMs: 10_000 });
  const backlog = await asStoredEarlier(read, counterOf(client));
  const job = { importId: importIdOf(backlog), format: backlog.format };
  const result = emptyResult(backlog);
  const report = progressReporter();
  try {
    for (const issues of issueRequests(backlog)) {
      const { created, existing, warnings } = await client.call('import_issues', { ...job, issues });
      result.created += created;
      result.existing += existing;
      result.warnings.push(...warnings);
      report('Issues', result.created + result.existing, backlog.issues.length);
    }
    let linked = 0;
    for (const links of linkRequests(backlog)) {
      result.warnings.push(...(await client.call('import_links', { ...job, links })).warnings);
      report('Links', (linked += links.length), backlog.links.length);
    }
    await client.call('import_finish', { importId: job.importId });
    return result;
  } catch (error) {
    if (!(error instanceof Refusal) || result.created + result.existing === 0) throw error;
    throw new Refusal(
      error.code,
      `${error.message} The import is unfinished, and none of it is dispatched: run it again to finish it.`,
    );
  }
}

export async function countExisting(client: DibsClient, backlog: Backlog): Promise<number> {
  const count = counterOf(client);
  const { format, issues } = await asStoredEarlier(backlog, count);
  const keys = issues.map(({ key }) => key);
  let existing = 0;
  for (const request of requestsOf(keys, maxKeysPerCount)) existing += await count(format, request);
  return existing;
}

function counterOf(client: DibsClient): CountImported {
  return async (format, keys) => (await client.call('count_imported', { format, keys })).existing;
}

export async function requireMembers(client: DibsClient, { issues }: Backlog): Promise<void> {
  // This also finds a missing server, project or right before the first retry.
  await client.call('get_settings', {});
  const { members } = await client.call('list_members', {});
  const workers = new Set(members.filter(({ role }) => role !== 'auditor').map(({ name }) => name.toLowerCase()));
  const stranger = issues.find(
    ({ assignee }) => assignee !== undefined && !workers.has(assignee.toLowerCase()),
  )?.assignee;
  if (stranger === undefined) return;
  throw new Refusal(
    'INVALID',
    `--map names ${quoted(stranger)}, who is not a member who can take work. Add them with \`dibs member add\`.`,
  );
}
