import { somePaths } from '#workspace/files';
import { fetchRemote } from '#workspace/repository/base';
import type { Repository } from '#workspace/repository/repository';
import { shellWords } from '#workspace/shell-words';
import { operationInProgress } from '#workspace/worktrees/changes';
import { type Drift, driftOf } from '#workspace/worktrees/drift';
import type { WorktreeReport } from '#workspace/worktrees/report';
import { baseOfIssue, updateIssueRecord } from '#workspace/worktrees/issue-record';
import { findIssueWork } from '#workspace/worktrees/ownership';
import type { RepositoryContext } from '../claims/context.js';
import { deliversByLanding } from '../delivery/landings.js';
import type { Holding } from './holding.js';
import type { Holdings } from './holdings.js';
import type { Notices } from './notices.js';
import type { ProxyMode } from './program.js';

/** What a holder's work was last compared with, and what the holder knows. */
interface Seen {
  /** The base, the work's commit and its files. */
  state: string;
  baseCommit: string;
  files: string[];
  conflicts: string[];
}

/** Tells a holder when the base has changed files that its work changes too. Mending that is cheaper before a landing. */
export class DriftWatch {
  private readonly seen = new WeakMap<Holding, Seen>();
  private lookedAt?: string;
  private isFetching = false;
  private comparing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly holdings: Holdings,
    private readonly notices: Notices,
    private readonly mode: ProxyMode,
  ) {}

  async fetchAndLook(context: RepositoryContext, reports: WorktreeReport[]): Promise<void> {
    if (this.isFetching || this.atWork(reports).length === 0) return;
    this.isFetching = true;
    await fetchRemote(context.repository!).finally(() => (this.isFetching = false));
    await this.look(context, reports);
  }

  /** Runs no git while the work and `bases`, which the watcher has fetched, stay as they are. */
  async lookIfChanged(context: RepositoryContext, reports: WorktreeReport[], bases: string): Promise<void> {
    const state = JSON.stringify([bases, reports]);
    if (state !== this.lookedAt) await this.look(context, reports);
    this.lookedAt = state;
  }

  private atWork(reports: WorktreeReport[]): { holding: Holding; report: WorktreeReport }[] {
    return reports.flatMap((report) => {
      const holding = this.holdings.of(report.identifier);
      return holding && !holding.claim.record.isReview && report.changedFiles.length > 0 ? [{ holding, report }] : [];
    });
  }

  private async look({ repository, client }: RepositoryContext, reports: WorktreeReport[]): Promise<void> {
    const working = this.atWork(reports);
    if (!repository || working.length === 0) return;
    const delivers = await deliversByLanding(client);
    if (!delivers && !this.mode.worktrees) return;
    // In turn, since two looks at once would both tell of the same change.
    for (const { holding, report } of working) {
      const turn = this.comparing.then(() => this.compare(repository, holding, report, delivers));
      this.comparing = turn.catch(() => undefined);
      await turn;
    }
  }

  private async compare(
    repository: Repository,
    holding: Holding,
    { identifier, commit, changedFiles }: WorktreeReport,
    delivers: boolean,
  ): Promise<void> {
    const base = await baseOfIssue(repository, identifier);
    const before = this.seen.get(holding);
    const state = JSON.stringify([base.commit, commit, changedFiles]);
    if (!commit || state === before?.state) return;
    // In the middle of a merge, its commit says little of what the holder has.
    const { worktrees } = await findIssueWork(repository, identifier);
    if (worktrees.some(({ gitDir }) => gitDir && operationInProgress(gitDir))) return;
    const drift = await driftOf(repository, { commit, changedFiles }, { base, since: before?.baseCommit });
    const { files = [], conflicts = [] } = drift ?? {};
    this.seen.set(holding, { state, baseCommit: base.commit, files, conflicts });
    if (!drift || !holding.isLive) return;
    if (!drift.isNews && !hasMore(files, before?.files) && !hasMore(conflicts, before?.conflicts)) return;

    const mergesForAgent = delivers && this.mode.commit;
    if (mergesForAgent) updateIssueRecord(repository, identifier, { needsBase: true });
    const next = mergesForAgent
      ? `Call checkpoint, and Dibs merges ${base.name} into your worktree.`
      : this.mode.commit
        ? 'Say so in your note when you finish.'
        : `To build on that, commit, and run this in its worktree: ${shellWords(['git', 'merge', base.name])}`;
    const news = `${base.name} has changed ${somePaths(files)}, which ${identifier} changes too.`;
    this.notices.tellWhile(() => holding.isLive, `${news} ${outlook(drift)} ${next}`);
  }
}

function hasMore(now: string[], before: string[] = []): boolean {
  const known = new Set(before);
  return now.some((file) => !known.has(file));
}

function outlook({ conflicts }: Drift): string {
  if (conflicts === undefined) return 'This git is too old to tell whether they conflict.';
  return conflicts.length > 0
    ? `Git would now conflict in ${somePaths(conflicts)}.`
    : 'What you have committed still merges cleanly.';
}
