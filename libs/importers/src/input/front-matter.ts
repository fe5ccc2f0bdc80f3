import { parseDocument } from 'yaml';
import type { Fields } from './loose-values.js';

const maxYamlCharacters = 50_000;
const maxNestingMarks = 100;

export function splitFrontMatter(lines: string[]): { yaml: string[]; body: string } | undefined {
  const start = lines.findIndex((line) => line.trim() !== '');
  if (lines[start]?.trim() !== '---') return undefined;
  const end = lines.findIndex((line, index) => index > start && /^(---|\.\.\.)\s*$/.test(line));
  return end < 0 ? undefined : { yaml: lines.slice(start + 1, end), body: lines.slice(end + 1).join('\n') };
}

/**
 * Reads each top-level field by itself, because `yaml` rejects a whole document for one unquoted `@name` or one title
 * with a colon. Such a field is taken as plain text and spoils no other. Every value is text: the id 4.10 is not 4.1.
 */
export function yamlFields(lines: string[]): Fields {
  const blocks = new Map<string, string[]>();
  const margin = lines.find((line) => /^\s*[^\s#]/.test(line))?.search(/\S/) ?? 0;
  let block: string[] = [];
  for (const line of lines) {
    const [, name, value = ''] = /^["']?(\w[\w -]{0,80})["']?\s*:(.*)$/s.exec(line.slice(margin)) ?? [];
    if (name === undefined) block.push(line);
    else blocks.set(name, (block = [value.trim()]));
  }
  return Object.fromEntries([...blocks].map(([name, [first = '', ...rest]]) => [name, valueOf(first, rest)]));
}

function valueOf(first: string, rest: string[]): unknown {
  if (rest.length === 0 && /^(null|~)$/i.test(first)) return '';
  const more = rest.map((line) => line.trim()).filter(Boolean);
  // This keeps the `#12` of an unquoted title, which YAML takes for a comment.
  if (more.length === 0 && /^[\p{L}\p{N}]/u.test(first) && !/\s#\s/.test(first)) return first;
  // The parser would take most of an import's time, and it joins the items of a list that is indented unevenly.
  const isSimple =
    first === ''
      ? more.every((line) => /^- [\w./-]+$/.test(line))
      : more.length === 0 && /^(\[\]|'[^']*')$/.test(first);
  if (isSimple) return plainValue(first, more);
  const text = [`value: ${first}`, ...rest].join('\n');
  return (isShallow(text) ? strictValue(text) : undefined) ?? plainValue(first, rest);
}

/** The parser recurses, and at the end of the stack it can abort the process instead of throwing. */
function isShallow(text: string): boolean {
  if (text.length > maxYamlCharacters) return false;
  return (text.match(/[[{]|[:?]\s|-\s+(?=-)/g)?.length ?? 0) <= maxNestingMarks;
}

function strictValue(text: string): unknown {
  try {
    const document = parseDocument(text, {
      schema: 'failsafe',
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'error',
    });
    return document.errors.length === 0 ? (document.toJS() as Fields).value : undefined;
  } catch {
    // An alias without its anchor.
    return undefined;
  }
}

function plainValue(first: string, rest: string[]): unknown {
  const unquoted = (text: string): string => text.trim().replace(/^(["'])(.*)\1$/s, '$2');
  const more = rest.map((line) => line.trim()).filter((line) => line !== '' && !line.startsWith('#'));
  if (first === '' && more[0]?.startsWith('-')) return more.map((line) => unquoted(line.replace(/^-/, '')));
  const text = [first, ...more].join(' ').trim();
  return /^\[[^\]]*\]$/.test(text) ? text.slice(1, -1).split(',').map(unquoted) : unquoted(text);
}
