import type { Result } from '#contract/operations';
import type { Departure, LandingView } from '#contract/operations/review';
import type { IssueNode } from '#domain/indexes/issue-node';
import { identifierOfStream } from '#domain/model/events';
import { itemsOf } from '#domain/model/pile';
import { iso } from '#domain/model/time';
import { abridged } from '#domain/model/words';
import { landingOverview } from '#domain/overview/landing';
import { type ProjectEvent, textIn } from '#domain/project/catalogue';
import { mentionOf } from '#domain/project/describe';
import { positionsInLog } from '#views/log-index';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import type { EventOfType, TextEvent } from '../results/text-events.js';

const departuresShown = 10;
const evidenceCharacters = 4000;
/** A pull request may come back with several findings at once. */
const findingsShown = 5;

const returnTypes = ['LandingReturned', 'PullRequestReturned', 'IssueSentBack'] as const;
const landedTypes = ['IssueLanded', 'PullRequestMerged'] as const;
type Return = EventOfType<(typeof returnTypes)[number]>;
type Landed = EventOfType<(typeof landedTypes)[number]>;

export async function dashLanding(decisions: Decisions, call: Call<'dash_landing'>): Promise<Result<'dash_landing'>> {
  const [returns, landings] = await Promise.all([
    latest(decisions, call, returnTypes),
    latest(decisions, call, landedTypes),
  ]);
  const { returned, ...view } = await decisions.inProject(call, (context) => {
    const nodeOf = ({ stream }: Return | Landed): IssueNode => context.project.node(identifierOfStream(stream)!);
    const departure = (event: Return | Landed): Departure => ({
      issue: mentionOf(nodeOf(event)),
      position: event.position,
      at: iso(event.at),
      by: event.actor.member,
      commit: 'commit' in event.data ? event.data.commit : null,
    });
    return {
      ...landingOverview(context),
      landed: landings.map((event) => ({ ...departure(event), verified: event.data.verified })),
      returned: returns.map((event) => ({
        departure: departure(event),
        event,
        feedbackIn: itemsOf(nodeOf(event).issue.feedback).flatMap(({ position }) =>
          position <= event.position ? position : [],
        ),
      })),
    };
  });

  const { event: read } = decisions.presenterFor(call);
  const explain = async ({
    departure,
    event,
    feedbackIn,
  }: (typeof returned)[number]): Promise<LandingView['returned'][number]> => {
    const feedback = await Promise.all(feedbackIn.slice(-findingsShown).map(read));
    const reason = 'reason' in event.data ? event.data.reason : 'sent-back';
    return { ...departure, reason, evidence: evidenceFor(event, feedback) };
  };
  return { ...view, returned: await Promise.all(returned.map(explain)) };
}

/** A pull request's findings are events of their own, recorded together with its return. */
function evidenceFor(event: Return, feedback: TextEvent[]): string {
  const findings = feedback.filter(({ type, at }) => type === 'FindingReported' && at === event.at);
  return abridged(textIn(event) ?? findings.map((finding) => textIn(finding)).join('\n\n'), evidenceCharacters);
}

/** Newest first. */
async function latest<Type extends ProjectEvent['type']>(
  decisions: Decisions,
  call: Call,
  types: readonly Type[],
): Promise<EventOfType<Type>[]> {
  const { database } = await decisions.currentViews(call, ['log']);
  const { loop } = await decisions.queueOf(call);
  const page = { order: 'newest', limit: departuresShown } as const;
  const found = await Promise.all(
    types.map((type) => positionsInLog(database.db, call.context.project!, loop.head.position, { type }, page)),
  );
  const positions = found
    .flat()
    .sort((a, b) => b - a)
    .slice(0, departuresShown);
  return (await Promise.all(positions.map(decisions.presenterFor(call).event))) as EventOfType<Type>[];
}
