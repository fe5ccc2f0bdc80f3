import { isUtf8 } from 'node:buffer';
import type { TextEncoding } from '#contract/operations/review';

export interface Text {
  text: string;
  encoding: TextEncoding;
}

/** As far as git looks for a NUL. */
const sniffedBytes = 8000;

/** Undefined for a binary file. A UTF-8 file keeps its byte order mark, since adding one is a change. */
export function textOf(bytes: Buffer): Text | undefined {
  const label = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  if (label) {
    const text = new TextDecoder(label).decode(bytes);
    return /[\0\ufffd]/.test(text) ? undefined : { text, encoding: 'UTF-16' };
  }
  if (bytes.subarray(0, sniffedBytes).includes(0)) return undefined;
  // Latin-1 has a character for each byte, so no change in another encoding goes unseen.
  return isUtf8(bytes)
    ? { text: bytes.toString(), encoding: 'UTF-8' }
    : { text: bytes.toString('latin1'), encoding: 'Latin-1' };
}

/** A file's name, from its bytes as Latin-1. One that is not UTF-8 has those bytes spelled out. */
export function nameOf(raw: string): string {
  const bytes = Buffer.from(raw, 'latin1');
  return isUtf8(bytes)
    ? bytes.toString()
    : raw.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}
