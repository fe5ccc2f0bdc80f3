import type { Background } from '#contract/results';
import { oneLine, quote } from '../terminal/quote.js';

/** A paragraph for each ancestor with a body, each child with a note, and each memory. Release 0.1.0 sends none. */
export function backgroundInWords({ ancestors = [], children = [], memories = [] }: Partial<Background>): string[] {
  return [
    ...ancestors.flatMap(({ identifier, title, body, by }) =>
      body ? `Part of ${identifier}, ${oneLine(title)}, by ${by}:\n${quote(body, '')}` : [],
    ),
    ...children.flatMap(({ identifier, status, note, by }) =>
      note ? `From its child ${identifier} (${status}), by ${by}:\n${quote(note, '')}` : [],
    ),
    ...memories.map(
      ({ id, text, by, byPerson }) => `Memory ${id}, by ${by}${byPerson ? '' : "'s agent"}:\n${quote(text, '')}`,
    ),
  ];
}
