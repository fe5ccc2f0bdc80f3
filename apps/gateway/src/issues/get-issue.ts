import type { Result } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import { detailOf } from '#domain/issues/detail';
import { issueStream } from '#domain/model/events';
import { publicData, textIn } from '#domain/project/catalogue';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { issueLists, type Presenter, restOf } from '../results/presenter.js';
import type { TextField } from '../results/text-events.js';

const namedParts: string[] = ['body', 'comments', 'relations', ...issueLists];
const maxComments = 100;
const maxRelations = 300;

export async function getIssue(decisions: Decisions, call: Call<'get_issue'>): Promise<Result<'get_issue'>> {
  const { part, offset } = call.args;
  const [, field, position] = /^(body|note|handoff|data)@(\d{1,15})$/.exec(part) ?? [];
  if (field === undefined && !namedParts.includes(part)) throw unknownPart(part);
  const startOf = (name: string): number => (part === name ? offset : 0);

  const detail = await decisions.inProject(call, (context) => {
    if (Number(position) > context.project.position || Number(position) === 0) throw unknownPart(part);
    return detailOf(context, call.args.identifier);
  });
  const { checkpointIn, handoffIn, commentsIn, relations, ...facts } = detail;
  const shownIn = commentsIn.slice(startOf('comments')).slice(0, maxComments);
  const partIn = position === undefined ? null : Number(position);
  const presenter = await decisions.presenterFor(call, {
    issue: detail.issue,
    checkpointIn,
    handoffIn,
    shownIn,
    partIn,
  });

  const { identifier } = detail.issue.summary;
  const result: Result<'get_issue'> = {
    ...facts,
    issue: presenter.issue(detail.issue, part, offset),
    checkpoint: presenter.checkpoint(identifier, checkpointIn),
    handoff: null,
    comments: shownIn.map((commentIn) => presenter.comment(identifier, commentIn)),
    relations: relations.slice(startOf('relations')).slice(0, maxRelations),
  };
  presenter.fill(result, 'handoff', identifier, handoffIn, 'handoff');
  for (const [list, total] of [
    ['comments', commentsIn.length],
    ['relations', relations.length],
  ] as const) {
    const isPartial = startOf(list) + result[list].length < total;
    presenter.allow(result, list, restOf(identifier, list, startOf(list)), { isFocus: part === list, isPartial });
  }
  if (partIn !== null) {
    result.text = textOf(presenter, identifier, partIn, field as TextField | 'data').slice(offset);
    presenter.allow(result, 'text', restOf(identifier, part, offset), { isFocus: true });
  }
  return withNextOffset(presenter.fit(result), part);
}

function textOf(presenter: Presenter, identifier: string, position: number, field: TextField | 'data'): string {
  const event = presenter.event(position);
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
