import { limits } from '#contract/limits';
import type { Result } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import type { WithFeedback } from '#contract/results';
import { detailOf } from '#domain/issues/detail';
import { issueStream } from '#domain/model/events';
import { publicData, textIn } from '#domain/project/catalogue';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { allowBackground, backgroundLists, readBackground } from '../results/background.js';
import { focus, focusIf } from '../results/fit.js';
import { issueLists, type Presenter } from '../results/presenter.js';
import { restOf } from '../results/rest.js';

const namedParts: string[] = ['body', 'comments', 'relations', ...issueLists, 'feedback', ...backgroundLists];
const maxComments = 100;
const maxRelations = 300;

export async function getIssue(decisions: Decisions, call: Call<'get_issue'>): Promise<Result<'get_issue'>> {
  const { part, offset } = call.args;
  const [, field, position] = /^([a-z]+)@(\d{1,15})$/.exec(part) ?? [];
  if (field === undefined && !namedParts.includes(part)) throw unknownPart(part);
  const startOf = (name: string): number => (part === name ? offset : 0);

  const detail = await decisions.inProject(call, (context) => {
    if (Number(position) > context.project.position || Number(position) === 0) throw unknownPart(part);
    return detailOf(context, call.args.identifier, { [part]: offset });
  });
  const {
    checkpointIn,
    handoffIn,
    commentsIn,
    relations,
    feedback: allFeedback,
    background: backgroundRef,
    ...facts
  } = detail;
  const { identifier } = detail.issue.summary;
  const presenter = decisions.presenterFor(call);
  const feedbackPage = async (): Promise<WithFeedback> => ({
    feedback: await presenter.feedback(identifier, allFeedback.slice(offset).slice(0, limits.feedbackShown)),
  });
  const [issue, checkpoint, comments, feedback, background] = await Promise.all([
    presenter.issue(detail.issue, part, offset),
    presenter.checkpoint(identifier, checkpointIn),
    presenter.comments(identifier, commentsIn.slice(startOf('comments')).slice(0, maxComments)),
    part === 'feedback' ? feedbackPage() : presenter.latestFeedback(identifier, allFeedback),
    readBackground(presenter, backgroundRef),
  ]);
  const result: Result<'get_issue'> = {
    ...facts,
    issue,
    checkpoint,
    handoff: null,
    comments,
    relations: relations.slice(startOf('relations')).slice(0, maxRelations),
    ...feedback,
    ...background,
  };
  await presenter.fill(result, 'handoff', identifier, handoffIn, 'handoff');
  const totals = { comments: commentsIn.length, relations: relations.length, feedback: allFeedback.length };
  for (const list of ['comments', 'relations', ...(part === 'feedback' ? ([part] as const) : [])] as const) {
    const isPartial = startOf(list) + result[list].length < totals[list];
    presenter.allow(result, list, restOf(identifier, list, startOf(list)), { ...focusIf(part === list), isPartial });
  }
  allowBackground(presenter, result, backgroundRef, part);
  if (field !== undefined) {
    result.text = (await textOf(presenter, identifier, Number(position), field)).slice(offset);
    presenter.allow(result, 'text', restOf(identifier, part, offset), { weight: focus });
  }
  return withNextOffset(presenter.fit(result), part);
}

async function textOf(presenter: Presenter, identifier: string, position: number, field: string): Promise<string> {
  const event = await presenter.event(position);
  const text = field === 'data' ? JSON.stringify(publicData(event)) : textIn(event, field);
  if (event.stream !== issueStream(identifier) || text === undefined) throw unknownPart(`${field}@${position}`);
  return text;
}

function withNextOffset(result: Result<'get_issue'>, part: string): Result<'get_issue'> {
  const calls = [...(result.rest ?? []), ...(result.issue.rest ?? [])];
  const next = calls.findLast((call) => (call.arguments.part ?? 'body') === part);
  return next ? { ...result, nextOffset: next.arguments.offset as number } : result;
}

function unknownPart(part: string): Refusal {
  const message = `This issue has no part ${quoted(part)}. Use one of ${namedParts.join(', ')}, or a call from "rest" as it is.`;
  return new Refusal('INVALID', message, { argument: 'part' });
}
