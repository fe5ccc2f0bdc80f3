import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readRecord, rethrowBugs, writeRecord } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { baseCommitsOf, readIssueRecord, recordedIssues } from './issue-record.js';
import type { WorktreeReport } from './report.js';

// What any process last told the server of each issue's work, so that the others need not run git there.

interface LastReport {
  report: WorktreeReport;
  /** For work that is handed over, the base's commit from just before the report. */
  baseCommit?: string;
}

const folderOf = ({ commonDir }: Repository): string => join(commonDir, 'dibs', 'reports');
const fileOf = (repository: Repository, identifier: string): string =>
  join(folderOf(repository), `${identifier.toLowerCase()}.json`);

function reportedIssues(repository: Repository, prefix: string): string[] {
  const identifiers = namesIn(folderOf(repository)).map((file) => file.replace(/\.json$/, '').toUpperCase());
  return identifiers.filter((identifier) => identifier.startsWith(`${prefix.toUpperCase()}-`));
}

function readLastReport(repository: Repository, identifier: string): LastReport | undefined {
  return readRecord<{ last: LastReport }>(fileOf(repository, identifier))?.last;
}

export function lastReports(repository: Repository, prefix: string, only?: string[]): WorktreeReport[] {
  return (only ?? reportedIssues(repository, prefix)).flatMap((one) => readLastReport(repository, one)?.report ?? []);
}

/** The base's commit for each issue that has a handed-over commit here. */
export function basesOfHandovers(
  repository: Repository,
  prefix: string,
  only?: string[],
): Promise<Map<string, string>> {
  const identifiers = only ?? recordedIssues(repository, prefix);
  const handedOver = identifiers.filter((one) => readIssueRecord(repository, one)?.handedOver);
  return baseCommitsOf(repository, handedOver);
}

/** The issues whose handover is not known to be merged, and whose base has moved since they were reported. */
export async function possiblyMerged(repository: Repository, prefix: string): Promise<string[]> {
  return [...(await basesOfHandovers(repository, prefix))].flatMap(([identifier, baseCommit]) => {
    const last = readLastReport(repository, identifier);
    const isOfHandover =
      last !== undefined && last.report.commit === readIssueRecord(repository, identifier)?.handedOver;
    return isOfHandover && (last.report.merged || last.baseCommit === baseCommit) ? [] : identifier;
  });
}

/** For reports that the server has taken. An issue without one, of `only` or of all, has no work here any more. */
export function keepLastReports(
  repository: Repository,
  prefix: string,
  { reports, bases, only }: { reports: WorktreeReport[]; bases: Map<string, string>; only?: string[] },
): void {
  try {
    const gone = new Set(only ?? reportedIssues(repository, prefix));
    for (const report of reports) {
      const { identifier } = report;
      const last: LastReport = { report, baseCommit: report.merged ? undefined : bases.get(identifier) };
      if (JSON.stringify(last) !== JSON.stringify(readLastReport(repository, identifier)))
        writeRecord(fileOf(repository, identifier), { last });
      gone.delete(identifier);
    }
    for (const identifier of gone) rmSync(fileOf(repository, identifier), { force: true });
  } catch (error) {
    // Where nothing can be written, each proxy watches for itself.
    rethrowBugs(error);
  }
}
