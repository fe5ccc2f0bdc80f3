import { limits } from '#contract/limits';
import { excerpt } from '../model/words.js';

// A forge's texts as Dibs keeps them, and the markers by which Dibs knows what it wrote there.

const anyMarker = /<!-- dibs [\w #-]{1,100} -->/g;
const cutNotice = '\n\n[Cut to fit. The rest is on the forge.]';

/** A marker can be copied, so it counts only in what the credential's own user wrote. */
export const issueMarker = (identifier: string, nonce: string): string => `<!-- dibs issue ${identifier} ${nonce} -->`;
/** With the digest of the text below it, so that it does not fit a person's own words. */
export const statusMarker = (prefix: string, number: number, digest: string): string =>
  `<!-- dibs status ${prefix} #${number} ${digest} -->`;

export const identifierInMarker = (body: string): string | undefined =>
  /<!-- dibs issue (\S+) \w+ -->\s*$/.exec(body)?.[1];

/** Forges change line endings and trim, and neither is an edit. */
export function plain(text: string): string {
  return text.replace(/\r\n?/g, '\n').replaceAll('\0', '').replace(anyMarker, '').trim();
}

export function fittedTitle(title: string): string {
  return fittedName(plain(title).replace(/\s*\n\s*/g, ' '), limits.titleCharacters) || 'No title';
}

export function fittedLabels(labels: string[]): string[] {
  return [...new Set(labels.map((label) => fittedName(plain(label), limits.labelCharacters)))].filter(Boolean).sort();
}

export function fittedText(text: string, bytes: number): { text: string; isCut: boolean } {
  const whole = plain(text);
  const encoder = new TextEncoder();
  if (whole.length * 3 <= bytes || encoder.encode(whole).length <= bytes) return { text: whole, isCut: false };
  const { read } = encoder.encodeInto(whole, new Uint8Array(bytes - cutNotice.length));
  return { text: whole.slice(0, read) + cutNotice, isCut: true };
}

/** Limits count UTF-16 units, of which a character may have two. */
export function fittedName(name: string, units: number): string {
  if (name.length <= units) return name;
  return excerpt(name, [...name.slice(0, units - 2)].length).replace(/\p{Cs}…$/u, '…');
}
