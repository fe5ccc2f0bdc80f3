import { instantOf } from '#contract/fields';
import type { Arguments } from '#contract/operations';
import type { Overlap, WorktreesNoted } from '#contract/results';
import type { IssueNode } from '../indexes/issue-node.js';
import { isOpen, isReserved, type Issue, type MergeState } from '../model/issue.js';
import type { Steps } from '../model/steps.js';
import { iso, secondsAfter } from '../model/time.js';
import { type DecisionContext, emit } from '../project/context.js';
import { identifiersOf } from '../project/describe.js';
import { isInScope } from '../repositories/scope.js';
import { announceCollisions, maxOverlapsListed, overlapsOf } from './collisions.js';
import { type CheckoutReport, isSameReporter, type Reporter, sightingsOf, withReport } from './events.js';

type Report = Arguments<'report_worktrees'>['worktrees'][number];

const maxReportsPerIssue = 3;
const maxUnconfirmed = 100;
const recentCommitMs = 24 * 60 * 60 * 1000;

/** A worktree of an unknown issue, or of another repository's, is passed over: one stray branch must not void the whole report. */
export function* reportWorktrees(
  context: DecisionContext,
  { worktrees, checkout }: Arguments<'report_worktrees'>,
): Steps<WorktreesNoted> {
  const { project } = context;
  const { member, session } = context.caller;
  const nodes = new Set<IssueNode>();
  const unknown: string[] = [];
  const found = worktrees.map(({ identifier }) => project.find(identifier));
  for (const [index, report] of worktrees.entries()) {
    const node = found[index];
    if (!node) unknown.push(report.identifier);
    else if (isInScope(context.caller, node.issue) && speaksFor(member, node.issue)) {
      nodes.add(node);
      // Each may write all of the issue's files again, and a later one replaces it anyway.
      const later = found.slice(index + 1).filter((other) => other === node).length;
      if (later < maxReportsPerIssue) noteReport(context, node, report, { member, session, checkout });
      reserveIfActive(context, node, report);
      yield;
    }
  }
  for (const node of nodes) {
    yield* announceCollisions(context, node);
    yield;
  }
  const overlaps: Overlap[] = [];
  for (const node of nodes) {
    overlaps.push(...(yield* overlapsOf(project, node, maxOverlapsListed - overlaps.length)));
    yield;
  }
  const unconfirmed = [...nodes].flatMap(({ issue: { identifier, status, merge, handedOver } }) =>
    status === 'done' && merge === 'unmerged' && handedOver ? [{ identifier, commit: handedOver.commit }] : [],
  );
  return {
    held: identifiersOf([...nodes].filter((node) => isReserved(node.issue, project.now))),
    overlaps,
    unknown: unknown.slice(0, 20),
    ...(checkout !== undefined && { unconfirmed: unconfirmed.slice(-maxUnconfirmed) }),
  };
}

/** Another member's leftover worktree says nothing about work that is held or submitted. */
function speaksFor(member: string, { status, submission, claim }: Issue): boolean {
  if (status === 'review') return submission!.authors.some((author) => author.member === member);
  return !claim || claim.member === member;
}

function noteReport(context: DecisionContext, node: IssueNode, report: Report, reporter: Reporter): void {
  const { issue } = node;
  const merge = mergeStateAfter(issue, report, reporter);
  const mergeChange = merge !== null && merge !== issue.merge ? { merge } : undefined;
  if (!isOpen(issue) && merge !== 'unmerged') {
    const data = { ...(issue.changedFiles.length > 0 && { changedFiles: [] }), ...mergeChange };
    if (Object.keys(data).length > 0) emit(context, node, { type: 'WorktreeReported', data });
    return;
  }

  const before = sightingsOf(issue).checkouts.find((other) => isSameReporter(other, reporter));
  const files = report.changedFiles ? normalized(report.changedFiles) : (before?.files ?? []);
  const unmerged = report.merged === undefined ? (before?.unmerged ?? false) : !report.merged;
  const isNews = before
    ? before.unmerged !== unmerged || !areEqual(before.files, files)
    : isWorthKeeping(issue, { ...reporter, files, unmerged });
  const reports = isNews
    ? withReport(sightingsOf(issue).checkouts, { ...reporter, files, unmerged })
    : sightingsOf(issue).checkouts;
  // After a new claim, the earlier files stay until a report lists the present ones.
  const isListed = report.changedFiles !== undefined && (isNews || reports.length === 0);
  const all = isListed ? [...new Set(reports.flatMap((one) => one.files))].sort() : issue.changedFiles;
  const filesChange = areEqual(all, issue.changedFiles) ? undefined : { changedFiles: all };
  if (!isNews && !mergeChange && !filesChange) return;
  const from = { checkout: reporter.checkout, unmerged, ...(!areEqual(files, all) && { files }) };
  emit(context, node, { type: 'WorktreeReported', data: { ...filesChange, ...mergeChange, from } });
}

/** Sessions come and go in one checkout, so one that only repeats what is known would leave a stale copy. */
function isWorthKeeping(issue: Issue, { checkout, files, unmerged }: CheckoutReport): boolean {
  if (checkout !== undefined) return unmerged || files.length > 0;
  const known = new Set(sightingsOf(issue).checkouts.flatMap((report) => report.files));
  return (
    files.some((file) => !known.has(file)) ||
    (unmerged && !sightingsOf(issue).checkouts.some((report) => report.unmerged))
  );
}

function normalized(files: string[]): string[] {
  return [...new Set(files.map((file) => file.replaceAll('\\', '/').replace(/^(\.\/)+/, '')))].sort();
}

function areEqual(one: string[], other: string[]): boolean {
  return one.length === other.length && one.every((file, index) => file === other[index]);
}

/** Once work is reported merged after its closing, or a person said to go on, a stale clone cannot take that back. */
function mergeStateAfter(issue: Issue, report: Report, reporter: Reporter): MergeState | null {
  const { merged, commit } = report;
  if (merged === undefined) return issue.merge;
  if (isOpen(issue) && !merged) return 'unmerged';
  if (!isOpen(issue) && issue.handedOver && commit !== undefined) {
    if (commit !== issue.handedOver.commit) return issue.merge;
    return merged ? 'merged' : (issue.merge ?? 'unmerged');
  }
  if (!merged) return issue.merge ?? 'unmerged';
  // A report that lists no files describes no checkout. It is the caller's word on the issue as a whole.
  const isVerdict = report.changedFiles === undefined;
  const doubters = sightingsOf(issue).checkouts.filter(
    (other) => other.unmerged && !maySpeakFor(issue, reporter, other),
  );
  return isVerdict || doubters.length === 0 ? 'merged' : issue.merge;
}

/** After the closing, the session that saw unmerged work has usually ended, so its member's next one stands in. */
function maySpeakFor(issue: Issue, reporter: Reporter, other: Reporter): boolean {
  const areBothNamed = reporter.checkout !== undefined && other.checkout !== undefined;
  return isSameReporter(reporter, other) || (!isOpen(issue) && !areBothNamed && reporter.member === other.member);
}

function reserveIfActive(context: DecisionContext, node: IssueNode, report: Report): void {
  const { now, settings } = context.project;
  const { issue } = node;
  const [committedAt, changedAt] = [report.lastCommitAt, report.lastChangeAt].map((at) =>
    at === undefined ? -Infinity : instantOf(at),
  );
  if (issue.claim || !isOpen(issue) || !(report.dirty || committedAt! > now - recentCommitMs)) return;

  const { activitySeenAt } = sightingsOf(issue);
  const activityAt = Math.max(committedAt!, changedAt!);
  if (activitySeenAt !== null && activityAt <= activitySeenAt) return;
  const until = iso(secondsAfter(now, settings.holdSeconds));
  emit(context, node, {
    type: 'HoldPlaced',
    data: { until, activityAt: iso(activityAt === -Infinity ? now : activityAt) },
  });
}
