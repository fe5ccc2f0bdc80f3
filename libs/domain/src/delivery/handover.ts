import type { Arguments } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import { authorsLane } from '../claims/authors.js';
import { ending, provenanceOf } from '../claims/leases.js';
import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { handoverOf, type Issue, type SkippedLanding } from '../model/issue.js';
import { someOf } from '../model/words.js';
import { type DecisionContext, emit } from '../project/context.js';
import type { Project } from '../project/project.js';

type Finishing = Pick<Arguments<'save_issue'>, 'commit' | 'noChange' | 'force' | 'note' | 'handoff'>;

/** What finished work still needs: the landing of a commit, or nothing. */
export type Route = { toLand: string; skipped?: undefined } | { toLand?: undefined; skipped?: SkippedLanding };

/** Whether done means that the work is in the base. */
export function delivers({ settings }: Project): boolean {
  return settings.delivery !== 'manual';
}

/** For an author's `done` or `review`. */
export function routeOfWork(context: DecisionContext, issue: Issue, args: Finishing): Route {
  if (!delivers(context.project) || isPersonsWork(context, issue)) return {};
  if (args.noChange) return requireUnchanged(issue);
  if (args.force) return { skipped: 'forced' };
  if (args.commit !== undefined && handoverOf(args)) return { toLand: args.commit };
  const lack = args.commit === undefined ? 'none was sent' : `${quoted(args.commit)} is not a commit's hash`;
  const cause = `This project finishes ${issue.identifier} by landing a commit, and ${lack}.`;
  throw Refusal.advising('COMMIT_REQUIRED', cause, 'sendCommit');
}

/** For a reviewer's `done`. What the reviewer says of commits does not count. */
export function routeOfAccepted(context: DecisionContext, issue: Issue, args: Finishing): Route {
  const submission = issue.submission!;
  if (!delivers(context.project) || isPersonsWork(context, issue)) return {};
  if (submission.skipped) return { skipped: submission.skipped };
  if (args.force) return { skipped: 'forced' };
  if (handoverOf(submission)) return { toLand: submission.commit! };
  const cause = `${issue.identifier} was submitted without a commit, so nothing could land.`;
  throw Refusal.explaining('COMMIT_REQUIRED', cause, 'Send it back, with the status todo and a note.');
}

export function requestLanding(context: DecisionContext, node: IssueNode, commit: string, args: Finishing): void {
  const { issue } = node;
  const isAccepted = issue.status === 'review';
  const author = isAccepted ? issue.submission!.authors[0]!.member : context.caller.member;
  const lane = isAccepted || issue.laneBorrowed ? authorsLane(context, author) : {};
  const work = isAccepted ? { accepted: true as const } : provenanceOf(context, commit);
  const { note, handoff } = args;
  emit(context, node, {
    type: 'LandingRequested',
    data: { status: 'blocked', ...work, commit, note, handoff, ...lane, ...ending(issue) },
  });
}

function isPersonsWork({ caller }: DecisionContext, issue: Issue): boolean {
  return !issue.work && may(caller, 'overrule');
}

function requireUnchanged({ identifier, changedFiles, merge }: Issue): Route {
  if (changedFiles.length === 0 || merge === 'merged') return { skipped: 'no-change' };
  const cause = `The branch of ${identifier} changes ${someOf(changedFiles)}, so it cannot finish with no change.`;
  throw Refusal.advising('COMMIT_REQUIRED', cause, 'commitOrUndo');
}
