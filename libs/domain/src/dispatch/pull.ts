import { jsonBytes } from '#contract/bytes';
import { limits } from '#contract/limits';
import { type Emptiness, reasonFor } from '#contract/empty-pull';
import type { Arguments } from '#contract/operations';
import type { EmptyPull, Pulled, Wave } from '#contract/results';
import { claimSlotsLeft, recordClaim, requireClaimSlot } from '../claims/claims.js';
import { grantOf, type GrantRef, roomForGrant, rulesFor } from '../claims/grants.js';
import { landingStatus } from '../delivery/merge-queue.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { PathIndex } from '../indexes/path-index.js';
import { priorityOfRank } from '../indexes/rank.js';
import type { Steps } from '../model/steps.js';
import { announceCollisions } from '../overlap/collisions.js';
import { type DecisionContext, liveClaimsOf } from '../project/context.js';
import { type IssueRef, refOf } from '../project/describe.js';
import { suppose } from '../project/suppose.js';
import { countsFor, offers, type PullFilter } from './offers.js';

const previewSize = 4;
const previewLookahead = 16;
/** Counts, flags and the reason. */
const waveFrameBytes = 1000;

export type PulledRef = { grant: GrantRef } & Pick<Pulled, 'activeClaims' | 'rules' | 'wave'>;
export type WaveRef = Omit<Wave, 'issues'> & { grants: GrantRef[]; peeked: IssueRef[] };

export function* nextIssue(
  context: DecisionContext,
  { labels, kind, allLanes }: PullFilter,
): Steps<PulledRef | EmptyPull> {
  const { project } = context;
  const filter = { labels, kind, allLanes };
  requireClaimSlot(context);
  const [node] = offers(context, filter);
  if (!node) {
    const emptiness = emptinessFor(context, allLanes);
    return { issue: null, ...emptiness, reason: reasonFor(emptiness) };
  }
  const claimIn = recordClaim(context, node, { via: 'next_issue', filter });
  yield* announceCollisions(context, node);
  return {
    grant: grantOf(project, node, claimIn),
    activeClaims: liveClaimsOf(context).length,
    rules: rulesFor(project, node.issue),
    wave: preview(context, filter),
  };
}

/** A peek claims the wave and takes that back, so that it shows exactly what a claim would get. */
export function* nextBatch(
  context: DecisionContext,
  { n, claim, ...filter }: Arguments<'next_batch'>,
  extraBytesPerGrant = 0,
): Steps<WaveRef> {
  const { project } = context;
  const rules = rulesFor(project, 'each');
  const slots = claimSlotsLeft(context);
  const take = claimWave(
    context,
    filter,
    Math.min(n, slots),
    limits.resultBytes - waveFrameBytes - jsonBytes(rules),
    extraBytesPerGrant,
  );
  const { claims, cappedBySize } = yield* claim ? take : suppose(project, take);

  const emptiness = emptinessFor(context, filter.allLanes);
  const cappedBySession = slots < n && claims.length === slots;
  const whyEmpty = cappedBySession
    ? 'This agent session is at its claim cap, so finish or release an issue first.'
    : reasonFor(emptiness);
  return {
    grants: claim ? claims.map(({ node, claimIn }) => grantOf(project, node, claimIn)) : [],
    peeked: claim ? [] : claims.map(({ node }) => refOf(project, node)),
    claimed: claim && claims.length > 0,
    sessionClaimCap: project.settings.sessionClaimCap,
    cappedBySession,
    cappedBySize,
    rules,
    ...emptiness,
    ...(claims.length === 0 && { reason: whyEmpty }),
  };
}

function emptinessFor(context: DecisionContext, allLanes: boolean): Emptiness {
  const landing = landingStatus(context);
  const lander = landing.lander && { ...landing.lander, testing: landing.lander.testing.slice(0, previewSize) };
  const counts = countsFor(context, allLanes);
  const { answer: openQuestions, approval: awaitingApproval } = context.project.indexes.waitingFor;
  return {
    counts,
    ...(landing.waiting > 0 && { landing: { ...landing, lander } }),
    ...(openQuestions > 0 && { openQuestions }),
    ...(awaitingApproval > 0 && { awaitingApproval }),
  };
}

/** Each claim puts its files in flight before the next is chosen, so a wave overlaps only as single pulls would. */
function* claimWave(
  context: DecisionContext,
  filter: PullFilter,
  size: number,
  roomBytes: number,
  extraBytesPerGrant: number,
): Steps<{ claims: { node: IssueNode; claimIn: number }[]; cappedBySize: boolean }> {
  const claims = [];
  for (let room = roomBytes; claims.length < size;) {
    const [node] = offers(context, filter);
    if (!node) break;
    room -= roomForGrant(context.project, node) + extraBytesPerGrant;
    if (room < 0 && claims.length > 0) return { claims, cappedBySize: true };
    claims.push({ node, claimIn: recordClaim(context, node, { via: 'next_batch', filter }) });
    yield* announceCollisions(context, node);
  }
  return { claims, cappedBySize: false };
}

function preview(context: DecisionContext, filter: PullFilter): Pulled['wave'] {
  const chosen: IssueNode[] = [];
  const taken = new PathIndex<true>();
  let looked = 0;
  for (const node of offers(context, filter)) {
    const patterns = node.footprint?.role === 'wanted' ? node.footprint.patterns : [];
    if (patterns.every((pattern) => taken.overlapping(pattern).next().done)) {
      chosen.push(node);
      for (const pattern of patterns) taken.set(pattern, true);
    }
    if (chosen.length === previewSize || ++looked === previewLookahead) break;
  }
  return chosen.map(({ issue: { identifier, title, status }, ticket }) => ({
    identifier,
    title,
    status,
    effectivePriority: priorityOfRank(ticket!.rank),
    reserved: false,
  }));
}
