import { proseTracker } from '../input/markdown-prose.js';
import { linesOf, type TextFile } from '../input/text-file.js';
import type { BacklogBuilder } from '../rows/backlog-builder.js';
import type { ImportedStatus } from '../rows/user-map.js';

interface Item {
  line: number;
  indent: number;
  mark: string;
  title: string;
  section: string;
  parent: Item | undefined;
  notes: string[];
}

const bullet = /^(?:[-*+•–]|\d{1,9}[.)])/;
/** A box, and not a link such as `[x](url)` or `[1]: url`. */
const box = /^(?:[-*+•–]|\d{1,9}[.)])?\s*\\?\[(\s*|\s*[^\s\]\\\d]\uFE0F?\s*)\\?\](?![:]|\([^\s)]*\))(.*)$/su;
const marks = new Map<string, ImportedStatus>([
  ['[ ]', 'todo'],
  ['[/]', 'todo'],
  ...['x', 'х', '✓', '✔', '✅'].map((tick): [string, ImportedStatus] => [`[${tick}]`, 'done']),
]);

export function isChecklistItem(line: string): boolean {
  return bullet.test(line.trim()) && box.test(line.trim());
}

export function readChecklist(file: TextFile, backlog: BacklogBuilder): void {
  for (const { line, mark, title, section, parent, notes } of itemsOf(file, backlog)) {
    backlog.add({
      where: `${file.name}:${line}`,
      id: '',
      // Not the line or the heading: items are sorted, and moved under "Done".
      name: parent ? `${parent.title.slice(0, 200)}\n${title}` : title,
      aliases: [`\0${line}`],
      identity: 'source',
      title,
      body: [notes.join('\n').trim(), section && `Listed under: ${section}`].filter(Boolean).join('\n\n'),
      status: { text: mark, means: marks.get(mark) },
      priority: { text: '' },
      links: parent && [{ type: 'parent', target: `\0${parent.line}`, written: parent.title }],
    });
  }
}

/**
 * Goes by lines and indentation, since people's checklists are not CommonMark. `mdast-util-from-markdown` finds no
 * list in `•` bullets or right under `<details>`, nests nothing two spaces under `1.`, and is slow on long lists.
 */
function itemsOf(file: TextFile, backlog: BacklogBuilder): Item[] {
  const items: Item[] = [];
  const isProse = proseTracker();
  let open: Item[] = [];
  let section = '';
  for (const { text, line } of linesOf(file)) {
    const prose = isProse(text);
    const content = text.trim();
    if (content === '') {
      open.at(-1)?.notes.push('');
      continue;
    }
    const indent = indentOf(text);
    const [, mark, title = ''] = (prose && box.exec(content)) || [];
    // One stray space does not nest an item.
    while (indent < (open.at(-1)?.indent ?? -2) + 2) open.pop();
    const parent = open.at(-1);
    if (mark !== undefined && (bullet.test(content) || /^[\sx]*$/i.test(mark))) {
      const written = `[${mark.replace('\uFE0F', '').trim().toLowerCase() || ' '}]`;
      const item = { line, indent, mark: written, title: title.trim(), section, parent, notes: [] };
      items.push(item);
      open.push(item);
    } else if (parent) parent.notes.push(' '.repeat(Math.min(indent - parent.indent - 2, 200)) + content);
    else if (prose && /^#{1,6}\s/.test(content)) [section, open] = [content.replace(/^#+\s+/, '').slice(0, 200), []];
    else if (prose && /^([-*+•]|\d+[.)])\s+[^\s*-]/.test(content))
      backlog.fail(`${file.name}:${line}`, 'this item has no checkbox');
    else if (isChecklistItem(content.replace(/^[>\s]+/, ''))) {
      backlog.fail(`${file.name}:${line}`, 'this item is inside a quotation, a comment or a code block');
    }
  }
  return items;
}

function indentOf(text: string): number {
  let columns = 0;
  for (const space of text.slice(0, text.search(/\S/))) columns += space === '\t' ? 4 - (columns % 4) : 1;
  return columns;
}
