import { jsonBytes } from '#contract/bytes';
import { limits } from '#contract/limits';
import type { Arguments } from '#contract/operations';
import type { EmptyPull, Pulled, Wave } from '#contract/results';
import { claimSlotsLeft, recordClaim, requireClaimSlot } from '../claims/claims.js';
import { grantOf, type GrantRef, roomForGrant, rulesFor } from '../claims/grants.js';
import { liveClaimsOf } from '../claims/leases.js';
import { type IssueRef, mentionOf, refOf } from '../issues/describe.js';
import { PathIndex } from '../overlap/path-index.js';
import type { Turn } from '../turn.js';
import type { IssueNode } from './issue-node.js';
import { countsFor, offers, type PullFilter, reasonFor } from './offers.js';
import { priorityOfRank } from './rank.js';

const previewSize = 4;
const previewLookahead = 16;
/** Counts, flags and the reason. */
const waveFrameBytes = 700;

export type PulledRef = { grant: GrantRef } & Pick<Pulled, 'activeClaims' | 'rules' | 'wave'>;
export type WaveRef = Omit<Wave, 'issues'> & { grants: GrantRef[]; peeked: IssueRef[] };

export function nextIssue(turn: Turn, { labels, kind, allLanes }: PullFilter): PulledRef | EmptyPull {
  const { project } = turn;
  const filter = { labels, kind, allLanes };
  requireClaimSlot(turn);
  const [node] = offers(turn, filter);
  if (!node) {
    const counts = countsFor(turn, allLanes);
    return { issue: null, counts, reason: reasonFor(counts) };
  }
  const grant = grantOf(project, node, recordClaim(turn, node, { via: 'next_issue', filter }));
  return {
    grant,
    activeClaims: liveClaimsOf(turn).length,
    rules: rulesFor(project, node),
    wave: preview(turn, filter),
  };
}

/** A peek claims the wave and takes that back, so that it shows exactly what a claim would get. */
export function nextBatch(
  turn: Turn,
  { n, claim, ...filter }: Arguments<'next_batch'>,
  extraBytesPerGrant = 0,
): WaveRef {
  const { project } = turn;
  const rules = rulesFor(project, 'each');
  const slots = claimSlotsLeft(turn);
  const take = (): ReturnType<typeof claimWave> =>
    claimWave(
      turn,
      filter,
      Math.min(n, slots),
      limits.resultBytes - waveFrameBytes - jsonBytes(rules),
      extraBytesPerGrant,
    );
  const { claims, cappedBySize } = claim ? take() : project.dryRun(take);

  const counts = countsFor(turn, filter.allLanes);
  const cappedBySession = slots < n && claims.length === slots;
  const whyEmpty = cappedBySession
    ? 'This agent session is at its claim cap, so finish or release an issue first.'
    : reasonFor(counts);
  return {
    grants: claim ? claims.map(({ node, claimIn }) => grantOf(project, node, claimIn)) : [],
    peeked: claim ? [] : claims.map(({ node }) => refOf(project, node)),
    claimed: claim && claims.length > 0,
    sessionClaimCap: project.settings.sessionClaimCap,
    cappedBySession,
    cappedBySize,
    rules,
    counts,
    ...(claims.length === 0 && { reason: whyEmpty }),
  };
}

/** Each claim puts its files in flight before the next is chosen, so no two in a wave overlap. */
function claimWave(
  turn: Turn,
  filter: PullFilter,
  size: number,
  roomBytes: number,
  extraBytesPerGrant: number,
): { claims: { node: IssueNode; claimIn: number }[]; cappedBySize: boolean } {
  const claims = [];
  for (let room = roomBytes; claims.length < size;) {
    const [node] = offers(turn, filter);
    if (!node) break;
    room -= roomForGrant(turn.project, node) + extraBytesPerGrant;
    if (room < 0 && claims.length > 0) return { claims, cappedBySize: true };
    claims.push({ node, claimIn: recordClaim(turn, node, { via: 'next_batch', filter }) });
  }
  return { claims, cappedBySize: false };
}

function preview(turn: Turn, filter: PullFilter): Pulled['wave'] {
  const chosen: IssueNode[] = [];
  const taken = new PathIndex<true>();
  let looked = 0;
  for (const node of offers(turn, filter)) {
    const patterns = node.footprint?.role === 'wanted' ? node.footprint.patterns : [];
    if (patterns.every((pattern) => taken.overlapping(pattern).next().done)) {
      chosen.push(node);
      for (const pattern of patterns) taken.set(pattern, true);
    }
    if (chosen.length === previewSize || ++looked === previewLookahead) break;
  }
  // In Node 20, a spread that is followed by more fields is slow.
  return chosen.map((node) =>
    Object.assign(mentionOf(node), { effectivePriority: priorityOfRank(node.ticket!.rank), reserved: false as const }),
  );
}
