import { EventEmitter, once, setMaxListeners } from 'node:events';
import { Refusal } from '#contract/refusal';
import { countInWords, dollarsInWords } from '#contract/spending';
import type { Agent } from '../commands/presets.js';
import { measures, type Usage } from './report.js';

/** The most that one run may take, over all of its jobs. */
export interface RunLimits extends Usage {
  issues?: number;
  minutes?: number;
}

export interface BudgetEnd {
  budget: 'issues' | 'minutes' | 'tokens' | 'cost';
  message: string;
}

export interface Meter {
  /** Where this run should stop by itself. */
  maxCostUsd: number | undefined;
  /** Is told, again and again, all that this run has used so far. */
  count: (soFar: Usage) => void;
  close: () => void;
}

const names = { issues: 'issues', minutes: 'minutes', tokens: 'tokens', costUsd: 'cost' } as const;

/** Refuses a budget that the run could not keep, because one of its agents would not say what it uses. */
export function requireReports(limits: RunLimits, agents: (Agent | undefined)[]): void {
  for (const measure of measures) {
    const silent = agents.find((agent) => agent && !agent.reports?.includes(measure));
    if (limits[measure] === undefined || !silent) continue;
    const instead = silent.reports?.includes('tokens') ? '--max-tokens' : 'a preset that does';
    throw new Refusal(
      'INVALID',
      `--max-${names[measure]} cannot be kept, because ${silent.isPreset ? 'the preset' : 'the shell command'} ${silent.name} reports no ${names[measure]}. Use ${instead}, --max-minutes or --max-issues.`,
    );
  }
}

/** What a run has used of its limits. */
export class RunBudget {
  /** Why the run takes no further issue. */
  end: BudgetEnd | undefined;
  private readonly used = { tokens: 0, costUsd: 0 };
  /** The shares of the workers that are running. */
  private readonly shares = new Set<{ usd: number }>();
  private readonly meters = new EventEmitter();
  private readonly spending = new AbortController();
  /** Aborts once no worker or reviewer may go on. */
  readonly spent = this.spending.signal;
  private readonly issues = new Set<string>();

  constructor(
    readonly limits: RunLimits,
    private readonly say: (text: string) => void,
    private readonly jobs = 1,
  ) {
    setMaxListeners(0, this.spent, this.meters);
  }

  /** An issue that comes back for a fix round counts once. */
  take(identifier: string): void {
    if (this.issues.add(identifier).size === this.limits.issues) this.reach('issues');
  }

  /** The issue waits in the queue for a provider, so it does not count until it is taken again. */
  giveBack(identifier: string): void {
    if (this.issues.delete(identifier) && this.end?.budget === 'issues') this.end = undefined;
  }

  /**
   * For one run of an agent. A worker that tells its cost only at the end cannot be stopped in time, so it takes a share
   * of what is left, and waits while the others' shares cover all of that. Undefined once the signal has aborted.
   */
  async meter(takesShare: boolean, signal: AbortSignal): Promise<Meter | undefined> {
    const { costUsd } = this.limits;
    for (; !signal.aborted; await once(this.meters, 'closed', { signal }).catch(() => undefined)) {
      const leftUsd = costUsd && costUsd - this.used.costUsd;
      if (!takesShare || leftUsd === undefined) return this.openMeter(leftUsd, 0);
      const freeUsd = [...this.shares].reduce((rest, { usd }) => rest - usd, leftUsd);
      const shareUsd = Math.min(leftUsd / this.jobs, freeUsd);
      if (shareUsd > 0) return this.openMeter(shareUsd, shareUsd);
    }
    return undefined;
  }

  private openMeter(maxCostUsd: number | undefined, shareUsd: number): Meter {
    const counted = { tokens: 0, costUsd: 0 };
    const share = { usd: shareUsd };
    this.shares.add(share);
    return {
      maxCostUsd,
      count: (soFar) => {
        for (const measure of measures) {
          const figure = soFar[measure] ?? 0;
          this.used[measure] += figure - counted[measure];
          counted[measure] = figure;
          if (this.used[measure] >= (this.limits[measure] ?? Infinity)) this.reach(measure);
        }
      },
      close: () => {
        this.shares.delete(share);
        this.meters.emit('closed');
      },
    };
  }

  /** An agent may turn out to report less than its preset can, as with a model that has no known price. */
  requireReported(agent: Agent, usage: Usage): void {
    const missing = measures.find((measure) => this.limits[measure] && usage[measure] === undefined);
    if (!missing) return;
    const budget = names[missing];
    this.close({
      budget,
      message: `The run cannot keep to --max-${budget}, because ${agent.name} reported no ${budget}.`,
    });
  }

  reach(limit: keyof RunLimits): void {
    const budget = names[limit];
    const most = this.limits[limit]!;
    const figure = Number.isInteger(most) ? countInWords(most) : most;
    const amount = limit === 'costUsd' ? dollarsInWords(most) : `${figure} ${most === 1 ? limit.slice(0, -1) : limit}`;
    this.close({ budget, message: `The run has reached its budget of ${amount} (--max-${budget}).` });
  }

  private close(end: BudgetEnd): void {
    if (this.spent.aborted) return;
    this.end = end;
    // The issues that it has taken are seen through.
    if (end.budget === 'issues') return;
    this.say(`${end.message} Stopping.`);
    this.spending.abort();
  }
}
