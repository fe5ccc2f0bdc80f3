import { jsonBytes } from '#contract/bytes';
import { nextAfterHandover } from '#contract/finishing';
import type { Arguments, Result } from '#contract/operations';
import type { Finished } from '#contract/operations/delivery';
import { Refusal } from '#contract/refusal';
import type { Steps } from '../model/steps.js';
import type { DecisionContext } from '../project/context.js';
import { saveIssue } from './save-issue.js';

/** So that a whole batch of refusals fits in one result. */
const maxRefusalBytes = 700;

export function* finishBatch(context: DecisionContext, args: Arguments<'finish_batch'>): Steps<Result<'finish_batch'>> {
  const issues: Finished[] = [];
  for (const one of args.issues) {
    issues.push(yield* finishOne(context, one));
    yield;
  }
  const isLanding = issues.some((one) => 'waitingFor' in one && one.waitingFor === 'landing');
  return { issues, ...(isLanding && { next: nextAfterHandover }) };
}

function* finishOne(context: DecisionContext, args: Arguments<'finish_batch'>['issues'][number]): Steps<Finished> {
  const start = context.project.position;
  try {
    const { identifier, status, waitingFor } = (yield* saveIssue(context, args)).issue.summary;
    return { identifier, status, waitingFor };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    context.project.rollBackTo(start);
    return refused(args.identifier, error);
  }
}

/** It leaves out the facts. A long message loses its middle, since the next step is at its end. */
function refused(identifier: string, { code, message }: Refusal): Finished {
  const characters = [...message];
  const entry = { identifier, error: { code, message } };
  for (let kept = maxRefusalBytes / 2; kept > 0 && jsonBytes(entry) > maxRefusalBytes; kept -= 10) {
    if (2 * kept < characters.length)
      entry.error.message = [...characters.slice(0, kept), '…', ...characters.slice(-kept)].join('');
  }
  return entry;
}
