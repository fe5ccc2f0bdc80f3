import { quoted } from '#contract/refusal';
import type { TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import type { RowLink } from '../rows/row.js';
import { setAsideRemark } from '../rows/set-aside.js';
import type { ImportedStatus, UserMap } from '../rows/user-map.js';
import { checklistOf, type Item } from './checklist-items.js';
import { ChecklistLinks, handleOf } from './checklist-links.js';

const marks = new Map<string, ImportedStatus>([
  ['[ ]', 'todo'],
  ['[/]', 'todo'],
  ...['x', 'х', '✓', '✔', '✅'].map((tick): [string, ImportedStatus] => [`[${tick}]`, 'done']),
]);

export function readChecklist(file: TextFile, backlog: BacklogBuilder): void {
  const { items, others, codeBlocks } = checklistOf(file, backlog.map);
  const order = new ChecklistLinks(items, file.name);
  for (const { lines, line } of codeBlocks) order.readWaves(lines.join('\n'), line);
  const notItems = others.filter(({ text, line }) => !order.readNote(text, line));
  for (const item of items) {
    const { line, id, mark, text, title, headings, parent, notes } = item;
    const section = headings.at(-1)?.text;
    const blockers = order.of(item);
    const above = parent ?? order.parentByNumber(item);
    const parents: RowLink[] = above ? [{ type: 'parent', target: handleOf(above), written: above.title }] : [];
    backlog.add({
      where: `${file.name}:${line}`,
      id: '',
      // Not the line or the heading: items are sorted, and moved under "Done".
      name: parent ? `${parent.text.slice(0, 200)}\n${text}` : text,
      aliases: id === undefined ? [handleOf(item)] : [handleOf(item), id],
      identity: 'source',
      title,
      body: [notes.join('\n').trim(), section && `Listed under: ${section}`].filter(Boolean).join('\n\n'),
      status: { text: mark, means: marks.get(mark) },
      withheld: whyWithheld(item, blockers, backlog.map),
      priority: { text: '' },
      labels: item.isOptional ? ['optional'] : [],
      links: [...parents, ...blockers],
    });
  }
  for (const { line, notAnItem } of notItems) if (notAnItem) backlog.fail(`${file.name}:${line}`, notAnItem);
  const open = items.filter(({ mark }) => marks.get(mark) !== 'done');
  const phases = new Set(open.map(({ headings }) => headings.find(({ text }) => /^\W*phase \d/i.test(text))));
  phases.delete(undefined);
  if (phases.size > 1) {
    backlog.warnOfFile(
      `${file.name}: its phases do not wait for each other. Only an order stated by task numbers became links.`,
    );
  }
}

function whyWithheld({ title, headings }: Item, links: RowLink[], map: UserMap): string | undefined {
  const heading = headings.find(({ setsAside }) => setsAside);
  if (heading) return `it is listed under ${quoted(heading.text)}`;
  if (/^(\S{1,12} )?(\[\w{1,6}\] ){0,3}~~.+~~/.test(title)) return 'it is struck out';
  const remark = setAsideRemark(title, map);
  const isLinked = links.some(({ reversed }) => !reversed) && /^(blocked by|waiting (for|on))/i.test(remark ?? '');
  return remark === undefined || isLinked ? undefined : `it says ${quoted(remark)}`;
}
