import { parkedOnImport } from '#contract/imports';
import { quoted } from '#contract/refusal';
import { priorities } from '#contract/vocabulary';
import { fieldsOf, isTrue, listOf, textOf, textsOf, type Fields } from '../input/loose-values.js';
import { jsonRecords } from '../input/json-records.js';
import type { TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import { bodyOf, type Row, type RowLink, type SkippedRow } from '../rows/row.js';

const machineryTypes = new Set(['agent', 'role', 'rig', 'event', 'message']);
/** `bd ready` never offers these. They stay, because they hold up other beads or group them. */
const typesNotWork = new Set(['epic', 'gate', 'molecule', 'merge-request']);

const fieldsRead = new Set([
  ...['id', '_type', 'title', 'description', 'design', 'acceptancecriteria', 'notes', 'status', 'priority'],
  ...['issuetype', 'pinned', 'labels', 'assignee', 'closereason', 'createdat', 'dueat', 'deferuntil', 'comments'],
  ...['dependencies', 'parent'],
]);

export function readBeads(file: TextFile, backlog: BacklogBuilder): void {
  const wisps = new Set<string>();
  const blockersOfStarted: RowLink[] = [];
  const waits: { id: string; target: string }[] = [];
  const closed = new Set<string>();
  const withOpenChildren = new Set<string>();
  for (const { value, where } of jsonRecords(file, backlog)) {
    const bead = fieldsOf(value);
    const id = textOf(bead.id);
    const cause = whyNotAnIssue(bead);
    const state = stateOf(bead);
    if (state === 'closed') closed.add(id);
    if (cause === 'ephemeral') wisps.add(id);
    if (cause !== undefined) {
      backlog.skip(where, `${quoted(id)} is ${cause}`, { name: id, state });
      continue;
    }
    const dependencies = dependenciesOf(bead);
    const links = dependencies.map((dependency) => linkOf(dependency, where, backlog));
    backlog.add({ ...rowOf(bead, where), links });
    backlog.leaveOutFields(value, fieldsRead);
    if (['hooked', 'in_progress'].includes(word(bead.status))) for (const link of links) blockersOfStarted.push(link);
    for (const { type, target } of dependencies) {
      if (type === 'waits-for') waits.push({ id, target });
      if (type === 'parent-child' && state !== 'closed') withOpenChildren.add(target);
    }
  }
  // The wisp that blocks a started bead is the checklist of the agent that works on it, and ends with that work.
  for (const link of blockersOfStarted) link.settled = wisps.has(link.target);
  for (const { id, target } of waits) {
    if (closed.has(target) && withOpenChildren.has(target)) {
      backlog.withhold(id, `it waits for the open children of ${quoted(target)}`);
    }
  }
}

function stateOf(bead: Fields): SkippedRow['state'] {
  if (['closed', 'tombstone'].includes(word(bead.status))) return 'closed';
  return isTrue(bead.istemplate) ? 'withheld' : 'open';
}

function word(value: unknown): string {
  return textOf(value).toLowerCase();
}

function whyNotAnIssue(bead: Fields): string | undefined {
  if (word(bead.status) === 'tombstone') return 'a tombstone';
  if (isTrue(bead.ephemeral) || isTrue(bead.wisp)) return 'ephemeral';
  if (isTrue(bead.istemplate)) return 'a template';
  if (!['', 'issue'].includes(word(bead._type))) return `a record of the type ${quoted(word(bead._type))}`;
  return machineryTypes.has(word(bead.issuetype)) ? `of the type ${word(bead.issuetype)}` : undefined;
}

function rowOf(bead: Fields, where: string): Row {
  const status = word(bead.status);
  const priority = textOf(bead.priority);
  const labels = textsOf(bead.labels);
  const deferredUntil = textOf(bead.deferuntil);
  // `bd defer --until` sets both, and the bead is open again in a later export.
  const wakes = status === 'deferred' && deferredUntil !== '';
  return {
    where,
    id: textOf(bead.id),
    identity: 'creation time',
    title: textOf(bead.title),
    body: bodyOf(textOf(bead.description), {
      Design: textOf(bead.design),
      'Acceptance criteria': textOf(bead.acceptancecriteria),
      Notes: textOf(bead.notes),
    }),
    status: { text: status, means: status === 'hooked' || status === 'pinned' ? 'todo' : undefined },
    priority: { text: priority, means: priorities[Number(priority || NaN)] },
    note: wakes ? `${parkedOnImport} it is deferred until ${quoted(deferredUntil)}.` : textOf(bead.closereason),
    work: !typesNotWork.has(word(bead.issuetype).replace(/[_ ]/, '-')) && status !== 'pinned' && !isTrue(bead.pinned),
    // Older versions mark a template by a label on its epic.
    withheld: word(bead.issuetype) === 'epic' && labels.includes('template') ? 'it is a template' : undefined,
    deferredUntil,
    labels,
    assignees: listOf(bead.assignee).map(textOf).filter(Boolean),
    created: textOf(bead.createdat),
    due: textOf(bead.dueat),
    comments: listOf(bead.comments).map((value) => {
      const { text, body, author, createdat } = fieldsOf(value);
      return { body: textOf(text ?? body ?? value), author: textOf(author), at: textOf(createdat) };
    }),
  };
}

interface Dependency {
  type: string;
  target: string;
}

function dependenciesOf(bead: Fields): Dependency[] {
  const dependencies = listOf(bead.dependencies).map((value) => {
    const { dependsonid, id, type, dependencytype } = fieldsOf(value);
    const target = textOf(dependsonid ?? id ?? value);
    return { type: word(type ?? dependencytype).replace(/[_ ]/g, '-') || 'blocks', target };
  });
  const parent = textOf(bead.parent);
  const repeats = parent === '' || dependencies.some(({ target }) => target === parent);
  return repeats ? dependencies : [...dependencies, { type: 'parent-child', target: parent }];
}

function linkOf({ type, target }: Dependency, where: string, backlog: BacklogBuilder): RowLink {
  if (type === 'parent-child') return { type: 'parent', target };
  if (type === 'conditional-blocks' || type === 'waits-for') {
    backlog.warn(where, `the ${type} link to ${quoted(target)} became a plain blocking link`);
    return { type: 'blocked_by', target };
  }
  return { type: type === 'blocks' ? 'blocked_by' : 'related', target };
}
