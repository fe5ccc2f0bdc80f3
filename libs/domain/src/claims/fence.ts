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
    throw Refusal.advising('CLAIM_REQUIRED', `${issue.identifier} ${cause}.`, 'sendToken');
  }
  if (issue.claim?.session === caller.session || issue.oustedSessions.includes(caller.session)) {
    throw claimLost(issue, claim, caller.session);
  }
  const cause = `You do not hold ${issue.identifier}.`;
  throw claim
    ? Refusal.advising('CLAIM_REQUIRED', `${cause} ${claim.member}'s agent holds it.`, 'sendTokenOrComment')
    : Refusal.advising('CLAIM_REQUIRED', cause, 'claimFirst');
}

export function requireMayForce(context: DecisionContext, force: boolean | undefined): void {
  if (!force || may(context.caller, 'overrule')) return;
  throw new Refusal('FORBIDDEN', 'Only a person key may use "force". Call again without it, or ask your user.');
}

export function alreadyClaimed(issue: Issue, isCallers = false): Refusal {
  const claim = issue.claim!;
  const cause = isCallers
    ? `This agent session already holds ${issue.identifier}.`
    : `${issue.identifier} is held by ${claim.member}${claim.agent.runtime === 'dash' ? '' : "'s agent"} until ${iso(claim.expiresAt)}.`;
  return Refusal.advising('ALREADY_CLAIMED', cause, isCallers ? 'keepToken' : 'takeOtherOrForce', {
    holder: holderOf(claim),
  });
}

function claimLost(issue: Issue, current: Claim | undefined, session: string): Refusal {
  if (current?.session === session)
    return Refusal.advising(
      'CLAIM_LOST',
      `That is not the current claimToken of ${issue.identifier}.`,
      'useLatestToken',
    );
  const isFree = !current && isOpen(issue) && issue.status !== 'blocked';
  const state = current ? 'another agent holds it' : isFree ? 'the claim has ended' : `it is ${issue.status}`;
  const cause = `${issue.identifier} is no longer yours: ${state}.`;
  return Refusal.advising('CLAIM_LOST', cause, isFree ? 'takeAgain' : 'stopEditing');
}
