import { limits } from '#contract/limits';
import { isOpen, type Issue } from '../model/issue.js';
import { iso } from '../model/time.js';
import { type MirrorContext, type Mirroring, updateMirror } from './context.js';
import { type Agreed, forgeFormat, type Mirror, mirrorLinkOf, mirrorOf, type Sending } from './events.js';
import { afterAnswer, hasChanged, without } from './merge.js';
import { fitted, type SeenIssue } from './sighting.js';
import { fittedName, fittedText, fittedTitle, plain } from './texts.js';

// What of an issue goes to the forge. A write is recorded before it is made, and again once it is answered.

/** What may be written on a forge. */
export interface Outlet {
  bodyCharacters: number;
  labelCharacters: number;
  /** The text with its secrets masked, or undefined if it has one that cannot be masked. */
  screen(text: string): string | undefined;
}

export interface Edit {
  title?: string;
  body?: string;
  addLabels?: string[];
  removeLabels?: string[];
  state?: 'open' | 'closed';
  closeReason?: 'completed' | 'not_planned';
}

export interface Outgoing {
  edit: Edit;
  sending: Sending;
  /** The fields that stay here, because they seem to hold a secret. */
  heldBack: string[];
}

const titleCharacters = 255;

/** An import from a forge is there already, if in another repository or without the label. */
export function isPublishable(issue: Issue): boolean {
  return isOpen(issue) && !mirrorLinkOf(issue) && issue.source?.format !== forgeFormat;
}

/** What has changed here since the last agreed state. Before an issue is published, that is all of it. */
export function outgoing(mirroring: Mirroring, outlet: Outlet, issue: Issue, body: string): Outgoing {
  const mirror = mirrorOf(issue);
  const result: Outgoing = { edit: {}, sending: {}, heldBack: [] };
  if (mirror.pause !== null) return result;

  const offer = (field: 'title' | 'body', text: string, characters: number): void => {
    const ours = mirroring.digest(plain(text));
    if (!hasChanged(mirror[field], ours)) return;
    const screened = outlet.screen(plain(text));
    if (screened === undefined) return void result.heldBack.push(field);
    const sent = fittedName(screened, characters);
    const echo = field === 'title' ? fittedTitle(sent) : fittedText(sent, limits.bodyBytes).text;
    result.edit[field] = sent;
    result.sending[field] = { ours, theirs: mirroring.digest(echo) };
  };
  if (!mirror.byOutsider) offer('title', issue.title, titleCharacters);
  if (!mirror.byOutsider && !mirror.isBodyCut) offer('body', body, outlet.bodyCharacters);

  const labels = labelChanges(mirroring, outlet, mirror.labels, issue.labels);
  Object.assign(result.edit, labels);
  Object.assign(result.sending, labels);

  const closed = !isOpen(issue);
  if (hasChanged(mirror.closed, closed)) {
    result.sending.closed = closed;
    result.edit.state = closed ? 'closed' : 'open';
    if (closed) result.edit.closeReason = issue.status === 'done' ? 'completed' : 'not_planned';
  }
  return result;
}

function labelChanges({ label }: Mirroring, outlet: Outlet, agreed: Agreed<string[]>, ours: string[]): Edit {
  const fits = (each: string): boolean => each.length <= outlet.labelCharacters && outlet.screen(each) === each;
  const addLabels = without(ours, agreed.ours).filter(fits);
  // Setting an issue's labels here must not end its mirroring.
  const removeLabels = without(agreed.ours, ours).filter((each) => each.toLowerCase() !== label?.toLowerCase());
  return { ...(addLabels.length > 0 && { addLabels }), ...(removeLabels.length > 0 && { removeLabels }) };
}

/** Forgets a write that never arrived and is no longer wanted, and agrees on a state that Dibs has come to by itself. */
export function withNothingToSend(issue: Issue): Partial<Mirror> {
  const { closed, pause } = mirrorOf(issue);
  if (pause !== null) return {};
  return { sending: null, closed: closed.theirs === isOpen(issue) ? closed : { ...closed, ours: closed.theirs } };
}

/** Returns the nonce for the marker. A second try keeps that of the first, which may yet arrive. */
export function beginPublishing(context: MirrorContext, identifier: string, sending: Sending, nonce: string): string {
  const { project, mirroring } = context;
  const node = project.node(identifier);
  const earlier = mirrorOf(node.issue).publishing;
  const publishing =
    earlier?.remote === mirroring.remote ? earlier : { remote: mirroring.remote, nonce, at: iso(project.now) };
  updateMirror(context, node, { publishing, sending });
  return publishing.nonce;
}

export function recordSent(context: MirrorContext, identifier: string, sending: Sending, answer: SeenIssue): void {
  const node = context.project.node(identifier);
  const { theirs } = fitted(context.mirroring, answer);
  const { title, body, labels, closed } = afterAnswer(mirrorOf(node.issue), sending, theirs);
  updateMirror(context, node, { title, body, labels, closed, sending: null, sentAt: answer.updatedAt });
}
