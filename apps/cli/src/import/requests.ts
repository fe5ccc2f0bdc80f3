import { hash } from 'node:crypto';
import type { Backlog, BacklogIssue, BacklogLink } from '#importers/backlog';

/** Each request is one append, so it stays well inside what every store takes and holds up nobody for long. */
const maxRequestBytes = 200_000;
const maxIssuesPerRequest = 250;
const maxLinksPerRequest = 500;

/** The same for the same backlog, so that running an interrupted import again continues it. */
export function importIdOf({ format, issues }: Backlog): string {
  return hash('sha256', JSON.stringify([format, issues.map(({ key }) => key)])).slice(0, 16);
}

/** Oldest first, so that they are numbered that way. Ties, and issues without a time, keep the file's order. */
export function issueRequests({ issues }: Backlog): Generator<BacklogIssue[]> {
  const timed = issues.map((issue) => ({
    issue,
    at: issue.createdAt === undefined ? Number.MAX_SAFE_INTEGER : Date.parse(issue.createdAt),
  }));
  return requestsOf(
    timed.sort((a, b) => a.at - b.at).map(({ issue }) => issue),
    maxIssuesPerRequest,
  );
}

/** Parents first, then blockers, so that of two links that form a cycle the blocker gives way. */
export function linkRequests({ links }: Backlog): Generator<BacklogLink[]> {
  const order = ['parent', 'blocked_by', 'related'];
  return requestsOf(
    order.flatMap((type) => links.filter((link) => link.type === type)),
    maxLinksPerRequest,
  );
}

export function* requestsOf<Row>(rows: Row[], maxRows: number): Generator<Row[]> {
  let request: Row[] = [];
  let bytes = 0;
  for (const row of rows) {
    const rowBytes = Buffer.byteLength(JSON.stringify(row));
    if (request.length === maxRows || (request.length > 0 && bytes + rowBytes > maxRequestBytes)) {
      yield request;
      request = [];
      bytes = 0;
    }
    request.push(row);
    bytes += rowBytes;
  }
  if (request.length > 0) yield request;
}
