// `string-width` takes several times as long to load, and `dibs status` runs in prompts.
import stringWidth from 'fast-string-width';
import { safeText } from './output.js';

export function table(headings: string[], rows: (string | number | null)[][]): string {
  const lines = [headings, ...rows.map((row) => row.map((cell) => safeText(String(cell ?? '-')).replace(/\s+/g, ' ')))];
  const widths = headings.map((_, column) =>
    lines.reduce((width, line) => Math.max(width, stringWidth(line[column]!)), 0),
  );
  const padded = (cell: string, column: number): string => cell + ' '.repeat(widths[column]! - stringWidth(cell));
  return lines.map((line) => line.map(padded).join('  ').trimEnd()).join('\n');
}
