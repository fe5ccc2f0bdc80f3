import { instantOf } from '#contract/fields';
import { parkedOnImport } from '#contract/imports';
import type { Arguments, Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { IssueNode } from '../indexes/issue-node.js';
import { addLink, setParent } from '../issues/links.js';
import { forgeFormat, mirrorLinkOf, numberSource } from '../mirror/events.js';
import { actorOf } from '../model/caller.js';
import { normalizePath } from '../model/paths.js';
import { mapInSteps, type Steps } from '../model/steps.js';
import { iso } from '../model/time.js';
import { type DecisionContext, emit, requireWorker } from '../project/context.js';
import { placeOfNewIssue } from '../repositories/filing.js';

type Row = Arguments<'import_issues'>['issues'][number];
type LinkType = Arguments<'import_links'>['links'][number]['type'];

const inUtc = (time: string | undefined): string | undefined => (time === undefined ? undefined : iso(instantOf(time)));

/** An issue that came from a forge has no source. */
const nameOf = ({ issue }: IssueNode): string => issue.source?.id ?? issue.identifier;

/** An issue that is to be freed keeps this note until its links are in, so that its children wait for them too. */
const toBeFreed = 'Its source no longer keeps it back. It returns to the queue when the import finishes.';

function parkingNoteOf({ issue: { parking } }: IssueNode): string {
  return parking?.waitingFor === 'person' ? parking.reason : '';
}

export function* importIssues(
  context: DecisionContext,
  { importId, format, issues }: Arguments<'import_issues'>,
): Steps<Result<'import_issues'>> {
  const result = { created: 0, existing: 0, warnings: [] as string[] };
  for (const row of issues) {
    yield;
    const known = context.project.imported(format, row.key) ?? mirroredTwin(context, format, row);
    result[known ? 'existing' : 'created']++;
    if (known) revisit(context, known, row, importId, result.warnings);
    else yield* create(context, row, format, importId, result.warnings);
  }
  return result;
}

export function* importLinks(
  context: DecisionContext,
  { importId, format, links }: Arguments<'import_links'>,
): Steps<Result<'import_links'>> {
  const warnings: string[] = [];
  for (const { from, to, type } of links) {
    yield;
    const [node, target] = [from, to].map((key) => context.project.imported(format, key));
    if (!node || !target)
      throw new Refusal('NOT_FOUND', 'A link names a key that was not imported. Send the issues first.');
    // Links between issues from an earlier import may have been changed on purpose since.
    if (node.issue.importId !== importId && target.issue.importId !== importId) continue;
    const problem = link(context, node, type, target);
    if (problem === undefined) continue;
    const outcome =
      type !== 'related' && link(context, node, 'related', target) === undefined ? 'kept as related' : 'dropped';
    warnings.push(`${nameOf(node)}: its ${type} link to ${nameOf(target)} ${problem}, and was ${outcome}`);
  }
  return { warnings };
}

/** Unparks the issues that their source no longer keeps back, up to `limit`, and says how many it did. */
export function freeIssues(context: DecisionContext, importId: string, limit = Infinity): number {
  const waiting = context.project.issuesOfImport(importId).filter((node) => parkingNoteOf(node) === toBeFreed);
  const freed = waiting.slice(0, limit);
  for (const node of freed) emit(context, node, { type: 'IssueUnparked', data: { status: 'todo' } });
  return freed.length;
}

export function finishImport(
  context: DecisionContext,
  { importId }: Arguments<'import_finish'>,
): Result<'import_finish'> {
  const { project, caller } = context;
  freeIssues(context, importId);
  const released = project.issuesOfImport(importId).length;
  if (released > 0)
    project.record(`imports-${project.prefix}`, { type: 'ImportFinished', data: { importId } }, actorOf(caller));
  return { released };
}

/** Changes nothing that a person did. Only an import's own parking ends, where no forge has taken the issue over. */
function revisit(context: DecisionContext, node: IssueNode, row: Row, importId: string, warnings: string[]): void {
  const note = parkingNoteOf(node);
  const isFreed = row.status === 'todo' && note.startsWith(parkedOnImport) && !mirrorLinkOf(node.issue);
  // What an interrupted import left behind is finished by this one, even if the file has changed since.
  if ((isFreed || node.issue.importId !== null) && node.issue.importId !== importId) {
    emit(context, node, { type: 'ImportChanged', data: { importId } });
  }
  if (isFreed) {
    park(context, node, toBeFreed);
    warnings.push(`${row.id}: ${node.issue.identifier} is no longer parked, since its source no longer keeps it back`);
  } else if (note === toBeFreed && row.status !== 'todo') {
    park(context, node, row.note ?? `${parkedOnImport} its source has it as ${row.status}.`);
  }
}

function park(context: DecisionContext, node: IssueNode, note: string): void {
  emit(context, node, { type: 'IssueParked', data: { status: 'blocked', waitingFor: 'person', note } });
}

/** A file with no address or time, or a named source, gives a key that the issue from the forge does not have. */
function mirroredTwin(context: DecisionContext, format: string, row: Row): IssueNode | undefined {
  const node = format === forgeFormat ? context.project.imported(...numberSource(row.id)) : undefined;
  if (node?.issue.title !== row.title) return undefined;
  if (row.createdAt !== undefined && instantOf(row.createdAt) !== node.issue.createdAt) return undefined;
  emit(context, node, { type: 'IssueMirrored', data: { ...mirrorLinkOf(node.issue)!, sources: [[format, row.key]] } });
  return node;
}

function* create(
  context: DecisionContext,
  row: Row,
  format: string,
  importId: string,
  warnings: string[],
): Steps<void> {
  const { key, id, status, note, comments, touches, assignee, createdAt, dueAt, ...fields } = row;
  const orWarn = <Value>(read: () => Value): Value | undefined => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warnings.push(`${id}: left out, because ${error.message}`);
      return undefined;
    }
  };
  const paths = yield* mapInSteps(touches, (path) => orWarn(() => normalizePath(path, 'touches')) ?? []);
  const identifier = context.project.nextIdentifier;
  const data = {
    ...fields,
    ...placeOfNewIssue(context.caller, row.repository),
    status: 'todo' as const,
    touches: [...new Set(paths.flat())],
    labels: [...new Set(fields.labels)],
    assignee: assignee === undefined ? undefined : orWarn(() => requireWorker(context.roster, assignee)),
    createdAt: inUtc(createdAt),
    dueAt: inUtc(dueAt),
    source: { format, id, key },
    importId,
  };
  context.project.recordOn(identifier, { type: 'IssueCreated', data }, actorOf(context.caller));

  const node = context.project.node(identifier);
  for (const { body, author, at } of comments) {
    emit(context, node, { type: 'CommentAdded', data: { body, author, writtenAt: inUtc(at) } });
    yield;
  }
  if (status === 'blocked') park(context, node, note ?? `Parked in ${format}.`);
  else if (status !== 'todo') emit(context, node, { type: 'IssueClosed', data: { status, note } });
  else if (note !== undefined) emit(context, node, { type: 'CommentAdded', data: { body: note } });
}

/** Returns what stood in the way, if anything did. */
function link(context: DecisionContext, node: IssueNode, type: LinkType, target: IssueNode): string | undefined {
  if (node === target) return 'points to itself';
  if (type === 'parent' && node.parent && node.parent !== target) return 'would be a second parent';
  try {
    if (type === 'parent') setParent(context, node, target);
    else addLink(context, node, type, target);
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.code === 'CYCLE' ? 'would close a cycle' : 'would pass a limit';
  }
}
