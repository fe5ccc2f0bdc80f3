import type { IssueNode } from '../indexes/issue-node.js';
import type { Sharer } from './sharing.js';
import type { ThroughputOrder } from '../indexes/throughput-order.js';
import { countWaitingOn, maxCounted } from '../indexes/waiting-work.js';

export const sharingLater = 'It will share those files only if waiting would leave agents idle.';

const counted = (count: number): string =>
  count === 1 ? '1 issue' : `${count}${count === maxCounted ? ' or more' : ''} issues`;

/** What places a ready issue among those of its priority. Undefined if it holds up nothing. */
export function holdsUpInWords({ demand }: ThroughputOrder, node: IssueNode): string | undefined {
  if (!node.ticket?.holdsUp) return undefined;
  const waiting = countWaitingOn(node);
  const { path, others } = demand.busiestOf(node);
  const parts = [
    waiting > 0 && `${counted(waiting)} waiting on it`,
    others > 0 && `${counted(others)} also touching ${JSON.stringify(path)}`,
  ];
  return `It holds up ${parts.filter(Boolean).join(' and ')}, and so goes before equals that hold up less.`;
}

export function sharingInWords({ idle }: Sharer): string {
  const when = idle === 'now' ? 'an agent idle now' : 'agents idle at the end of the backlog';
  return `It goes out all the same, since waiting would leave ${when}.`;
}
