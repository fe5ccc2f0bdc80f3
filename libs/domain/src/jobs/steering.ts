import type { Arguments } from '#contract/operations';
import { jobLimits, type JobSummary } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import type { IssueNode } from '../indexes/issue-node.js';
import { questionOf } from '../model/issue.js';
import { type DecisionContext, emit } from '../project/context.js';
import { requireAsSeen } from '../project/seen.js';
import { recordAnswer } from '../questions/questions.js';
import { jobStateOf, jobSummaryOf } from './describe.js';
import { jobOf } from './events.js';

// What a person tells a job. It goes through the log, so the runner hears it from any gateway.

export function stopJob(
  context: DecisionContext,
  { identifier, seenRevision }: Arguments<'stop_job'>,
): { job: JobSummary } {
  const node = nodeWithJob(context, identifier);
  requireAsSeen(node.issue, seenRevision);
  if (jobStateOf(node.issue) !== 'running') throw notNow(node, 'there is nothing to stop');
  if (!jobOf(node.issue)!.stopRequested) emit(context, node, { type: 'JobStopRequested', data: {} });
  return { job: jobSummaryOf(node.issue) };
}

export function steerJob(
  context: DecisionContext,
  { identifier, note, resume, interrupt, seenRevision }: Arguments<'steer_job'>,
): { job: JobSummary } {
  const node = nodeWithJob(context, identifier);
  requireAsSeen(node.issue, seenRevision);
  const state = jobStateOf(node.issue);
  if (resume && (state !== 'held' || node.issue.parking!.from === 'review'))
    throw notNow(node, 'there is no hold to resume from');
  if (state === 'closed' || state === 'awaiting-landing' || state === 'in-review')
    throw notNow(node, 'it has no next round. Set it to todo first');
  if (resume && note?.trim() && questionOf(node.issue)) {
    recordAnswer(context, node, note);
    return { job: jobSummaryOf(node.issue) };
  }
  if (note?.trim()) {
    if (jobOf(node.issue)!.notes.length >= jobLimits.waitingNotes) {
      throw new Refusal('TOO_LARGE', `${jobLimits.waitingNotes} notes already wait. Let the next round take them.`);
    }
    emit(context, node, { type: 'JobSteered', data: { note, ...(interrupt && state === 'running' && { interrupt }) } });
  } else if (!resume) throw new Refusal('INVALID', 'Send a "note" for the next round.', { argument: 'note' });
  if (resume) emit(context, node, { type: 'IssueUnparked', data: { status: 'todo' } });
  return { job: jobSummaryOf(node.issue) };
}

function nodeWithJob({ project }: DecisionContext, identifier: string): IssueNode {
  const node = project.node(identifier);
  if (jobOf(node.issue)) return node;
  throw Refusal.advising('NOT_FOUND', `No runner has worked on ${node.issue.identifier}.`, 'reachAgent');
}

function notNow({ issue }: IssueNode, consequence: string): Refusal {
  return new Refusal('NOT_ELIGIBLE', `The job of ${issue.identifier} is ${jobStateOf(issue)}, so ${consequence}.`);
}
