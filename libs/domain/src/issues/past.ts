import type { Settings } from '#contract/settings';
import { ownRank } from '../indexes/rank.js';
import { isOpen, type Issue } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import type { Instant } from '../model/time.js';
import type { IssueEvent } from '../project/catalogue.js';
import { type IssueRef, summaryWith } from '../project/describe.js';
import { evolve } from '../project/evolve.js';

/** An issue as its own stream tells it. Inherited priority depends on other streams, and is left out. */
export class PastIssue {
  issue: Issue | undefined;
  /** The time of its last event. */
  at: Instant = 0;
  private readonly blockers = new Set<string>();

  fold(event: Recorded<IssueEvent>): void {
    this.issue = evolve(this.issue, event);
    this.at = event.at;
    if (event.type === 'LinkAdded' && event.data.type === 'blocked_by') this.blockers.add(event.data.target);
    if (event.type === 'LinkRemoved' && event.data.type === 'blocked_by') this.blockers.delete(event.data.target);
  }

  asOf(at: Instant, settings: Settings): IssueRef | null {
    if (!this.issue) return null;
    const rank = isOpen(this.issue) ? ownRank(this.issue, settings, at) : 0;
    const blockedBy = [...this.blockers].sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
    return { summary: summaryWith(this.issue, rank, blockedBy), bodyIn: this.issue.body?.position ?? null };
  }
}
