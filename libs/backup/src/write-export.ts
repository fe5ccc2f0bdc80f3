import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { LogHead } from '#contract/operations/audit';
import { Refusal } from '#contract/refusal';
import { Chain, type Link } from '#domain/audit/chain';
import { chainHash } from '#engine/hashing';
import { exportText } from './export-file.js';

export type ReadPage = (log: string, after: number) => Promise<Link[]>;

export async function writeExport(
  file: string,
  heads: LogHead[],
  read: ReadPage,
  onProgress: (done: number) => void,
): Promise<void> {
  let done = 0;
  let damage: string | undefined;

  async function* pagesOf({ log, position: head }: LogHead): AsyncGenerator<Link[]> {
    const chain = new Chain(log, chainHash);
    for (let position = 0; position < head;) {
      const page = (await read(log, position)).slice(0, head - position);
      if (page.length === 0)
        throw new Refusal('UNAVAILABLE', `${log} has lost events, so nothing was exported. Run \`dibs audit verify\`.`);
      for (const link of page) {
        position++;
        const event = damage === undefined && chain.add(link);
        if (typeof event === 'string') damage = `Event ${position} of ${log} ${event}`;
      }
      onProgress((done += page.length));
      yield page;
    }
  }
  // A damaged store is still worth a copy, but that must never take the place of a sound backup.
  const written = await writeWhole(file, exportText(heads, pagesOf), () => (damage ? `${file}.damaged` : file));
  if (damage) {
    throw new Refusal(
      'INVALID',
      `The store is damaged. ${damage}. Its copy is in ${written}, and cannot be restored. Run \`dibs audit verify\`.`,
    );
  }
}

/** The file appears under the name that is chosen at the end, whole and durable, or not at all. */
async function writeWhole(file: string, text: AsyncIterable<string>, finalName: () => string): Promise<string> {
  const draft = `${file}.${randomUUID().slice(0, 8)}.partial`;
  const discard = (): void => rmSync(draft, { force: true });
  const interrupt = (signal: NodeJS.Signals): void => (discard(), void process.kill(process.pid, signal));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    const handle = await open(draft, 'wx', 0o600);
    try {
      for await (const part of text) await handle.appendFile(part);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(draft, finalName());
    await syncFolder(dirname(file));
    return finalName();
  } catch (error) {
    if (existsSync(draft)) discard();
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    throw new Refusal('INVALID', `Cannot write ${file} (${code}). Check its folder, the rights and the free space.`);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

async function syncFolder(path: string): Promise<void> {
  // Windows, and some network file systems, cannot do this.
  const folder = await open(path).catch(() => undefined);
  await folder?.sync().catch(() => {});
  await folder?.close();
}
