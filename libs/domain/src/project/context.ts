import { quoted, Refusal } from '#contract/refusal';
import type { IssueNode } from '../indexes/issue-node.js';
import { actorOf, type Caller, type Roster } from '../model/caller.js';
import { liveClaim } from '../model/issue.js';
import type { IssueEvent } from './catalogue.js';
import type { Project } from './project.js';

export interface ClaimTokens {
  hash(token: string): string;
  /** The token of a claim that this call records at that position. */
  at(position: number): string;
}

/** Everything that a decision may depend on. */
export interface DecisionContext {
  project: Project;
  caller: Caller;
  roster: Roster;
  tokens: ClaimTokens;
}

export function emit(context: DecisionContext, node: IssueNode, event: IssueEvent): number {
  return context.project.recordOn(node.issue.identifier, event, actorOf(context.caller));
}

export function requireWorker(roster: Roster, name: string): string {
  const member = roster.memberNamed(name.trim());
  const workers = roster.workers();
  if (member !== undefined && workers.includes(member)) return member;
  const known = workers.slice(0, 30).join(', ');
  throw new Refusal('INVALID', `${quoted(name)} is not a member who can take work. Name one of: ${known}.`);
}

export function liveClaimsOf({ project, caller }: Pick<DecisionContext, 'project' | 'caller'>): IssueNode[] {
  return project.claimedBy(caller.session).filter((node) => liveClaim(node.issue, project.now));
}
