const maxQuoteCharacters = 120;

export function excerpt(text: string, characters: number): string {
  const start = [...text.slice(0, 2 * characters)].slice(0, characters).join('');
  return start.length < text.length ? `${start}…` : start;
}

/** Cuts the middle out, since a long account ends with its question, or with what failed. */
export function abridged(text: string, characters: number): string {
  if (excerpt(text, characters) === text) return text;
  const atStart = Math.floor(characters / 3);
  const end = [...text.slice(-2 * characters)].slice(atStart - characters).join('');
  return excerpt(text, atStart) + end;
}

export function quote(text: string): string {
  return JSON.stringify(excerpt(text, maxQuoteCharacters));
}

/** `: "text"`, or nothing. */
export function thenQuote(text: string | undefined): string {
  return text === undefined ? '' : `: ${quote(text)}`;
}

export function fieldsInWords(data: object): string {
  return Object.entries(data)
    .map(([name, value]) => `${name} ${excerpt(valueInWords(value), maxQuoteCharacters)}`)
    .join(', ');
}

function valueInWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(valueInWords).join(' and ') || 'none';
  if (typeof value !== 'object') return JSON.stringify(value);
  return value === null ? 'none' : `(${fieldsInWords(value)})`;
}

/** Names a few of many, so that a message stays short. */
export function someOf(names: string[], most = 5): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}
