import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { warningsIn } from '#contract/warnings';
import { printWarnings } from '../terminal/output.js';

const titleCharacters = 100;

export async function fileInstruction(caller: DibsClient, instruction: string, labels?: string[]): Promise<string> {
  const text = instruction.trim();
  const title = [...text.split('\n')[0]!].slice(0, titleCharacters).join('');
  const fields = { title, body: title === text ? undefined : text, labels, noDependency: 'Given to dibs run.' };
  const { issue, warnings } = await caller.call('save_issue', fields);
  printWarnings(warnings);
  return issue.identifier;
}

/** Puts a held issue back in the queue. The answer becomes feedback, which its worker is shown. */
export async function reopenIssue(caller: DibsClient, identifier: string, answer?: string): Promise<string> {
  const { issue } = await caller.call('get_issue', { identifier });
  const { job } = await caller.call('get_job', { identifier });
  if (issue.status === 'review')
    throw new Refusal('NOT_ELIGIBLE', `${issue.identifier} is in review. Its reviewer accepts it or sends it back.`);
  const resumes = job?.state === 'held' || (job?.state === 'awaiting-landing' && Boolean(answer));
  if (answer && issue.waitingFor === 'answer') {
    printWarnings(warningsIn(await caller.call('answer_question', { identifier, answer })));
  } else if (resumes || answer) {
    const saved = await caller.call('save_issue', { identifier, note: answer, status: resumes ? 'todo' : undefined });
    printWarnings(saved.warnings);
  }
  return issue.identifier;
}
