/** Values from JSON and YAML that people also edit by hand, where a number may be a string and a list one item. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function textOf(value: unknown): string {
  if (typeof value === 'string') return value.trim();
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'object' || value === null) return '';
  const isFlatList = Array.isArray(value) && value.every((item) => typeof item !== 'object');
  return isFlatList ? value.map(textOf).join('\n') : asJson(value);
}

/** Keeps a structure that stands where text was expected, rather than lose it. */
function asJson(value: object): string {
  try {
    return JSON.stringify(value);
  } catch {
    return '(nested too deeply to import)';
  }
}

export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null || value === '' ? [] : [value];
}

/** A list, or one text with commas. */
export function textsOf(value: unknown): string[] {
  return (typeof value === 'string' ? value.split(',') : listOf(value)).map(textOf).filter(Boolean);
}

export function isTrue(value: unknown): boolean {
  return /^(true|yes|y|x|1)$/i.test(textOf(value));
}

/** Drops letter case, accents, spaces and punctuation, so that `Won't Do` is `wontdo`. */
export function folded(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** The same fields under names such as `createdat`, whether they were `created_at`, `createdAt` or `Created At`. */
export function fieldsOf(value: unknown): Fields {
  const fields = Object.create(null) as Fields;
  if (!isFields(value)) return fields;
  for (const name of Object.keys(value)) fields[plainName(name)] ??= value[name];
  return fields;
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/(?<=[a-z])[_ -]|\s/g, '');
}

/** The names as they are written. `except` has them as `fieldsOf` gives them. */
export function fieldsWithData(record: unknown, except: ReadonlySet<string>): string[] {
  if (!isFields(record)) return [];
  const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);
  const hasData = (value: unknown): boolean =>
    !isEmpty(value) && !(isFields(value) && Object.values(value).every(isEmpty));
  return Object.keys(record).filter((name) => !except.has(plainName(name)) && hasData(record[name]));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
