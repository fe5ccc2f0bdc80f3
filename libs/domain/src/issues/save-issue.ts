import type { Arguments } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { requireHolder, requireMayForce } from '../claims/fence.js';
import { lapseIfDue } from '../claims/leases.js';
import { keepAsComment } from '../comments/comments.js';
import { passFilingChecks } from '../filing/checks.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { isOpen, type Issue } from '../model/issue.js';
import { mapInSteps, type Steps } from '../model/steps.js';
import { iso } from '../model/time.js';
import { announceCollisions } from '../overlap/collisions.js';
import { type DecisionContext, emit } from '../project/context.js';
import { identifiersOf, type IssueRef, refOf } from '../project/describe.js';
import { requireAsSeen } from '../project/seen.js';
import { requireMayMove } from '../repositories/filing.js';
import { strayWarnings } from '../repositories/strays.js';
import { type Cascade, followCancellation } from './cascade.js';
import type { IssueFields } from './events.js';
import { watchForEdit } from './edit-notice.js';
import { withLabelChanges } from './labels.js';
import { addBlockers, removeLink, setParent } from './links.js';
import { recordNewIssue, sentFields } from './new-issue.js';
import { changeStatus } from './status.js';

type SaveIssue = Arguments<'save_issue'>;
type SavedRef = Cascade & { issue: IssueRef; unblocked?: string[] };

export function* saveIssue(context: DecisionContext, args: SaveIssue): Steps<SavedRef> {
  const { project } = context;
  requireMayForce(context, args.force);
  requireStatusFor(args);
  const edited = args.identifier === undefined ? undefined : project.node(args.identifier);
  const tellOfEdit = edited && watchForEdit(context, edited);
  const node = yield* edited ? edit(context, edited, args) : create(context, args);

  if (args.parent !== undefined) setParent(context, node, project.node(args.parent));
  if (args.blockedBy)
    yield* addBlockers(
      context,
      node,
      args.blockedBy.map((blocker) => project.node(blocker)),
    );

  yield* project.settleInSteps();
  const handsOver = node.issue.claim !== null && (args.status === 'done' || args.status === 'review');
  if (args.status !== undefined) changeStatus(context, node, args.status, args);
  else keepAsComment(context, node, args.note);
  tellOfEdit?.();
  const cascade = args.status === 'canceled' && followCancellation(context, node, args);
  // Without a step since the change of status, in which a timer could settle some of them.
  const unblocked = identifiersOf(project.settle());
  if (args.touches || args.repository || args.clear?.includes('repository')) yield* announceCollisions(context, node);
  return {
    issue: refOf(project, node),
    ...(args.status !== undefined && !isOpen(node.issue) && { unblocked }),
    ...(handsOver && strayWarnings(context.caller, [node.issue])),
    ...cascade,
  };
}

/** What cannot take effect is refused rather than dropped. */
function requireStatusFor(args: SaveIssue): void {
  const finishing = args.status === 'review' || args.status === 'done';
  if (args.handoff !== undefined && !finishing) {
    throw new Refusal(
      'INVALID',
      '"handoff" goes with the status review or done. Send that status too, or use checkpoint.',
    );
  }
  if (args.noChange && !finishing)
    throw new Refusal('INVALID', '"noChange" goes with the status review or done. Send that status too.');
  if (args.cascade && args.status !== 'canceled')
    throw new Refusal('INVALID', '"cascade" goes with the status canceled. Send that status too.');
  if (args.reviewer !== undefined && args.status !== 'review') {
    throw new Refusal('INVALID', '"reviewer" goes with the status review. To move a waiting review, set "assignee".');
  }
}

function* create(context: DecisionContext, args: SaveIssue): Steps<IssueNode> {
  const { title } = args;
  if (title === undefined) {
    throw new Refusal('INVALID', 'Send a "title" to create an issue, or an "identifier" to change one.', {
      argument: 'title',
    });
  }
  if (args.claimToken !== undefined && args.status !== undefined && args.status !== 'todo') {
    throw new Refusal('INVALID', 'Without an "identifier" this would create an issue. Send that of the one you hold.');
  }
  const fields = withLabelChanges(yield* sentFields(context, args), [], args);
  if (args.clear?.includes('repository')) fields.repository ??= null;
  const draft = { ...args, title };
  yield* passFilingChecks(context, [draft]);
  return recordNewIssue(context, draft, fields);
}

function* edit(context: DecisionContext, node: IssueNode, args: SaveIssue): Steps<IssueNode> {
  requireAsSeen(node.issue, args.seenRevision);
  lapseIfDue(context.project, node);
  if (args.claimToken !== undefined) requireHolder(context, node, args.claimToken);
  requireRevision(node.issue, args.expectedRevision);
  requireMayMove(context, node.issue, args.repository, args.claimToken !== undefined);

  const sent = yield* sentFields(context, args);
  const changes = withLabelChanges({ ...clearedFields(args), ...sent }, node.issue.labels, args);
  const data = Object.fromEntries(
    Object.entries(changes).filter(([name, value]) => differs(node.issue, name as keyof IssueFields, value)),
  );
  if (Object.keys(data).length > 0) emit(context, node, { type: 'IssueEdited', data });

  if (args.clear?.includes('parent') && args.parent === undefined) setParent(context, node, undefined);
  if (args.clear?.includes('blockedBy')) {
    const kept = new Set(args.blockedBy?.map((identifier) => context.project.node(identifier)));
    const removed = [...(node.blockers ?? [])].filter((blocker) => !kept.has(blocker));
    yield* mapInSteps(removed, (blocker) => removeLink(context, node, 'blocked_by', blocker));
  }
  return node;
}

/** Heartbeats and worktree reports raise the revision too, but conflict with no edit. */
function requireRevision(issue: Issue, expected: number | undefined): void {
  if (expected === undefined || (expected >= issue.editedRevision && expected <= issue.revision)) return;
  throw Refusal.advising(
    'CONFLICT',
    `${issue.identifier} is at revision ${issue.revision}, not ${expected}.`,
    'readAgain',
    { revision: issue.revision },
  );
}

function clearedFields({ clear }: SaveIssue): Partial<IssueFields> {
  if (!clear) return {};
  const empty = { body: '', labels: [], assignee: null, touches: [], dueAt: null, repository: null };
  return Object.fromEntries(Object.entries(empty).filter(([name]) => (clear as string[]).includes(name)));
}

function differs(issue: Issue, name: keyof IssueFields, value: unknown): boolean {
  if (name === 'body') return value !== '' || issue.body !== null;
  // Naming the member of a borrowed lane makes it theirs for good.
  if (name === 'assignee' && issue.laneBorrowed) return true;
  // Naming its repository settles the doubt that comes from where it was filed.
  if (name === 'repository' && issue.filedFrom !== null) return true;
  const current = name === 'dueAt' && issue.dueAt !== null ? iso(issue.dueAt) : issue[name];
  return JSON.stringify(current) !== JSON.stringify(value);
}
