import type { Result } from '#contract/operations';
import { type Question, questionLimits } from '#contract/operations/questions';
import { iso } from '#domain/model/time';
import { abridged } from '#domain/model/words';
import { inboxOf, type QuestionRef } from '#domain/overview/inbox';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { ofType } from '../results/text-events.js';

export async function inbox(decisions: Decisions, call: Call<'inbox'>): Promise<Result<'inbox'>> {
  const { identifier, all } = call.args;
  const lists = await decisions.inProject(call, (context) => inboxOf(context, identifier, all));
  const { event } = decisions.presenterFor(call);
  const read = async ({ askedIn, ...issue }: QuestionRef): Promise<Question> => {
    const { actor, at, data } = ofType('QuestionAsked', await event(askedIn));
    const question = identifier === undefined ? abridged(data.question, questionLimits.inboxCharacters) : data.question;
    const facts = { questionId: askedIn, question, options: data.options ?? [], by: actor.member, at: iso(at) };
    return { ...issue, ...facts, ...(question !== data.question && { truncated: true }) };
  };
  return { ...lists, questions: await Promise.all(lists.questions.map(read)) };
}
