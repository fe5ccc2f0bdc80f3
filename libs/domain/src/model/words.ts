const maxQuoteCharacters = 120;

export function excerpt(text: string, characters: number): string {
  const start = [...text.slice(0, 2 * characters)].slice(0, characters).join('');
  return start.length < text.length ? `${start}…` : start;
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
    .map(([name, value]) => `${name} ${excerpt(JSON.stringify(value), maxQuoteCharacters)}`)
    .join(', ');
}

/** Names a few of many, so that a message stays short. */
export function someOf(names: string[], most = 5): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}
