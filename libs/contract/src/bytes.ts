const encoder = new TextEncoder();

export function utf8Bytes(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : encoder.encode(text).length;
}

/** The room that a value takes in a result. */
export function jsonBytes(value: unknown): number {
  return utf8Bytes(JSON.stringify(value));
}

/** Most results are so small that they fit however they are escaped, which is quicker to find out. */
export function fitsIn(bytes: number, value: unknown): boolean {
  return mostJsonBytes(value) <= bytes || jsonBytes(value) <= bytes;
}

function mostJsonBytes(value: unknown): number {
  const longestEscape = 6;
  const longestNumber = 25;
  if (typeof value === 'string') return longestEscape * value.length + 2;
  if (typeof value !== 'object' || value === null) return longestNumber;
  let bytes = 2;
  if (Array.isArray(value)) for (const item of value) bytes += mostJsonBytes(item) + 1;
  else
    for (const key in value) bytes += mostJsonBytes(key) + 2 + mostJsonBytes((value as Record<string, unknown>)[key]);
  return bytes;
}
