import { setTimeout as pause } from 'node:timers/promises';
import { fetchRemote } from '#workspace/repository/base';
import { baseCommitsOf } from '#workspace/worktrees/issue-record';
import { lastReports, possiblyMerged } from '#workspace/worktrees/last-reports';
import { occupy } from '#workspace/worktrees/occupancy';
import { isRunning } from '#workspace/worktrees/processes';
import type { WorktreeReport } from '#workspace/worktrees/report';
import type { RepositoryContext } from '../claims/context.js';
import { storedClaim } from '../claims/held-claim.js';
import { orNothing, reportWorktrees } from '../claims/worktree-reports.js';
import { deliversFromHere } from '../delivery/keep-landing.js';
import { deliversByLanding } from '../delivery/landings.js';
import { homePath } from '../home/home.js';
import { DriftWatch } from './drift-watch.js';
import type { GatewayConnection } from './gateway-connection.js';
import { proxyOccupant } from './holding.js';
import type { Holdings } from './holdings.js';
import type { Notices } from './notices.js';
import type { ProxyMode } from './program.js';
import { longestStillPauseMs, SharedWatch, usualPauseMs, type WatchState } from './shared-watch.js';
import { Upkeep } from './upkeep.js';

type InRepository = RepositoryContext & Required<Pick<RepositoryContext, 'repository'>>;

const isInRepository = (context: RepositoryContext): context is InRepository => context.repository !== undefined;

/** What a pass of the watcher has found, and the pause before its next. */
interface Findings extends Pick<WatchState, 'bases' | 'pauseMs'> {
  reports: WorktreeReport[];
}

/** However large the repository, watching takes about a fifth of the time at most. */
const pausePerWork = 4;

/**
 * What the proxy does without the model. One proxy of a repository, the watcher, reports all worktrees and fetches the
 * base. Each reads from that what concerns its own claims, and a call runs git only in the caller's own worktrees.
 */
export class WorktreeWatch {
  private hasBegun = false;
  /** A claim must not lapse, or count as idle, between two passes. */
  private longestPauseMs = Infinity;
  private reportingAll?: Promise<WorktreeReport[]>;
  /** What the watcher's last report of all worktrees said. */
  private reported?: string;
  private readonly drift: DriftWatch;
  private readonly upkeep: Upkeep;

  constructor(
    private readonly connection: GatewayConnection,
    private readonly holdings: Holdings,
    notices: Notices,
    private readonly mode: ProxyMode,
  ) {
    this.drift = new DriftWatch(holdings, notices, mode);
    this.upkeep = new Upkeep(connection.program, holdings, notices);
  }

  async run(signal: AbortSignal): Promise<void> {
    let pauseMs = 1000;
    while (!signal.aborted) {
      pauseMs = (await this.beside(this.pass())) ?? Math.max(pauseMs, 1000);
      await pause(pauseMs, undefined, { signal }).catch(() => undefined);
    }
  }

  /** A pull rests on the watcher's last report, the caller's own worktrees and any merge of finished work. */
  async beforePull(context: RepositoryContext): Promise<void> {
    if (!isInRepository(context)) return;
    const { repository, project } = context;
    const shared = this.sharedWatch(context);
    if (!shared.isReportFresh()) await this.reportAll(context, shared);
    shared.endStillness();
    // A lander reports its own merges.
    const mayBeMerged = deliversFromHere(context) ? [] : await possiblyMerged(repository, project);
    await this.noteReports(await reportWorktrees(context, [...this.held(), ...mayBeMerged]));
  }

  async afterCheckpoint(context: RepositoryContext, identifier: string): Promise<void> {
    if (!isInRepository(context)) return;
    this.sharedWatch(context).endStillness();
    const reports = await reportWorktrees(context, [identifier]);
    await this.noteReports(reports);
    if (this.mode.worktrees || deliversFromHere(context)) void this.beside(this.drift.fetchAndLook(context, reports));
  }

  /** Resolves to the pause before the next. */
  private async pass(): Promise<number> {
    const context = await this.connection.context();
    if (!this.hasBegun) await this.begin(context);
    await orNothing(this.holdings.adoptOwn(context));
    if (!isInRepository(context)) return usualPauseMs;

    const shared = this.sharedWatch(context);
    const { reports, bases, pauseMs } = shared.takeTurn()
      ? await this.watchForAll(context, shared).catch((error: unknown) => {
          shared.giveUpTurn();
          throw error;
        })
      : this.readFindings(context, shared);
    await this.noteReports(reports);
    if (bases !== undefined) await orNothing(this.drift.lookIfChanged(context, reports, bases));
    return pauseMs;
  }

  private async begin(context: RepositoryContext): Promise<void> {
    const { repository } = context;
    if (repository && repository.root !== repository.mainCheckout)
      await orNothing(occupy(repository, repository.root, proxyOccupant));
    // This also starts the local server, if it is not running.
    await this.readSettings(context);
    this.hasBegun = true;
  }

  private async readSettings({ client }: RepositoryContext): Promise<void> {
    const { leaseSeconds, idleSeconds } = (await client.call('whoami', {})).settings!;
    this.longestPauseMs = (Math.min(leaseSeconds, idleSeconds) * 1000) / 3;
  }

  private readFindings({ repository, project }: InRepository, shared: SharedWatch): Findings {
    return {
      reports: lastReports(repository, project, this.held()),
      bases: shared.read()?.bases,
      pauseMs: Math.min(shared.waitMs(), this.longestPauseMs),
    };
  }

  private async watchForAll(context: InRepository, shared: SharedWatch): Promise<Findings> {
    const { repository, project, client } = context;
    await this.readSettings(context);
    const isDue = shared.isReportDue() || (await possiblyMerged(repository, project)).length > 0;
    const reports = isDue ? await this.reportAll(context, shared) : lastReports(repository, project);

    const { reportMs = 0, bases: basesBefore } = shared.read() ?? {};
    const pauseMs = Math.max(Math.min(usualPauseMs, this.longestPauseMs), pausePerWork * reportMs);
    const tellsOfDrift = this.mode.worktrees || (await deliversByLanding(client));
    const bases = tellsOfDrift ? await orNothing(fetchBases(context, reports)) : undefined;
    // A short idle time needs every report.
    if (bases !== basesBefore || this.longestPauseMs < longestStillPauseMs) shared.endStillness();
    shared.note({ seenAtMs: Date.now(), pauseMs, bases });
    await orNothing(this.upkeep.seeTo(context, reports));
    return { reports, bases, pauseMs };
  }

  private reportAll(context: InRepository, shared: SharedWatch): Promise<WorktreeReport[]> {
    const report = async (): Promise<WorktreeReport[]> => {
      const startedAt = performance.now();
      const before = this.reported;
      const reports = await reportWorktrees(context);
      this.reported = JSON.stringify(reports);
      const reportMs = performance.now() - startedAt;
      shared.note({ reportedAtMs: Date.now(), reportMs, isStill: this.reported === before });
      return reports;
    };
    return (this.reportingAll ??= report().finally(() => (this.reportingAll = undefined)));
  }

  private held(): string[] {
    return this.holdings.all().map(({ claim }) => claim.identifier);
  }

  private async noteReports(reports: WorktreeReport[]): Promise<void> {
    for (const report of reports) await this.holdings.of(report.identifier)?.noteReport(report);
  }

  /** A watcher speaks only for its own key, and a worker of `dibs run` starts no lander. */
  private sharedWatch({ repository, server, project, client }: InRepository): SharedWatch {
    const { key, repository: name } = client.options;
    const isWorker = Boolean(process.env.DIBS_STEP);
    const kind = [homePath(), server, project, key, name, isWorker, Boolean(this.mode.worktrees)];
    return new SharedWatch(repository.commonDir, kind);
  }

  /** Whatever goes wrong here, the model's calls and the renewals go on. */
  private beside<Answer>(step: Promise<Answer>): Promise<Answer | undefined> {
    return orNothing(step).catch((error: Error) => void this.connection.program.say(`dibs: ${error.message}`));
  }
}

/** Fetches the base while any agent has changed files. Resolves to the commits of the bases of their issues. */
async function fetchBases({ repository, server }: InRepository, reports: WorktreeReport[]): Promise<string> {
  const working = reports.filter(({ identifier, changedFiles }) => {
    const claim = storedClaim(server, identifier);
    return changedFiles.length > 0 && !claim?.isReview && isRunning(claim?.proxy);
  });
  if (working.length > 0) await fetchRemote(repository);
  const identifiers = working.map(({ identifier }) => identifier);
  return [...new Set((await baseCommitsOf(repository, identifiers)).values())].join();
}
