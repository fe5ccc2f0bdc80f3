import { limits } from '#contract/limits';
import type { IssueNode } from '../indexes/issue-node.js';
import { watchForEdit } from '../issues/edit-notice.js';
import type { IssueFields } from '../issues/events.js';
import { actorOf } from '../model/caller.js';
import { outsiderText } from '../outsiders/events.js';
import { fileOutsidersIssue, proposeText } from '../outsiders/outsiders.js';
import { emit } from '../project/context.js';
import { followClosing, pause, resume } from './closing.js';
import { keepOurs } from './comments.js';
import { changesTo, isMirroredBy, type MirrorContext, updateMirror } from './context.js';
import { type Agreed, type Mirror, mirrorLinkOf, mirrorOf } from './events.js';
import { holdFor, noteLinks } from './links.js';
import { link, matcher } from './matching.js';
import { afterSending, mergeLabels, mergeValue } from './merge.js';
import { type Fitted, fitted, hasLabel, type Imported, type Sighting } from './sighting.js';
import { fittedLabels, fittedText, fittedTitle, plain } from './texts.js';

/** `again` means that the Dibs issue's body has changed since it was read, and nothing was done. */
export type Outcome = { result: 'filed' | 'adopted' | 'updated' | 'same' | 'again'; identifier: string };

const alike = <Value>(value: Value): Agreed<Value> => ({ ours: value, theirs: value });

/** Merges forge issues into the project, each together with its new agreed state. Doing it twice changes nothing. */
export function takeIn(context: MirrorContext, sightings: Sighting[]): Outcome[] {
  const match = matcher(context);
  return sightings.map((sighting): Outcome => {
    const { imported } = sighting;
    const known = match(sighting.issue) ?? (imported && context.project.node(imported.identifier));
    if (!known) return { result: 'filed', identifier: file(context, sighting).issue.identifier };

    const { identifier, body, editedRevision } = known.issue;
    if ((body?.position ?? null) !== sighting.ours.bodyIn) return { result: 'again', identifier };
    const wasLinked = isMirroredBy(context.mirroring, known.issue);
    const wasFollowed = wasLinked && mirrorOf(known.issue).pause === null;
    if (!wasLinked || mirrorLinkOf(known.issue)?.url !== sighting.issue.url) adopt(context, known, sighting);
    if (!wasFollowed && sighting.hasEarlierComments) updateMirror(context, known, { lacksComments: true });
    merge(context, known, sighting);
    const result = imported ? 'adopted' : known.issue.editedRevision === editedRevision ? 'same' : 'updated';
    return { result, identifier };
  });
}

function file(context: MirrorContext, sighting: Sighting): IssueNode {
  const { project, caller, mirroring } = context;
  const { issue: seen, links } = sighting;
  const { title, body, isBodyCut, theirs } = fitted(mirroring, seen);
  const labels = theirs.labels.slice(0, limits.labels);
  const { createdAt, author } = seen;
  const fields = { labels, priority: mirroring.priorityOf(labels), repository: caller.repository, createdAt };

  const identifier = project.nextIdentifier;
  if (sighting.byOutsider) fileOutsidersIssue(context, { title, body, author }, fields);
  else {
    const data = { title, body, status: 'todo' as const, ...fields, importId: holdFor(context, links) };
    project.recordOn(identifier, { type: 'IssueCreated', data }, actorOf(caller));
  }
  const node = project.node(identifier);
  link(context, node, seen, sighting.importKeys);
  updateMirror(context, node, {
    title: { ours: mirroring.digest(node.issue.title), theirs: theirs.title },
    body: { ours: sighting.byOutsider ? mirroring.digest('') : theirs.body, theirs: theirs.body },
    labels: { ours: labels, theirs: theirs.labels },
    byOutsider: sighting.byOutsider,
    isBodyCut,
    lacksComments: sighting.hasEarlierComments,
  });
  if (links) noteLinks(context, node, seen.number, links);
  return node;
}

/** Links an import, a publication, or an issue whose repository has a new address. */
function adopt(context: MirrorContext, node: IssueNode, { issue: seen, importKeys, imported }: Sighting): void {
  link(context, node, seen, importKeys);
  const { publishing, sending } = mirrorOf(node.issue);
  if (imported) updateMirror(context, node, agreedAtImport(context, imported));
  else if (publishing) {
    // An issue is made in one request, so all of it has arrived.
    const { title, body, addLabels = [] } = sending!;
    updateMirror(context, node, { title, body, labels: alike(addLabels), publishing: null, sending: null });
  }
}

function agreedAtImport({ mirroring }: MirrorContext, imported: Imported): Partial<Mirror> {
  const digest = (text: string): string => mirroring.digest(plain(text));
  // An import adds this line, which the forge never had.
  const theirBody = imported.body.replace(/(^|\n\n)Formerly assigned to [^\n]*\.$/, '');
  return {
    title: { ours: digest(imported.title), theirs: digest(fittedTitle(imported.title)) },
    body: { ours: digest(imported.body), theirs: digest(theirBody) },
    labels: { ours: imported.labels, theirs: fittedLabels(imported.labels) },
    closed: alike(imported.closed),
    importedComments: imported.comments.map((text) => digest(fittedText(text, limits.noteBytes).text)),
  };
}

function merge(context: MirrorContext, node: IssueNode, sighting: Sighting): void {
  const { issue: seen, links } = sighting;
  if (seen.updatedAt < (mirrorOf(node.issue).sentAt ?? '')) return;
  if (!hasLabel(context.mirroring, seen)) return pause(context, node, 'unlabeled');
  resume(context, node);

  const tellOfEdit = watchForEdit(context, node);
  const fit = fitted(context.mirroring, seen);
  const before = afterSending(mirrorOf(node.issue), fit.theirs);
  // Its author may have gained write access, but what waits can only be replaced or approved.
  const byOutsider = sighting.byOutsider || outsiderText.of(node.issue).waiting !== null;
  const texts = mergeTexts(context, node, { ...sighting, byOutsider }, fit, before);
  const labels = takeLabels(context, node, before.labels, fit.theirs.labels);
  tellOfEdit();
  const closed = followClosing(context, node, sighting, before.closed);
  const agreed = { ...texts, labels, closed, byOutsider, isBodyCut: fit.isBodyCut };
  // A write of which nothing shows stays noted, so that trying it again adds nothing to the log.
  if (changesTo(node.issue, agreed).length > 0) updateMirror(context, node, { ...agreed, sending: null });
  if (links) noteLinks(context, node, seen.number, links);
}

function mergeTexts(
  context: MirrorContext,
  node: IssueNode,
  sighting: Sighting,
  fit: Fitted,
  before: Mirror,
): Pick<Mirror, 'title' | 'body'> {
  const ourTexts = { title: node.issue.title, body: sighting.ours.body };
  const agreed = { title: before.title, body: before.body };
  const edit: Partial<IssueFields> = {};
  for (const field of ['title', 'body'] as const) {
    const ours = context.mirroring.digest(plain(ourTexts[field]));
    const theirs = fit.theirs[field];
    // An outsider's text changes here by approval, which is no edit to send back.
    if (sighting.byOutsider) agreed[field] = { ...agreed[field], theirs };
    else if (before.byOutsider) agreed[field] = { ...agreed[field], ours };
    const verdict = sighting.byOutsider ? 'keep' : mergeValue(agreed[field], ours, theirs);
    if (verdict === 'keep') continue;
    agreed[field] = alike(theirs);
    if (verdict !== 'agree') edit[field] = fit[field];
    if (verdict === 'conflict') keepOurs(context, node, field, ourTexts[field]);
  }
  if (Object.keys(edit).length > 0) emit(context, node, { type: 'IssueEdited', data: edit });
  if (sighting.byOutsider && (fit.theirs.title !== before.title.theirs || fit.theirs.body !== before.body.theirs))
    proposeText(context, node, { title: fit.title, body: fit.body, author: sighting.issue.author });
  return agreed;
}

function takeLabels(
  context: MirrorContext,
  node: IssueNode,
  before: Agreed<string[]>,
  theirs: string[],
): Agreed<string[]> {
  const { mirroring } = context;
  const { labels, agreed } = mergeLabels(before, node.issue.labels, theirs);
  const edit: Partial<IssueFields> = {};
  if (JSON.stringify(labels) !== JSON.stringify(node.issue.labels)) edit.labels = labels;
  const priority = mirroring.priorityOf(theirs) ?? 'medium';
  const hasNewPriority = priority !== (mirroring.priorityOf(before.theirs) ?? 'medium');
  if (hasNewPriority && priority !== node.issue.priority) edit.priority = priority;
  if (Object.keys(edit).length > 0) emit(context, node, { type: 'IssueEdited', data: edit });
  return agreed;
}
