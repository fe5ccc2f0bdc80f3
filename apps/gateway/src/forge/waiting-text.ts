import type { Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { iso } from '#domain/model/time';
import { approveText } from '#domain/outsiders/approval';
import { outsiderText } from '#domain/outsiders/events';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { type EventOfType, ofType } from '../results/text-events.js';

interface Found {
  proposal: EventOfType<'TextProposed'> | null;
  bodyIn: number | null;
  isBlank: boolean;
}

export async function getWaitingText(
  decisions: Decisions,
  call: Call<'get_waiting_text'>,
): Promise<Result<'get_waiting_text'>> {
  const { proposal, isBlank } = await find(decisions, call);
  if (!proposal) return { text: null };
  const { title, body, author, textHash, hadHiddenText = false } = proposal.data;
  return { text: { title, body, author, at: iso(proposal.at), textHash, isEdit: !isBlank, hadHiddenText } };
}

/** `approve`, where it names a text. */
export async function approveWaitingText(decisions: Decisions, call: Call<'approve'>): Promise<Result<'approve'>> {
  const { identifier, textHash, decline, commit } = call.args;
  if (textHash === undefined || commit !== undefined)
    throw new Refusal(
      'INVALID',
      'Send either the "commit" or the "textHash" that you were shown. "decline" goes with a text.',
    );
  const { proposal, bodyIn } = await find(decisions, call);
  const read = {
    waiting: proposal && { ...proposal.data, position: proposal.position },
    own:
      bodyIn === null
        ? null
        : { position: bodyIn, body: (await decisions.presenterFor(call).event(bodyIn)).data.body! },
  };
  return decisions.aboutIssue(call, (context) => approveText(context, { identifier, textHash, decline }, read));
}

async function find(decisions: Decisions, call: Call<'approve' | 'get_waiting_text'>): Promise<Found> {
  const { waitingIn, ...facts } = await (
    await decisions.pastOf(call)
  ).now((project) => {
    const { issue } = project.node(call.args.identifier);
    const { waiting, isBlank } = outsiderText.of(issue);
    return { waitingIn: waiting?.position ?? null, bodyIn: issue.body?.position ?? null, isBlank };
  });
  const event = waitingIn === null ? null : await decisions.presenterFor(call).event(waitingIn);
  return { ...facts, proposal: event && ofType('TextProposed', event) };
}
