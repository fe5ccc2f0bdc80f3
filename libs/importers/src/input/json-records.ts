import { parse, type ParseError } from 'jsonc-parser';
import { Refusal } from '#contract/refusal';
import { isFields, parseJson, type Fields } from './loose-values.js';
import { headOf, lineCounter, linesOf, requireRowSize, type TextFile } from './text-file.js';

export interface JsonRecord {
  value: Fields;
  where: string;
}

interface Failures {
  fail(where: string, cause: string): void;
}

const [quote, backslash, slash, star, openBrace, closeBrace, openBracket, closeBracket, comma] =
  Buffer.from('"\\/*{}[],');

/** The objects of a file, one at a time: one a line, in an array, or in several arrays, as pages of an API. */
export function jsonRecords(file: TextFile, failures: Failures): Iterable<JsonRecord> {
  const head = withoutLeadingComments(headOf(file));
  // Going by lines keeps one broken row from taking the following ones with it.
  const byLines = !/^(\[|\{[ \t]*[\r\n])/.test(head);
  return byLines ? recordsByLine(file, failures) : recordsByBraces(file, failures);
}

export function withoutLeadingComments(text: string): string {
  let rest = text.trimStart();
  for (let comment; (comment = /^(\/\/.*|\/\*.*?\*\/)/.exec(rest) ?? /^\/\*.*?\*\//s.exec(rest));) {
    rest = rest.slice(comment[0].length).trimStart();
  }
  return rest;
}

function* recordsByLine(file: TextFile, failures: Failures): Generator<JsonRecord> {
  for (const { text, line } of linesOf(file)) {
    if (text.trim() === '') continue;
    const where = `${file.name}:${line}`;
    const value = parseObject(text.trim().replace(/,$/, ''));
    if (value) yield { value, where };
    else failures.fail(where, /^([<=>])\1{6}/.test(text) ? 'it is a merge conflict marker' : 'it is not a JSON object');
  }
}

/**
 * Only finds where each object starts and ends, and leaves the rest to a parser. `stream-json` cannot do this: it stops
 * at a missing or spare comma between objects, which pages that were joined by hand often have.
 */
function* recordsByBraces({ utf8, name }: TextFile, failures: Failures): Generator<JsonRecord> {
  const lineAt = lineCounter(utf8);
  const broken = (at: number, cause: string): Refusal =>
    new Refusal('INVALID', `${name}:${lineAt(at)}: ${cause}. Mend the JSON there, or export the backlog again.`);
  let openArrays = 0;
  for (let at = 0; at < utf8.length; at++) {
    const byte = utf8[at] ?? 0;
    if (byte === openBrace) {
      const end = endOfObject(utf8, at);
      if (end === undefined) throw broken(at, 'this object never ends');
      const where = `${name}:${lineAt(at)}`;
      requireRowSize(end - at, where);
      const value = parseObject(utf8.toString('utf8', at, end + 1));
      // A lost quote or brace can make one broken object of many good ones, so skipping it could hide them.
      if (!value) throw broken(at, 'this object is not valid JSON');
      yield { value, where };
      at = end;
    } else if (byte === openBracket) openArrays++;
    else if (byte === closeBracket && openArrays > 0) openArrays--;
    else if (startsComment(utf8, at)) at = endOfComment(utf8, at);
    else if (byte === 0x6e && utf8.toString('latin1', at, at + 4) === 'null') {
      failures.fail(`${name}:${lineAt(at)}`, 'it is not a JSON object');
      at += 3;
    } else if (byte > 0x20 && byte !== comma) throw broken(at, 'an object was expected');
  }
  if (openArrays > 0) throw broken(utf8.length, 'the file ends before its list does');
}

function endOfObject(utf8: Buffer, start: number): number | undefined {
  for (let at = start, depth = 0; at < utf8.length; at++) {
    const byte = utf8[at];
    if (byte === quote) {
      for (at++; at < utf8.length && utf8[at] !== quote; at++) if (utf8[at] === backslash) at++;
    } else if (byte === openBrace) depth++;
    else if (byte === closeBrace && --depth === 0) return at;
    else if (startsComment(utf8, at)) at = endOfComment(utf8, at);
  }
  return undefined;
}

function startsComment(utf8: Buffer, at: number): boolean {
  return utf8[at] === slash && (utf8[at + 1] === slash || utf8[at + 1] === star);
}

function endOfComment(utf8: Buffer, start: number): number {
  const ending = utf8[start + 1] === star ? '*/' : '\n';
  const found = utf8.indexOf(ending, start + 2);
  return found < 0 ? utf8.length : found + ending.length - 1;
}

/** Takes the comments and trailing commas of a file edited by hand. */
function parseObject(text: string): Fields | undefined {
  if (!text.startsWith('{')) return undefined;
  const value = parseJson(text) ?? parseLeniently(text);
  return isFields(value) ? value : undefined;
}

function parseLeniently(text: string): unknown {
  const errors: ParseError[] = [];
  try {
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    return errors.length === 0 ? value : undefined;
  } catch {
    // Nested deeper than the stack.
    return undefined;
  }
}

/** GitHub's search API and `dibs list --json` wrap each page of rows in an object. */
export function rowsIn(record: Fields): unknown[] {
  const page = record.items ?? record.issues;
  return Array.isArray(page) && record.title === undefined ? page : [record];
}
