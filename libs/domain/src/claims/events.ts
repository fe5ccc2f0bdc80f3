import type { AgentInfo } from '#contract/headers';
import type { Staffing } from '#contract/org';
import type { Provenance } from '#contract/results';
import type { EffectivePriority, WorkKind } from '#contract/vocabulary';
import { asStated, issueEventType, type Move, versionByRepository } from '../model/events.js';
import { type Issue, textRef } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import { quote } from '../model/words.js';

/** Why this issue was the one handed out. */
export interface ClaimReason {
  via: 'next_issue' | 'next_batch' | 'claim_issue' | 'save_issue';
  effectivePriority: EffectivePriority;
  /** The issue next to it from which it inherits that priority. */
  inheritedFrom?: string;
  filter?: { labels?: string[]; kind: WorkKind; allLanes: boolean };
  allowOverlap?: true;
  /** The repository that the caller named. */
  repository?: string;
  /** The org role that it is claimed as. */
  role?: string;
  /** What a runner said of its workers. */
  staffing?: Staffing;
}

export interface Lease {
  tokenHash: string;
  expiresAt: string;
  agent: AgentInfo;
}

const oustedSessionsKept = 8;

export const claimEvents = {
  // `repository` is stated by the claim that fixes it.
  IssueClaimed: issueEventType<Move & Lease & { branch: string; reason: ClaimReason; repository?: string }>({
    version: 2,
    versionFor: versionByRepository,
    secrets: ['tokenHash'],
    words: ({ status, reason, repository }) =>
      `claimed${status === 'review' ? ' the review' : ''}${repository ? ` in ${repository}` : ''}: ${reasonInWords(reason)}`,
    move: asStated,
    evolve(issue, event) {
      issue.branch = event.data.branch;
      issue.repository = event.data.repository ?? issue.repository;
      startLease(issue, event, event.data.reason.via === 'next_batch');
    },
  }),
  ClaimRebound: issueEventType<Lease>({
    version: 1,
    secrets: ['tokenHash'],
    words: () => 'took the claim over, with its token',
    evolve: (issue, event) =>
      startLease(issue, event, issue.claim?.session === event.actor.session && issue.claim.inWave),
  }),
  LeaseRenewed: issueEventType<{ expiresAt: string; afterOutage?: true }>({
    version: 1,
    words: ({ afterOutage, expiresAt }) =>
      `${afterOutage ? 'extended the lease after an outage,' : 'renewed the lease'} until ${expiresAt}`,
    isBookkeeping: true,
    evolve(issue, { at, data }) {
      const expiresAt = Date.parse(data.expiresAt);
      const promisedUntil = data.afterOutage ? issue.claim!.promisedUntil : expiresAt;
      issue.claim = { ...issue.claim!, renewedAt: at, expiresAt, promisedUntil };
    },
  }),
  CheckpointRecorded: issueEventType<Provenance & { note: string }>({
    version: 1,
    texts: ['note'],
    words: ({ commit, note }) => `checkpoint${commit ? ` at ${commit}` : ''}: ${quote(note)}`,
    evolve(issue, { position, data }) {
      issue.checkpoint = textRef(position, data.note);
      issue.lapsesInARow = 0;
      if (issue.status === 'doing' && data.commit !== undefined) issue.handedOver = null;
    },
  }),
  LeaseExpired: issueEventType<Move>({
    version: 1,
    words: ({ ended, status }) => `the lease of ${ended?.member} lapsed; back to ${status}`,
    move: asStated,
    evolve(issue, _event, before) {
      issue.reclaimCount++;
      issue.lapsesInARow++;
      issue.oustedSessions = withHolderOusted(before);
    },
  }),
  IssueReleased: issueEventType<Move & { forced?: true }>({
    version: 1,
    words: ({ forced, ended, status }) =>
      `${forced ? `took the claim from ${ended?.member} by force` : 'released'}; back to ${status}`,
    move: asStated,
    evolve(issue, { data }, before) {
      issue.lapsesInARow = 0;
      if (data.forced) issue.oustedSessions = withHolderOusted(before);
    },
  }),
  LaneReturned: issueEventType<Move>({
    version: 1,
    words: () => 'returned to the shared pool',
    move: asStated,
    evolve: null,
  }),
};

function startLease(issue: Issue, { at, actor, data }: Recorded<{ type: string; data: Lease }>, inWave: boolean): void {
  const ousted = withHolderOusted(issue);
  if (ousted.length > 0) issue.oustedSessions = ousted.filter((session) => session !== actor.session);
  const expiresAt = Date.parse(data.expiresAt);
  issue.reservation = null;
  issue.claim = {
    member: actor.member,
    session: actor.session!,
    agent: data.agent,
    tokenHash: data.tokenHash,
    inWave,
    claimedAt: issue.claim?.claimedAt ?? at,
    renewedAt: at,
    expiresAt,
    promisedUntil: expiresAt,
  };
}

function withHolderOusted({ claim, oustedSessions }: Issue): string[] {
  return claim ? [...oustedSessions, claim.session].slice(-oustedSessionsKept) : oustedSessions;
}

function reasonInWords({ via, effectivePriority, inheritedFrom, filter, allowOverlap, role }: ClaimReason): string {
  if (via === 'save_issue') return 'to accept it in person';
  const scope = [
    filter?.labels?.length && `labels ${filter.labels.map(quote).join(', ')}`,
    filter && filter.kind !== 'any' && `kind ${filter.kind}`,
    filter?.allLanes && 'all lanes',
  ].filter(Boolean);
  const how = via === 'claim_issue' ? 'asked for by name' : `next in order for ${via}`;
  return [
    scope.length > 0 ? `${how} (${scope.join('; ')})` : how,
    `priority ${effectivePriority}${inheritedFrom ? `, inherited from ${inheritedFrom}` : ''}`,
    ...(role ? [`as the role ${role}`] : []),
    ...(allowOverlap ? ['overlap allowed'] : []),
  ].join('; ');
}
