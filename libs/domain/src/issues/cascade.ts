import type { Arguments, Result } from '#contract/operations';
import { lapseIfDue } from '../claims/leases.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { isOpen, landingOf, liveClaim } from '../model/issue.js';
import { someOf, thenQuote } from '../model/words.js';
import type { DecisionContext } from '../project/context.js';
import { identifiersOf } from '../project/describe.js';
import { changeStatus } from './status.js';

export type Cascade = Pick<Result<'save_issue'>, 'canceled' | 'kept' | 'warnings'>;

/** Bounds one append, and so how long other calls wait. */
const maxCanceledAtOnce = 1000;
const maxNamedInWarning = 20;

/** What canceling an issue means for the open issues under it: a warning, or with `cascade` their end too. */
export function followCancellation(
  context: DecisionContext,
  parent: IssueNode,
  { cascade, note }: Arguments<'save_issue'>,
): Cascade {
  const { identifier } = parent.issue;
  const open = descendantsOf(parent).filter(({ issue }) => isOpen(issue));
  if (cascade) return cancelAll(context, open, `Canceled with ${identifier}${thenQuote(note)}`);
  if (open.length === 0) return {};
  const next = 'To cancel them too, cancel it again with cascade (--cascade).';
  return { warnings: [`${identifier} is canceled, but these under it are still open: ${named(open)}. ${next}`] };
}

function cancelAll(context: DecisionContext, open: IssueNode[], note: string): Cascade {
  const { project } = context;
  const claimed = open.filter(({ issue }) => liveClaim(issue, project.now));
  const landing = open.filter(({ issue }) => landingOf(issue));
  const kept = new Set([...claimed, ...landing]);
  const free = open.filter((node) => !kept.has(node));
  const canceled = free.slice(0, maxCanceledAtOnce);
  for (const node of canceled) {
    lapseIfDue(project, node);
    changeStatus(context, node, 'canceled', { note });
  }

  const left = free.length - canceled.length;
  const warnings = [
    claimed.length > 0 && `Not canceled, because claimed: ${named(claimed)}.`,
    landing.length > 0 && `Not canceled, because awaiting landing: ${named(landing)}.`,
    left > 0 && `One call cancels ${maxCanceledAtOnce} issues at most. To cancel the other ${left}, repeat it.`,
  ].filter((warning) => warning !== false);
  return {
    canceled: identifiersOf(canceled),
    kept: identifiersOf(kept).slice(0, maxCanceledAtOnce),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** Level by level, and through closed issues too, since those may have open children. */
function descendantsOf(parent: IssueNode): IssueNode[] {
  const found = [...(parent.children ?? [])];
  for (const node of found) for (const child of node.children ?? []) found.push(child);
  return found;
}

function named(nodes: IssueNode[]): string {
  return someOf(identifiersOf(nodes), maxNamedInWarning);
}
