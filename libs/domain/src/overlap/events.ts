import type { Correction } from '../model/clock.js';
import { issueEventType } from '../model/events.js';
import { FeatureState, isOpen, type Issue, type MergeState, none } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import type { Instant } from '../model/time.js';
import { someOf } from '../model/words.js';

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

interface Sightings {
  checkouts: CheckoutReport[];
  /** Worktree activity up to this time starts no reservation. */
  activitySeenAt: Instant | null;
  /** Issues in flight whose overlap with this one was already announced. */
  collisions: string[];
  /** The paths that those announcements named. */
  collidingPaths: string[];
}

/** One checkout's share of a report. `files` is left out where they are all of the issue's changed files. */
type ReportedBy = { checkout?: string; files?: string[]; unmerged: boolean };

/** How many overlaps of one issue are announced while it is in flight. */
export const maxNotices = 20;
const maxCheckouts = 16;
const sightings = new FeatureState<Sightings>('overlap', {
  checkouts: none,
  activitySeenAt: null,
  collisions: none,
  collidingPaths: none,
});

export const sightingsOf = (issue: Issue): Sightings => sightings.of(issue);

export const overlapEvents = {
  WorktreeReported: issueEventType<{ changedFiles?: string[]; merge?: MergeState; from?: ReportedBy }>({
    version: 1,
    words: ({ changedFiles: files, merge }) =>
      [
        'reported a worktree',
        files && (files.length > 0 ? `it changes ${someOf(files)}` : 'it changes nothing'),
        merge && (merge === 'overridden' ? 'its dependents need not wait for the merge' : `it is ${merge}`),
      ]
        .filter(Boolean)
        .join('; '),
    isBookkeeping: true,
    evolve(issue, { actor: { member, session }, data }) {
      issue.changedFiles = data.changedFiles ?? issue.changedFiles;
      issue.merge = data.merge ?? issue.merge;
      // An event without `from` speaks for all checkouts.
      const others = data.from ? sightingsOf(issue).checkouts : [];
      const { checkout, unmerged = issue.merge === 'unmerged', files = issue.changedFiles } = data.from ?? {};
      change(issue, { checkouts: withReport(others, { member, session, checkout, files, unmerged }) });
    },
  }),
  HoldPlaced: issueEventType<{ until: string; activityAt: string }>({
    version: 1,
    words: ({ until }) => `reserved it for an active worktree, until ${until}`,
    isBookkeeping: true,
    evolve(issue, { actor, data }) {
      issue.reservation = { member: actor.member, until: Date.parse(data.until) };
      change(issue, { activitySeenAt: Date.parse(data.activityAt) });
    },
  }),
  OverlapNoticed: issueEventType<{ with: string; paths: string[] }>({
    version: 1,
    words: (data) => `noticed an overlap with ${data.with}: ${someOf(data.paths)}`,
    isBookkeeping: true,
    evolve(issue, { data }) {
      const { collisions, collidingPaths } = sightingsOf(issue);
      // Older logs have a notice for every pair.
      if (collisions.length >= maxNotices) return;
      change(issue, {
        collisions: [...new Set([...collisions, data.with])],
        collidingPaths: [...new Set([...collidingPaths, ...data.paths])],
      });
    },
  }),
};

/** What the start or end of a claim, or a change of status, means for what was seen of the issue's worktrees. */
export function followSightings(issue: Issue, before: Issue, { at }: Recorded): void {
  const { checkouts, activitySeenAt, collisions } = sightingsOf(issue);
  if (before.claim && !issue.claim) change(issue, { activitySeenAt: Math.max(at, activitySeenAt ?? 0) });
  if (issue.status === before.status && issue.parking === before.parking) return;

  if (collisions.length > 0 && issue.status !== 'doing' && issue.status !== 'review')
    change(issue, { collisions: none, collidingPaths: none });
  if (checkouts.length === 0) return;
  if (issue.status === 'doing') {
    // Other members' checkouts, and sessions of the past, will not report again.
    const own = checkouts.filter(({ member, checkout }) => member === issue.claim?.member && checkout !== undefined);
    change(issue, { checkouts: own });
  }
  if (!isOpen(issue) && issue.merge !== 'unmerged') change(issue, { checkouts: none });
}

export function isSameReporter(one: Reporter, other: Reporter): boolean {
  if (one.member !== other.member || one.checkout !== other.checkout) return false;
  return one.checkout !== undefined || one.session === other.session;
}

export function withReport(reports: CheckoutReport[], report: CheckoutReport): CheckoutReport[] {
  const others = reports.filter((other) => !isSameReporter(other, report));
  return report.unmerged || report.files.length > 0 ? [...others, report].slice(-maxCheckouts) : others;
}

function change(issue: Issue, changes: Partial<Sightings>): void {
  sightings.set(issue, { ...sightingsOf(issue), ...changes });
}

/** Activity that is dated in the future would hide all that is to come. */
export function retimeSightings(issue: Issue, { to }: Correction): void {
  if ((sightingsOf(issue).activitySeenAt ?? to) > to) change(issue, { activitySeenAt: to });
}
