import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readRecord, rethrowBugs, writeRecord } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { baseCommitsOf } from './issue-record.js';
import type { WorktreeReport } from './report.js';

// What any process last saw of each issue's work, so that the others need not run git there.

interface LastReport {
  report: WorktreeReport;
  /** The base's commit, with which work that is handed over and not yet merged was compared. */
  awaitsMergeAt?: string;
}

const folderOf = ({ commonDir }: Repository): string => join(commonDir, 'dibs', 'reports');
const fileOf = (repository: Repository, identifier: string): string =>
  join(folderOf(repository), `${identifier.toLowerCase()}.json`);

export function reportedIssues(repository: Repository, prefix: string): string[] {
  const identifiers = namesIn(folderOf(repository)).map((file) => file.replace(/\.json$/, '').toUpperCase());
  return identifiers.filter((identifier) => identifier.startsWith(`${prefix.toUpperCase()}-`));
}

function readLastReport(repository: Repository, identifier: string): LastReport | undefined {
  return readRecord<{ last: LastReport }>(fileOf(repository, identifier))?.last;
}

export function lastReports(repository: Repository, prefix: string, only?: string[]): WorktreeReport[] {
  return (only ?? reportedIssues(repository, prefix)).flatMap((one) => readLastReport(repository, one)?.report ?? []);
}

/** The issues whose handover awaits a merge, and whose base has moved since they were reported. */
export async function possiblyMerged(repository: Repository, prefix: string): Promise<string[]> {
  const awaiting = reportedIssues(repository, prefix)
    .flatMap((one) => readLastReport(repository, one) ?? [])
    .filter(({ awaitsMergeAt }) => awaitsMergeAt !== undefined);
  const identifiers = awaiting.map(({ report }) => report.identifier);
  const commits = await baseCommitsOf(repository, identifiers);
  return identifiers.filter((_, index) => commits[index] !== awaiting[index]!.awaitsMergeAt);
}

/** Without `last`, the issue has no work here any more. */
export function keepLastReport(repository: Repository, identifier: string, last: LastReport | undefined): void {
  try {
    if (!last) rmSync(fileOf(repository, identifier), { force: true });
    else if (JSON.stringify(last) !== JSON.stringify(readLastReport(repository, identifier)))
      writeRecord(fileOf(repository, identifier), { last });
  } catch (error) {
    // On a full disk the server still gets the report.
    rethrowBugs(error);
  }
}
