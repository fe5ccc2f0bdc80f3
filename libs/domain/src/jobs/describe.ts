import { type HoldReason, jobLimits, type JobState, type JobSummary } from '#contract/operations/jobs';
import { branchOf } from '../model/branch.js';
import { isOpen, type Issue, landingOf } from '../model/issue.js';
import { iso } from '../model/time.js';
import type { DecisionContext } from '../project/context.js';
import { byNumber } from '../project/project.js';
import { isInScope } from '../repositories/scope.js';
import { jobOf } from './events.js';

/** `queued` also covers an issue that an ordinary agent has taken over. */
export function jobStateOf(issue: Issue): JobState {
  if (!isOpen(issue)) return 'closed';
  if (landingOf(issue)) return 'awaiting-landing';
  if (issue.status === 'blocked') return 'held';
  if (issue.status === 'review') return 'in-review';
  return issue.claim?.session === jobOf(issue)!.session ? 'running' : 'queued';
}

export function jobSummaryOf(issue: Issue): JobSummary {
  const { worker, machine, base = null, startedAt, stopRequested, gates } = jobOf(issue)!;
  const newest = gates.filter((result) => result === gates.findLast(({ gate }) => gate === result.gate));
  return {
    identifier: issue.identifier,
    title: issue.title,
    branch: branchOf(issue),
    base,
    state: jobStateOf(issue),
    worker,
    machine,
    startedAt: iso(startedAt),
    holdReason: holdReasonOf(issue),
    commit: landingOf(issue)?.commit ?? null,
    stopRequested,
    revision: issue.revision,
    gates: newest.map(({ position, ...result }) => result),
  };
}

function holdReasonOf({ parking }: Issue): HoldReason | null {
  if (parking?.waitingFor === 'answer') return 'question';
  return (parking?.waitingFor === 'person' && parking.holdReason) || null;
}

export function listJobs(
  { project, caller }: DecisionContext,
  state: JobState | undefined,
  afterNumber: number,
): { jobs: JobSummary[]; nextCursor: string | null } {
  const found = [];
  for (const node of project.nodes.values()) {
    const { issue } = node;
    if (!jobOf(issue) || !isOpen(issue) || issue.number <= afterNumber || !isInScope(caller, issue)) continue;
    if (state === undefined || jobStateOf(issue) === state) found.push(node);
  }
  const page = found.sort(byNumber).slice(0, jobLimits.pageSize);
  return {
    jobs: page.map(({ issue }) => jobSummaryOf(issue)),
    nextCursor: page.length < found.length ? String(page.at(-1)!.issue.number) : null,
  };
}
