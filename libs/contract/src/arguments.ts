import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { isCrowded } from './crowded-json.js';
import { type FlatSchema, wholeInputSchemaOf } from './input-schema.js';
import { type Arguments, type OperationName, operations } from './operations.js';
import { quoted, Refusal } from './refusal.js';

/**
 * Only the first fault is told, and one request can hold half a million. Zod has no type for this option. It would add
 * `async` to a copy, for which Node 20 makes a new hidden class at every call.
 */
const untilFirstFault = { abortEarly: true, async: false } as z.core.ParseContext<z.core.$ZodIssue>;

/** Checks a call's arguments, understanding the loose forms in which models and shells send them. */
export function parseArguments<Name extends OperationName>(name: Name, sent: unknown): Arguments<Name> {
  const understood = withoutEmptyLists(understand(sent ?? {}, wholeInputSchemaOf(name), name));
  const parsed = operations[name].input.safeParse(understood, untilFirstFault);
  if (parsed.success) return parsed.data as Arguments<Name>;
  throw refusalFor(name, parsed.error.issues[0]!, understood);
}

/** The list of objects that can fill a request, for the operations in which checking it takes long. */
const rowsArgument = { import_issues: 'issues', report_worktrees: 'worktrees' } as const;

export const hasRows = (name: OperationName): name is keyof typeof rowsArgument => name in rowsArgument;

/** As `parseArguments`, with a pause before each row. */
export function* parseRowByRow<Name extends keyof typeof rowsArgument>(
  name: Name,
  sent: unknown,
): Generator<undefined, Arguments<Name>, undefined> {
  const understood = withoutEmptyLists(understand(sent ?? {}, wholeInputSchemaOf(name), name));
  const argument = rowsArgument[name];
  const sentRows = valueAt(understood, [argument]);
  if (!Array.isArray(sentRows)) return parseArguments(name, sent);

  const input = operations[name].input as z.ZodObject;
  const field = input.shape[argument] as z.ZodType;
  const list = (field instanceof z.ZodDefault ? field.unwrap() : field) as z.ZodArray<z.ZodType>;
  const rows: unknown[] = [];
  for (const sentRow of sentRows) {
    yield;
    const row = list.element.safeParse(sentRow, untilFirstFault);
    if (row.success) rows.push(row.data);
    else {
      const problem = row.error.issues[0]!;
      throw refusalFor(name, { ...problem, path: [argument, rows.length, ...problem.path] }, understood);
    }
  }
  const rest = input.extend({ [argument]: list.clone({ ...list.def, element: z.any() }) });
  const parsed = rest.safeParse({ ...(understood as object), [argument]: rows }, { ...untilFirstFault, jitless: true });
  if (parsed.success) return parsed.data as Arguments<Name>;
  throw refusalFor(name, parsed.error.issues[0]!, understood);
}

export function nearest(word: string, candidates: readonly string[]): string {
  const plain = (text: string): string => text.slice(0, 100).toLowerCase().replace(/[-_]/g, '');
  const spellings = candidates.map(plain);
  const containing = spellings.find((spelling) => spelling.startsWith(plain(word)) || plain(word).endsWith(spelling));
  const exact = spellings.find((spelling) => spelling === plain(word));
  return candidates[spellings.indexOf(exact ?? containing ?? closest(plain(word), spellings))]!;
}

function understand(sent: unknown, schema: FlatSchema, owner: string): unknown {
  const value = typeof sent === 'string' ? fromText(sent, schema) : sent;
  if (schema.type === 'array' && Array.isArray(value)) return understandList(value, schema, owner);
  if (schema.type !== 'object' || typeof value !== 'object' || value === null || Array.isArray(value)) return value;

  const properties = schema.properties ?? {};
  const understood: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    if (!Object.hasOwn(properties, key)) throw unknownArgument(owner, key, Object.keys(properties));
    const item = (value as Record<string, unknown>)[key];
    const result = isEmpty(item) ? undefined : understand(item, properties[key]!, owner);
    if (result !== undefined) understood[key] = result;
  }
  return understood;
}

/** One item past the limit is enough to have a list refused, so the rest is not read. */
function understandList(sent: unknown[], { items, maxItems = Infinity }: FlatSchema, owner: string): unknown[] {
  const understood: unknown[] = [];
  for (const item of sent) if (!isEmpty(item) && understood.push(understand(item, items!, owner)) > maxItems) break;
  return understood;
}

/** Models fill in arguments that they do not mean, so an empty one changes nothing. */
function withoutEmptyLists(args: unknown): unknown {
  if (typeof args !== 'object' || args === null || Array.isArray(args)) return args;
  return Object.fromEntries(Object.entries(args).filter(([, value]) => !Array.isArray(value) || value.length > 0));
}

function isEmpty(value: unknown): boolean {
  return value === null || value === undefined || value === '';
}

function fromText(text: string, schema: FlatSchema): unknown {
  if (schema.type === 'string') return schema.enum ? choice(text, schema.enum) : text;
  if (schema.type === 'boolean') return /^\s*(true|false)\s*$/i.test(text) ? /true/i.test(text) : text;
  if (schema.type === 'number' || schema.type === 'integer')
    return /^\s*-?\d+(\.\d+)?\s*$/.test(text) ? Number(text) : text;
  if (isCrowded(text)) return text;
  try {
    const parsed: unknown = JSON.parse(text);
    if (typeof parsed === 'object') return parsed ?? undefined;
  } catch {
    // Not JSON: a list may also be written with commas.
  }
  const isPlainList = schema.type === 'array' && !/^\s*\[\s*["'{]/.test(text);
  if (!isPlainList) return text;
  return text.includes('{') ? [text] : text.split(',').map((item) => item.trim());
}

function choice(text: string, choices: string[]): string {
  return choices.find((option) => option.toLowerCase() === text.trim().toLowerCase()) ?? text;
}

/** What other trackers call our arguments. By spelling, "description" is nearest to "priority". */
const otherNames = new Map([
  ['description', ['body']],
  ['content', ['body', 'text']],
  ['dependson', ['blockedBy']],
  ['dependencies', ['blockedBy']],
  ['files', ['touches', 'paths']],
  ['tags', ['labels']],
  ['choices', ['options']],
]);

function unknownArgument(owner: string, key: string, valid: string[]): Refusal {
  const facts = { argument: key.slice(0, 100) };
  if (valid.length === 0)
    return new Refusal('INVALID', `${owner} takes no arguments. Leave out ${quoted(key)}.`, facts);
  const meant = otherNames.get(key.toLowerCase().replaceAll('_', ''))?.find((name) => valid.includes(name));
  const suggestion = meant ?? nearest(key, valid);
  const message = `${owner} has no argument ${quoted(key)}. Did you mean "${suggestion}"? It takes: ${valid.join(', ')}.`;
  return new Refusal('INVALID', message, { ...facts, nearest: suggestion });
}

function refusalFor(name: string, problem: z.core.$ZodIssue, sent: unknown): Refusal {
  if (problem.path.length === 0) return new Refusal('INVALID', `Send the arguments of ${name} as one JSON object.`);
  const argument = problem.path.join('.');
  const value = valueAt(sent, problem.path);
  const tooLarge = problem.code === 'custom' && problem.params?.tooLarge === true;
  const complaint = value === undefined ? 'is missing; send it' : complaintOf(problem);
  // Whoever wrote a plan knows its issues by their refs, not by their places in the list.
  const ref = valueAt(sent, [...problem.path.slice(0, 2), 'ref']);
  const hasRef = typeof ref === 'string';
  const message = `${name}: "${argument}"${hasRef ? ` (ref ${quoted(ref)})` : ''} ${complaint}.`;
  return new Refusal(tooLarge ? 'TOO_LARGE' : 'INVALID', message, {
    argument,
    complaint: value === undefined ? 'is missing; fill it in' : complaint,
    ...(hasRef && { ref: ref.slice(0, 100) }),
  });
}

function valueAt(sent: unknown, path: PropertyKey[]): unknown {
  return path.reduce((inner, key) => (inner as Record<PropertyKey, unknown> | undefined)?.[key], sent);
}

const typeNames: Record<string, string> = { int: 'a whole number', array: 'a list', object: 'an object' };

function complaintOf(problem: z.core.$ZodIssue): string {
  switch (problem.code) {
    case 'invalid_value':
      return `must be one of these names: ${problem.values.join(', ')}`;
    case 'invalid_type':
      return `must be ${typeNames[problem.expected] ?? `a ${problem.expected}`}`;
    case 'too_big':
      return `must be at most ${problem.maximum}${problem.origin === 'string' ? ' characters' : ''}`;
    case 'too_small':
      return `must be at least ${problem.minimum}${problem.origin === 'string' ? ' characters' : ''}`;
    default:
      return problem.message;
  }
}
