import type { IssueEvent } from '../events.js';
import type { Issue } from '../issues/issue.js';
import type { Recorded } from '../log-state.js';

const maxCheckouts = 16;

/** Where a report came from. A client that names no checkout is told apart by its agent session. */
export interface Reporter {
  member: string;
  checkout?: string;
  session?: string | null;
}

/** What one checkout last said of an issue. One that has none of its work is not kept. */
export interface CheckoutReport extends Reporter {
  files: string[];
  unmerged: boolean;
}

export function isSameReporter(one: Reporter, other: Reporter): boolean {
  if (one.member !== other.member || one.checkout !== other.checkout) return false;
  return one.checkout !== undefined || one.session === other.session;
}

export function withReport(reports: CheckoutReport[], report: CheckoutReport): CheckoutReport[] {
  const others = reports.filter((other) => !isSameReporter(other, report));
  return report.unmerged || report.files.length > 0 ? [...others, report].slice(-maxCheckouts) : others;
}

/** The checkouts' reports after an event. `issue` already has the event's other facts, but not its status. */
export function evolveCheckouts(issue: Issue, event: Recorded<IssueEvent>): CheckoutReport[] {
  const { member, session } = event.actor;
  if (issue.checkouts.length === 0 && event.type !== 'WorktreeReported') return issue.checkouts;
  switch (event.type) {
    case 'WorktreeReported': {
      const { from } = event.data;
      // An event without `from` speaks for all checkouts.
      if (!from) return withReport([], { member, session, files: issue.changedFiles, unmerged: isUnmerged(issue) });
      const { checkout, unmerged, files = issue.changedFiles } = from;
      return withReport(issue.checkouts, { member, session, checkout, files, unmerged });
    }
    case 'IssueClaimed':
      if (issue.status === 'review') return issue.checkouts;
      // Other members' checkouts, and sessions of the past, will not report again.
      return issue.checkouts.filter((report) => report.member === member && report.checkout !== undefined);
    case 'IssueClosed':
      return isUnmerged(issue) ? issue.checkouts : [];
    default:
      return issue.checkouts;
  }
}

function isUnmerged(issue: Issue): boolean {
  return issue.merge === 'unmerged';
}
