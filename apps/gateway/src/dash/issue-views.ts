import type { Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { Comment } from '#contract/results';
import { mayAccept } from '#domain/claims/authors';
import { detailOf } from '#domain/issues/detail';
import { itemsOf } from '#domain/model/pile';
import { overlapsOf } from '#domain/overlap/collisions';
import { reopenCommand } from '#domain/overview/reopen';
import { holderOf } from '#domain/project/describe';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { readBackground } from '../results/background.js';
import type { Presenter } from '../results/presenter.js';
import { asMessage } from '../results/text-events.js';

const commentsShown = 200;
const messagesShown = 50;
const relationsShown = 300;

export async function dashIssue(decisions: Decisions, call: Call<'dash_issue'>): Promise<Result<'dash_issue'>> {
  const answer = await decisions.inProject(call, function* (context) {
    const { project } = context;
    const node = project.node(call.args.identifier);
    const detail = detailOf(context, node.issue.identifier);
    const letters = project.mailboxes.lettersByAddress.get(`issue:${node.issue.identifier}`) ?? [];
    // Links may have been removed since the caller counted them.
    const { skipRelations = 0 } = call.args;
    const skippedRelations = skipRelations < detail.relations.length ? skipRelations : 0;
    const relationsEnd = skippedRelations + relationsShown;
    return {
      ...detail,
      relations: detail.relations.slice(skippedRelations, relationsEnd),
      skippedRelations,
      moreRelations: Math.max(0, detail.relations.length - relationsEnd),
      messagesIn: letters.slice(-messagesShown).map(({ position }) => position),
      overlaps: yield* overlapsOf(project, node),
      mayAccept: mayAccept(context, node.issue),
      reopen: node.issue.claim && reopenCommand(node.issue.claim.agent),
    };
  });
  const { checkpointIn, handoffIn, commentsIn, messagesIn, feedback, background, ...facts } = answer;
  const presenter = decisions.presenterFor(call);
  const { identifier } = answer.issue.summary;
  const comments = await latestComments(presenter, identifier, commentsIn.slice(-commentsShown));
  return {
    ...facts,
    ...(await presenter.latestFeedback(identifier, feedback)),
    ...(await readBackground(presenter, background)),
    issue: await presenter.issue(answer.issue),
    checkpoint: await presenter.checkpoint(identifier, checkpointIn),
    handoff: await presenter.text(handoffIn, 'handoff'),
    comments,
    moreComments: commentsIn.length - comments.length,
    messages: (await Promise.all(messagesIn.map(presenter.event))).map(asMessage),
  };
}

/** By revision, because several events can share one time. */
export async function dashPastIssue(
  decisions: Decisions,
  call: Call<'dash_past_issue'>,
): Promise<Result<'dash_past_issue'>> {
  const { revision } = call.args;
  const { identifier, settings } = await decisions.inProject(call, ({ project }) => {
    const { issue } = project.node(call.args.identifier);
    if (revision > issue.revision)
      throw new Refusal('NOT_FOUND', `${issue.identifier} has ${issue.revision} events. Ask for one of those.`);
    return { identifier: issue.identifier, settings: project.settings };
  });

  const past = await (await decisions.pastOf(call)).at(identifier, revision);
  const { claim, checkpoint, handoff, comments } = past.issue!;
  const presenter = decisions.presenterFor(call);
  return {
    issue: await presenter.issue(past.asOf(past.at, settings)!),
    holder: claim && holderOf(claim),
    checkpoint: await presenter.checkpoint(identifier, checkpoint?.position ?? null),
    handoff: await presenter.text(handoff?.position ?? null, 'handoff'),
    comments: await latestComments(presenter, identifier, itemsOf(comments, commentsShown)),
  };
}

/** Oldest first. Where they are very long, it is the oldest that are left out. */
async function latestComments(presenter: Presenter, identifier: string, positions: number[]): Promise<Comment[]> {
  return (await presenter.comments(identifier, positions.toReversed())).reverse();
}
