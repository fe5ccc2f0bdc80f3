import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { z } from 'zod';
import { type LogHead, logName } from '#contract/operations/audit';
import { Refusal } from '#contract/refusal';
import type { Link } from '#domain/audit/chain';

const format = 'dibs-export';
const exportVersion = 1;
/** No store takes a larger append. */
const maxLineBytes = 33 * 1024 * 1024;

// An event stands in its line as it was hashed, so it is cut out rather than parsed and written again.
const eventStart = /^\{"log":"([\w-]+)","hash":"([0-9a-f]{64})","event":/;
const lastLine = (sha256: string): string => JSON.stringify({ end: true, sha256 });

const header = z.object({
  heads: z
    .array(z.object({ log: logName, position: z.int().min(0), hash: z.string() }))
    .refine((heads) => new Set(heads.map(({ log }) => log)).size === heads.length),
});

export type ExportPart = { heads: LogHead[] } | { start: LogHead } | { link: Link };

export class DamagedExport extends Refusal {
  constructor(path: string, cause: string) {
    super('INVALID', `${path} is damaged: ${cause}. Use another copy, or export again.`);
  }
}

/** The text of an export: a header that names each log's head, the logs in that order, and a checksum. */
export async function* exportText(
  heads: LogHead[],
  pagesOf: (head: LogHead) => AsyncIterable<Link[]>,
): AsyncGenerator<string> {
  const checksum = createHash('sha256');
  const summed = (text: string): string => (checksum.update(text), text);
  yield summed(`${JSON.stringify({ format, version: exportVersion, createdAt: new Date().toISOString(), heads })}\n`);
  for (const head of heads) {
    for await (const page of pagesOf(head))
      yield summed(page.map(({ hash, json }) => `{"log":"${head.log}","hash":"${hash}","event":${json}}\n`).join(''));
  }
  yield `${lastLine(checksum.digest('hex'))}\n`;
}

/** Reads an export as a stream. Only its end proves the file whole. Rejects with DamagedExport or another Refusal. */
export async function* readExport(path: string): AsyncGenerator<ExportPart> {
  const lines = linesOf(path);
  const checksum = createHash('sha256');
  let lineNumber = 0;
  const nextLine = async (): Promise<string | undefined> => {
    const { value: line } = await lines.next();
    lineNumber++;
    return line && (checksum.update(line), line.toString().replace(/\n$/, ''));
  };
  try {
    const heads = headsIn(path, (await nextLine()) ?? '');
    yield { heads };
    for (const head of heads) {
      yield { start: head };
      for (let position = 1; position <= head.position; position++) {
        const line = await nextLine();
        const [start = '', log, hash = ''] = eventStart.exec(line ?? '') ?? [];
        const wanted = `event ${position} of ${head.log}`;
        if (line === undefined) throw new DamagedExport(path, `it ends before ${wanted}`);
        if (log !== head.log || !line.endsWith('}'))
          throw new DamagedExport(path, `line ${lineNumber} is not ${wanted}`);
        if (position === head.position && hash !== head.hash)
          throw new DamagedExport(path, `${wanted} is not the head that the first line names`);
        yield { link: { hash, json: line.slice(start.length, -1) } };
      }
    }
    const wanted = lastLine(checksum.copy().digest('hex'));
    const found = await nextLine();
    if (found === undefined) throw new DamagedExport(path, 'its last line is missing');
    if (found !== wanted) throw new DamagedExport(path, 'its checksum does not match');
    if ((await nextLine()) !== undefined) throw new DamagedExport(path, 'something follows its last line');
  } finally {
    await lines.return(undefined);
  }
}

function headsIn(path: string, line: string): LogHead[] {
  let fields: { format?: unknown; version?: unknown } | null = null;
  try {
    fields = JSON.parse(line) as typeof fields;
  } catch {
    // It is refused below.
  }
  const { format: named, version } = fields ?? ({} as Record<string, unknown>);
  if (named !== format)
    throw new Refusal('INVALID', `${path} is not a Dibs export. Name a file that \`dibs export\` wrote, uncompressed.`);
  if (typeof version === 'number' && version > exportVersion)
    throw new Refusal(
      'INVALID',
      `${path} has format ${version}; this Dibs reads up to ${exportVersion}. Upgrade Dibs.`,
    );
  const { data } = header.safeParse(fields);
  if (data?.heads.at(-1)?.log !== 'directory') throw new DamagedExport(path, 'its first line does not list the logs');
  return data.heads;
}

/** Each line with its line feed. Node's own reader also splits at characters that JSON text may hold. */
async function* linesOf(path: string): AsyncGenerator<Buffer, undefined> {
  let pending: Buffer[] = [];
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end; (end = chunk.indexOf('\n', start) + 1) > 0; start = end, pending = [])
        yield Buffer.concat([...pending, chunk.subarray(start, end)]);
      if (start < chunk.length) pending.push(chunk.subarray(start));
      if (pending.reduce((bytes, { length }) => bytes + length, 0) > maxLineBytes)
        throw new DamagedExport(path, 'it has a line that is longer than any event');
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal('INVALID', `Cannot read ${path} (${(error as NodeJS.ErrnoException).code}). Check the path.`);
  }
  if (pending.length > 0) yield Buffer.concat(pending);
}
