import type { CallSource } from '#contract/repositories';
import type { Plan } from '#contract/results';
import { ticketsOf } from '../indexes/branch.js';
import { issueVertex, keyOf, type Vertex, waitedOnBy } from '../indexes/cycles.js';
import type { Barrier, IssueNode, Ticket } from '../indexes/issue-node.js';
import { totalOf } from '../indexes/standing-counts.js';
import { isOpen } from '../model/issue.js';
import { systemActor } from '../model/log-state.js';
import type { Steps } from '../model/steps.js';
import { mentionOf } from '../project/describe.js';
import type { Project } from '../project/project.js';
import { suppose } from '../project/suppose.js';
import { isInScope } from '../repositories/scope.js';
import { sharerAmong } from '../schedule/sharing.js';

/** The project's own calls wait for a plan, so that of a huge backlog ends early. */
const maxSimulationSteps = 50_000;
const closingsPerSettling = 250;
const wavesShown = 10;
const issuesShownPerWave = 25;
const pathShown = 50;

/**
 * Runs the real dispatcher forward, as if every issue took equally long, and takes it all back. For a source that names
 * its repository, the others are worked on alongside, since blockers may cross, and a wave that only waits is empty.
 */
export function* planOf(project: Project, agents = Infinity, source: CallSource = {}): Steps<Plan> {
  const open = totalOf(project.indexes.standings.seenFrom(source.repository));
  const path = yield* criticalPath(project, source);
  const sharers = new Set<IssueNode>();
  const { waves, complete } = yield* suppose(project, simulate(project, agents, source, sharers));
  while (waves.at(-1)?.length === 0) waves.pop();
  const planned = waves.reduce((sum, wave) => sum + wave.length, 0);
  const shown = waves.slice(0, wavesShown).map((wave) => wave.slice(0, issuesShownPerWave));
  const identifiers = shown.flat().flatMap((node) => (sharers.has(node) ? node.issue.identifier : []));
  return {
    waves: shown.map((nodes, index) => ({ size: waves[index]!.length, issues: nodes.map(mentionOf) })),
    waveCount: waves.length,
    complete,
    planned,
    unplanned: open - planned,
    criticalPath: path.slice(0, pathShown).map(mentionOf),
    criticalPathLength: path.length,
    peakAgents: waves.reduce((peak, wave) => Math.max(peak, wave.length), 0),
    meanAgents: waves.length === 0 ? 0 : Math.round((10 * planned) / waves.length) / 10,
    ...(project.settings.schedule === 'throughput' && { sharing: { count: sharers.size, identifiers } }),
  };
}

function* simulate(
  project: Project,
  agents: number,
  source: CallSource,
  sharers: Set<IssueNode>,
): Steps<{ waves: IssueNode[][]; complete: boolean }> {
  const lastStep = project.indexes.steps + maxSimulationSteps;
  const actor = { ...systemActor, session: 'plan' };
  const waves: IssueNode[][] = [];

  /** Fills the caller's share of a wave, or that of the other repositories. */
  function* fill(claimed: IssueNode[], isOwn: boolean): Steps<IssueNode[]> {
    const share = claimed.filter(({ issue }) => isInScope(source, issue) === isOwn);
    while (share.length < agents && project.indexes.steps < lastStep) {
      const next = nextOut(project, source, isOwn);
      if (!next) break;
      if (isOwn && next.placement!.bucket.barrier === 'overlapping') sharers.add(next);
      const { identifier, repository, status } = next.issue;
      const lease = { tokenHash: '', expiresAt: '9999-01-01T00:00:00Z', agent: {}, branch: '' };
      const reason = { via: 'next_batch', effectivePriority: 'none' } as const;
      const fixed = repository === null && status === 'todo' ? source.repository : undefined;
      project.recordOn(identifier, { type: 'IssueClaimed', data: { ...lease, reason, repository: fixed } }, actor);
      share.push(next);
      yield* project.settleInSteps();
      yield;
    }
    return share;
  }

  for (let claimed = project.claimed(); project.indexes.steps < lastStep; claimed = []) {
    if (totalOf(project.indexes.standings.seenFrom(source.repository)) === 0) return { waves, complete: true };
    const own = yield* fill(claimed, true);
    const wave = [...own, ...(yield* fill(claimed, false))];
    if (wave.length === 0) return { waves, complete: project.indexes.steps < lastStep };
    waves.push(own);
    // Canceled rather than done, so that no issue waits for a merge.
    for (const [index, { issue }] of wave.entries()) {
      project.recordOn(issue.identifier, { type: 'IssueClosed', data: { status: 'canceled', ended: actor } }, actor);
      if ((index + 1) % closingsPerSettling === 0) yield* project.settleInSteps();
      yield;
    }
    yield* project.settleInSteps();
  }
  return { waves, complete: false };
}

/** The next issue that goes out, in the source's repository or in the others. */
function nextOut({ indexes }: Project, source: CallSource, isOwn: boolean): IssueNode | undefined {
  if (!isOwn && source.repository === undefined) return undefined;
  const groups = indexes.ready.groups([], isOwn ? source.repository : undefined);
  const behind = (barrier: Barrier): Generator<Ticket> =>
    ticketsOf(
      groups.filter(({ bucket }) => bucket.barrier === barrier),
      ({ isLeaf, bucket }) => !isLeaf || isInScope(source, bucket) === isOwn,
    );
  const [firstFree] = behind(null);
  const sharer = indexes.throughput && sharerAmong(indexes, behind('overlapping'), firstFree);
  return (sharer ?? firstFree)?.node;
}

/** The longest chain of open issues that wait on each other, from the one that must go first, to one of the source's. */
export function* criticalPath(project: Project, source: CallSource = {}): Steps<IssueNode[]> {
  const lengths = new Map<number, number>();
  const longestNext = new Map<number, Vertex>();
  const lengthOf = (vertex: Vertex | undefined): number => (vertex ? lengths.get(keyOf(vertex))! : 0);
  let last: Vertex | undefined;

  for (const node of project.nodes.values()) {
    if (!isOpen(node.issue) || !isInScope(source, node.issue)) continue;
    const stack = [issueVertex(node)];
    for (let vertex = stack.at(-1); vertex; vertex = stack.at(-1)) {
      yield;
      const waited = lengths.has(keyOf(vertex))
        ? undefined
        : [...waitedOnBy(vertex)].filter((next) => isOpen(next.node.issue));
      const unknown = waited?.filter((next) => !lengths.has(keyOf(next))) ?? [];
      for (const next of unknown) stack.push(next);
      if (unknown.length > 0) continue;
      stack.pop();
      if (!waited) continue;
      const longest = waited.reduce<Vertex | undefined>(
        (best, next) => (lengthOf(next) > lengthOf(best) ? next : best),
        undefined,
      );
      lengths.set(keyOf(vertex), lengthOf(longest) + Number(!vertex.isBlockerSet));
      if (longest) longestNext.set(keyOf(vertex), longest);
    }
    if (lengthOf(issueVertex(node)) > lengthOf(last)) last = issueVertex(node);
  }

  const path: IssueNode[] = [];
  for (let vertex = last; vertex; vertex = longestNext.get(keyOf(vertex)))
    if (!vertex.isBlockerSet) path.push(vertex.node);
  return path.reverse();
}
