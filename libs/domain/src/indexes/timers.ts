import type { Instant } from '../model/time.js';
import { Heap } from './heap.js';
import type { IssueNode, Timer } from './issue-node.js';

const earliestFirst = (a: Timer, b: Timer): number => a.at - b.at || a.node.issue.number - b.node.issue.number;

/** At most one timer for each issue. */
export class Timers {
  private readonly heap = new Heap(earliestFirst);

  constructor(private readonly field: 'shiftTimer' | 'deadlineTimer') {}

  get nextAt(): Instant {
    return this.heap.first?.at ?? Infinity;
  }

  /** `Infinity` clears the timer. */
  set(node: IssueNode, at: Instant): void {
    const slot = node[this.field];
    if ((slot?.value.at ?? Infinity) === at) return;
    if (slot) this.heap.remove(slot);
    node[this.field] = at === Infinity ? undefined : this.heap.add({ at, node });
  }

  due(now: Instant, limit = Infinity): IssueNode[] {
    const nodes: IssueNode[] = [];
    if (this.nextAt > now) return nodes;
    for (const timer of Heap.inOrder([this.heap], earliestFirst)) {
      if (timer.at > now || nodes.length >= limit) break;
      nodes.push(timer.node);
    }
    return nodes;
  }
}
