import { proseTracker } from '../input/markdown-prose.js';
import { linesOf, type TextFile } from '../input/text-file.js';
import { commonStatus } from '../rows/common-words.js';
import { meansSetAside, setAsideRemark } from '../rows/set-aside.js';
import type { UserMap } from '../rows/user-map.js';
import type { NumberedItem } from './checklist-links.js';
import { idOf } from './checklist-order.js';

export interface Item extends NumberedItem {
  indent: number;
  mark: string;
  /** All that follows the box. */
  text: string;
  isOptional: boolean;
  /** The headings above it, the nearest last. */
  headings: Heading[];
  parent: Item | undefined;
}

interface Heading {
  level: number;
  text: string;
  setsAside: boolean;
}

interface Checklist {
  items: Item[];
  /** The lines outside every item, with the cause if one looks like an item itself. */
  others: { text: string; line: number; notAnItem?: string }[];
  codeBlocks: { line: number; lines: string[] }[];
}

const bullet = /^(?:[-*+•–]|\d{1,9}[.)])/;
/** A box, and not a link such as `[x](url)` or `[1]: url`. */
const box = /^(?:[-*+•–]|\d{1,9}[.)])?\s*\\?\[(\s*|\s*[^\s\]\\\d]\uFE0F?\s*)\\?\](?![:]|\([^\s)]*\))(.*)$/su;
/** spec-kit's notes explain its mark for parallel work in a line that looks like an item. */
const parallelLegend = /^- \[P\](:| tasks\b|.{0,10} = )/;

export function isChecklistItem(line: string): boolean {
  return bullet.test(line.trim()) && box.test(line.trim());
}

function headingOf(line: string, map: UserMap): Heading {
  const text = line.replace(/^#+\s+/, '').slice(0, 200);
  const mapped = map.statuses.get(text);
  const parts = text.replace(/\b(tasks|items|work)\b/gi, '').split(/[:/]/);
  const setsAside = mapped
    ? mapped !== 'todo'
    : commonStatus(text) === 'done' || parts.some(meansSetAside) || setAsideRemark(text, map) !== undefined;
  return { level: line.search(/[^#]/), text, setsAside };
}

/**
 * Goes by lines and indentation, since people's checklists are not CommonMark. `mdast-util-from-markdown` finds no
 * list in `•` bullets or right under `<details>`, nests nothing two spaces under `1.`, and is slow on long lists.
 */
export function checklistOf(file: TextFile, map: UserMap): Checklist {
  const items: Item[] = [];
  const others: Checklist['others'] = [];
  const codeBlocks: Checklist['codeBlocks'] = [];
  const isProse = proseTracker();
  const open: Item[] = [];
  let headings: Heading[] = [];
  for (const { text, line } of linesOf(file)) {
    const prose = isProse(text);
    const content = text.trim();
    if (!prose && /^(```|~~~)/.test(content)) codeBlocks.push({ line, lines: [] });
    else if (!prose) codeBlocks.at(-1)?.lines.push(content);
    if (content === '') {
      open.at(-1)?.notes.push('');
      continue;
    }
    const indent = indentOf(text);
    const [, mark, rest = ''] = (prose && !parallelLegend.test(content) && box.exec(content)) || [];
    // One stray space does not nest an item.
    while (indent < (open.at(-1)?.indent ?? -2) + 2) open.pop();
    const parent = open.at(-1);
    if (mark !== undefined && (bullet.test(content) || /^[\sx]*$/i.test(mark))) {
      const written = `[${mark.replace('\uFE0F', '').trim().toLowerCase() || ' '}]`;
      // Kiro puts a star right after the box of an optional task.
      const title = rest.replace(/^\\?\*(?=\s|\d+[. ])/, '').trim();
      const isOptional = title !== rest.trim();
      const texts = { text: rest.trim(), title, id: idOf(title), isOptional };
      const item = { line, indent, mark: written, ...texts, headings, parent, notes: [] };
      items.push(item);
      open.push(item);
    } else if (parent) parent.notes.push(' '.repeat(Math.min(indent - parent.indent - 2, 200)) + content);
    else if (prose && /^#{1,6}\s/.test(content)) {
      const heading = headingOf(content, map);
      headings = [...headings.filter(({ level }) => level < heading.level), heading];
    } else if (prose && /^([-*+•]|\d+[.)])\s+[^\s*-]/.test(content)) {
      others.push({ text: content, line, notAnItem: 'this item has no checkbox' });
    } else if (isChecklistItem(content.replace(/^[>\s]+/, ''))) {
      others.push({ text: '', line, notAnItem: 'this item is inside a quotation, a comment or a code block' });
    } else if (prose && /T\d{3}/.test(content)) others.push({ text: content, line });
  }
  return { items, others, codeBlocks };
}

function indentOf(text: string): number {
  let columns = 0;
  for (const space of text.slice(0, text.search(/\S/))) columns += space === '\t' ? 4 - (columns % 4) : 1;
  return columns;
}
