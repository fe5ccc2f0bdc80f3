import type { Arguments } from '#contract/operations';
import { claimIssue } from '../claims/claims.js';
import type { DecisionContext } from '../project/context.js';
import { asSharer } from './offers.js';

/** The overlapping issue that a pull would hand out needs no `allowOverlap`. */
export function claimByName(context: DecisionContext, args: Arguments<'claim_issue'>): ReturnType<typeof claimIssue> {
  const isOffered = asSharer(context, context.project.node(args.identifier), false) !== undefined;
  return claimIssue(context, { ...args, allowOverlap: args.allowOverlap || isOffered });
}
