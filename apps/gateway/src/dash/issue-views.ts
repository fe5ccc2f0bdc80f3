import type { Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { Message } from '#contract/results';
import { detailOf } from '#domain/issues/detail';
import { PastIssue } from '#domain/issues/past';
import { issueStream, projectLog } from '#domain/model/events';
import type { Issue } from '#domain/model/issue';
import { iso } from '#domain/model/time';
import { overlapsOf } from '#domain/overlap/collisions';
import { reopenCommand } from '#domain/overview/reopen';
import type { IssueEvent } from '#domain/project/catalogue';
import { holderOf } from '#domain/project/describe';
import { deserialize } from '#domain/project/envelope';
import { evolve } from '#domain/project/evolve';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

const [commentsShown, messagesShown, relationsShown, eventsPerRead] = [200, 50, 300, 500];

export async function dashIssue(decisions: Decisions, call: Call<'dash_issue'>): Promise<Result<'dash_issue'>> {
  const [answer, presenter] = await decisions.present(call, (context) => {
    const { project } = context;
    const node = project.node(call.args.identifier);
    const detail = detailOf(context, node.issue.identifier);
    const letters = project.mailboxes.lettersByAddress.get(`issue:${node.issue.identifier}`) ?? [];
    return {
      ...detail,
      commentsIn: detail.commentsIn.slice(-commentsShown),
      moreComments: Math.max(0, detail.commentsIn.length - commentsShown),
      relations: detail.relations.slice(0, relationsShown),
      moreRelations: Math.max(0, detail.relations.length - relationsShown),
      messagesIn: letters.slice(-messagesShown).map(({ position }) => position),
      overlaps: overlapsOf(project, node),
      reopen: node.issue.claim && reopenCommand(node.issue.claim.agent),
    };
  });
  const { checkpointIn, handoffIn, commentsIn, messagesIn, ...facts } = answer;
  const issue = presenter.issue(answer.issue);
  const messageOf = (position: number): Message => {
    const { actor, at, data } = presenter.event(position);
    return { to: data.to!, from: actor.member, session: actor.session, body: data.body!, at: iso(at) };
  };
  return {
    ...facts,
    issue,
    checkpoint: presenter.checkpoint(issue.identifier, checkpointIn),
    handoff: handoffIn === null ? null : presenter.event(handoffIn).data.handoff!,
    comments: commentsIn.map((position) => presenter.comment(issue.identifier, position)),
    messages: messagesIn.map(messageOf),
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

  const [{ store }, log, past] = [decisions.engine, projectLog(call.context.project!), new PastIssue()];
  let [state, at]: [Issue | undefined, number] = [undefined, 0];
  for (let after = 0; after < revision; after += eventsPerRead) {
    const count = Math.min(eventsPerRead, revision - after);
    for (const { json } of await store.readStream(log, issueStream(identifier), after, count)) {
      const event = deserialize<IssueEvent>(json);
      past.fold(event);
      [state, at] = [evolve(state, event), event.at];
    }
  }

  const { claim, checkpoint, handoff, comments } = state!;
  const texts = {
    issue: past.asOf(at, settings)!,
    checkpointIn: checkpoint?.position ?? null,
    handoffIn: handoff?.position ?? null,
    commentsIn: comments.slice(-commentsShown),
  };
  const presenter = await decisions.presenterFor(call, texts);
  return {
    issue: presenter.issue(texts.issue),
    holder: claim && holderOf(claim),
    checkpoint: presenter.checkpoint(identifier, texts.checkpointIn),
    handoff: handoff && presenter.event(handoff.position).data.handoff!,
    comments: texts.commentsIn.map((position) => presenter.comment(identifier, position)),
  };
}
