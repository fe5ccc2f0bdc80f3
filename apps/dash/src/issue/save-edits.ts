import type { Issue } from '#contract/results';
import { Refusal } from '#contract/refusal';
import type { Send } from '../gateway/queries.js';
import type { Draft } from '../parts/drafts.js';
import { changesBetween, clashesOf, type Edits, type Fields, fieldsOf, merged } from './edits.js';

/** An agent that writes without a pause could otherwise keep the form trying for good. */
const maxMerges = 5;

/** Saves on top of the issue as it is by now. Resolves to undefined where a field clashes, and saves nothing then. */
export async function saveEdits(send: Send, shown: Issue, edits: Edits): Promise<Issue | undefined> {
  const { identifier } = shown;
  for (let issue = shown, merges = 1; ; merges++) {
    const theirs = fieldsOf(issue);
    if (clashesOf(edits, theirs).length > 0) return undefined;
    try {
      const changes = changesBetween(theirs, merged(edits, theirs));
      return (await send('save_issue', { ...changes, identifier, expectedRevision: issue.revision })).issue;
    } catch (error) {
      if ((error as Refusal).code !== 'CONFLICT') throw error;
      if (merges === maxMerges) throw new Refusal('CONFLICT', `${identifier} keeps changing. Save again in a moment.`);
      ({ issue } = await send('dash_issue', { identifier }));
    }
  }
}

/**
 * A Create that got no answer may have filed the issue. So it is repeated just as it was, which the server applies once,
 * and whatever was typed since follows as an edit.
 */
export async function fileIssue(send: Send, fields: Fields, unanswered: Draft<Fields>): Promise<Issue> {
  const first = unanswered.read() ?? fields;
  const isChanged = JSON.stringify(first) !== JSON.stringify(fields);
  unanswered.write(first);
  let issue: Issue;
  try {
    ({ issue } = await send('save_issue', changesBetween(fieldsOf(undefined), first)));
  } catch (error) {
    // These say nothing about the earlier try. Any other refusal shows that it filed nothing.
    if (['UNAVAILABLE', 'OVERLOADED', 'UNAUTHORIZED'].includes((error as Refusal).code)) throw error;
    unanswered.write(undefined);
    if (isChanged) return fileIssue(send, fields, unanswered);
    throw error;
  }
  if (isChanged) await send('save_issue', { ...changesBetween(first, fields), identifier: issue.identifier });
  return issue;
}
