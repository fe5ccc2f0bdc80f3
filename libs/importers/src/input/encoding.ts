import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { Refusal } from '#contract/refusal';

const sampleBytes = 4096;

export interface Decoded {
  utf8: Buffer;
  /** Set when the encoding had to be guessed. */
  warning?: string;
}

/**
 * Turns a file as an editor or a spreadsheet saved it into UTF-8 without a byte-order mark.
 *
 * `iconv-lite` decodes. No library detects, because none reads every file as release 0.1.0 did, and a title that reads
 * differently can become a second issue on the next import. `jschardet` misreads either Windows-1252 or UTF-8 with a
 * stray byte, whichever encodings it may choose from. `chardet`, `encoding-sniffer` and
 * `detect-file-encoding-and-language` misread such UTF-8, and UTF-16 without a mark as well.
 */
export function decode(bytes: Buffer, name: string, encoding?: string): Decoded {
  const named = encoding ?? wideEncoding(bytes);
  const utf8 = withoutMarks(named === undefined ? bytes : Buffer.from(iconv.decode(bytes, named)));
  refuseBinary(utf8, name);
  if (isUtf8(utf8)) return { utf8 };
  const { sequences, strays } = countHighBytes(utf8);
  if (sequences >= strays) {
    return { utf8, warning: `${name}: ${strays} bytes are not valid UTF-8, and were read as \uFFFD.` };
  }
  return {
    utf8: Buffer.from(iconv.decode(utf8, 'windows-1252')),
    warning: `${name} is not UTF-8, and was read as Windows-1252. If letters look wrong, name its encoding, as in --map encoding=windows-1251.`,
  };
}

function wideEncoding(bytes: Buffer): string | undefined {
  const mark = bytes.toString('hex', 0, 4);
  if (/^(fffe0000|0000feff)/.test(mark)) return 'utf-32';
  if (/^(fffe|feff)/.test(mark)) return 'utf-16';
  const sample = bytes.subarray(0, sampleBytes);
  const zeros = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (even + odd < Math.max(3, sample.length / 20)) return undefined;
  if (odd > even * 4) return 'utf-16le';
  return even > odd * 4 ? 'utf-16be' : undefined;
}

function withoutMarks(bytes: Buffer): Buffer {
  let start = 0;
  while (bytes[start] === 0xef && bytes[start + 1] === 0xbb && bytes[start + 2] === 0xbf) start += 3;
  // DOS tools end a file with Ctrl-Z.
  return bytes.subarray(start, bytes.at(-1) === 0x1a ? -1 : bytes.length);
}

function refuseBinary(bytes: Buffer, name: string): void {
  if (/^(504b0304|d0cf11e0)/.test(bytes.toString('hex', 0, 4))) {
    throw new Refusal('INVALID', `${name} is a workbook or an archive. Save the sheet as CSV, or unpack it, first.`);
  }
  const sample = bytes.subarray(0, sampleBytes);
  const controls = sample.filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length;
  if (controls > Math.max(16, sample.length / 20)) {
    throw new Refusal('INVALID', `${name} is not a text file. Export the backlog as JSON, CSV or Markdown.`);
  }
}

/** Tells damaged UTF-8, which is mostly whole sequences, from a one-byte encoding, which has hardly any. */
function countHighBytes(bytes: Buffer): { sequences: number; strays: number } {
  const counts = { sequences: 0, strays: 0 };
  for (let at = 0; at < bytes.length; at++) {
    const lead = bytes[at] ?? 0;
    if (lead < 0x80) continue;
    const length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    let whole = lead >= 0xc2 && lead <= 0xf4;
    for (let next = 1; whole && next < length; next++) whole = ((bytes[at + next] ?? 0) & 0xc0) === 0x80;
    if (whole) at += length - 1;
    counts[whole ? 'sequences' : 'strays']++;
  }
  return counts;
}
