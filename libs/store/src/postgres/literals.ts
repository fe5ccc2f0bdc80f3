// A transaction is sent as one message, which cannot take parameters. These write its values instead.

/** SQL text can hold neither NUL nor half a surrogate pair. */
export function storable(text: string): string {
  return text.isWellFormed() && !text.includes('\0') ? text : text.toWellFormed().replaceAll('\0', '\uFFFD');
}

export function literal(value: unknown): string {
  // pg's escapeLiteral adds one character at a time, and would stall the gateway for a second on a page of 8 MB.
  if (typeof value === 'string') return `E'${storable(value).replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;
  if (value instanceof Uint8Array) return `decode('${Buffer.from(value).toString('base64')}', 'base64')`;
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return `(${JSON.stringify(value)})`;
  throw new TypeError(`A value of type ${typeof value} has no SQL literal`);
}

/** Rows of that table, as a source for FROM. One JSON text saves writing, and parsing, a literal for each value. */
export function rowsLiteral(table: string, rows: readonly object[]): string {
  let json = JSON.stringify(rows);
  if (/\\u(0000|d[89a-f])/.test(json))
    json = JSON.stringify(rows, (_, value: unknown) => (typeof value === 'string' ? storable(value) : value));
  return `json_populate_recordset(NULL::${table}, ${literal(json)})`;
}
