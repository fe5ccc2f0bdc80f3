import { Refusal } from '#contract/refusal';
import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { isOnlyAKey } from '../model/caller.js';
import { type Claim, isOpen, type Issue, liveClaim } from '../model/issue.js';
import { iso } from '../model/time.js';
import type { DecisionContext } from '../project/context.js';
import { holderOf } from '../project/describe.js';

/** The fence that every holder's write passes. */
export function requireHolder(context: DecisionContext, { issue }: IssueNode, token: string | undefined): Claim {
  const { caller, project } = context;
  const claim = liveClaim(issue, project.now);
  if (token !== undefined) {
    if (claim?.member === caller.member && claim.tokenHash === context.tokens.hash(token.trim())) return claim;
    throw claimLost(issue, claim, caller.session);
  }
  if (claim?.session === caller.session) {
    if (!claim.inWave && !isOnlyAKey(caller)) return claim;
    const cause = claim.inWave ? 'was claimed in a wave' : 'was claimed with no agent session';
    throw new Refusal('CLAIM_REQUIRED', `${issue.identifier} ${cause}. Call again with the claimToken from its grant.`);
  }
  if (issue.claim?.session === caller.session || issue.oustedSessions.includes(caller.session)) {
    throw claimLost(issue, claim, caller.session);
  }
  const next = claim
    ? `${claim.member}'s agent holds it: send its claimToken if that is you, or else use save_comment`
    : 'Call claim_issue first';
  throw new Refusal('CLAIM_REQUIRED', `You do not hold ${issue.identifier}. ${next}.`);
}

export function requireMayForce(context: DecisionContext, force: boolean | undefined): void {
  if (!force || may(context.caller, 'overrule')) return;
  throw new Refusal('FORBIDDEN', 'Only a person key may use "force". Call again without it, or ask your user.');
}

export function alreadyClaimed(issue: Issue, isCallers = false): Refusal {
  const claim = issue.claim!;
  const message = isCallers
    ? `This agent session already holds ${issue.identifier}. Go on with the claimToken that it was given.`
    : `${issue.identifier} is held by ${claim.member}'s agent until ${iso(claim.expiresAt)}. Call next_issue for other ` +
      'work, or tell the holder with send_message. Only a person can end that claim, with "force".';
  return new Refusal('ALREADY_CLAIMED', message, { holder: holderOf(claim) });
}

function claimLost(issue: Issue, current: Claim | undefined, session: string): Refusal {
  if (current?.session === session) {
    const message =
      `That is not the current claimToken of ${issue.identifier}. Use the one from its latest grant. If you have no ` +
      'newer one, stop editing, leave what you learned with save_comment, then call next_issue.';
    return new Refusal('CLAIM_LOST', message);
  }
  const isFree = !current && isOpen(issue) && issue.status !== 'blocked';
  const state = current ? 'another agent holds it' : isFree ? 'the claim has ended' : `it is ${issue.status}`;
  const next = isFree
    ? 'Nobody holds it now: take it again with claim_issue and no claimToken, or call next_issue'
    : 'Stop editing, leave what you learned with save_comment, then call next_issue';
  return new Refusal('CLAIM_LOST', `${issue.identifier} is no longer yours: ${state}. ${next}.`);
}
