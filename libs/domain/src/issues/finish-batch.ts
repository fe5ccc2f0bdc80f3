import { nextAfterHandover } from '#contract/finishing';
import type { Arguments, Result } from '#contract/operations';
import type { Finished } from '#contract/operations/delivery';
import { Refusal } from '#contract/refusal';
import type { DecisionContext } from '../project/context.js';
import { saveIssue } from './save-issue.js';

export function finishBatch(context: DecisionContext, args: Arguments<'finish_batch'>): Result<'finish_batch'> {
  const issues = args.issues.map((one) => finishOne(context, one));
  const isLanding = issues.some((one) => 'waitingFor' in one && one.waitingFor === 'landing');
  return { issues, ...(isLanding && { next: nextAfterHandover }) };
}

function finishOne(context: DecisionContext, args: Arguments<'finish_batch'>['issues'][number]): Finished {
  const start = context.project.position;
  try {
    const { identifier, status, waitingFor } = saveIssue(context, args).issue.summary;
    return { identifier, status, waitingFor };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    context.project.rollBackTo(start);
    // Without its facts, so that 25 refusals fit in one result.
    return { identifier: args.identifier, error: { code: error.code, message: error.message } };
  }
}
