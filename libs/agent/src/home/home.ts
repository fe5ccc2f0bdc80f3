import { mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { Refusal } from '#contract/refusal';
import { decodeText, replaceFile } from '#workspace/files';

/** A path in DIBS_HOME, which holds the embedded data, the keystore and the local server's address. */
export function homePath(...names: string[]): string {
  return join(resolve(process.env.DIBS_HOME || envPaths('dibs', { suffix: '' }).data), ...names);
}

export function ensureHome(): void {
  try {
    mkdirSync(homePath(), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Refusal(
      'INVALID',
      `Cannot make the data folder (${(error as Error).message}). Set DIBS_HOME to one that you can write to.`,
    );
  }
}

const lastRead = new Map<string, { bytes: Buffer; content: unknown }>();

/** The proxy reads these several times for each call, and they seldom change. */
function readJson(path: string): unknown {
  const bytes = readFileSync(path);
  if (!lastRead.get(path)?.bytes.equals(bytes)) lastRead.set(path, { bytes, content: parseJson(decodeText(bytes)) });
  return lastRead.get(path)!.content;
}

/** The parser's own message would quote the file, and so perhaps a key. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = / JSON at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position && text.slice(0, Number(position)).split('\n').length;
    throw new SyntaxError(line ? `Line ${line} is no JSON` : 'It is no JSON');
  }
}

function damaged(path: string, cause: string): Refusal {
  return new Refusal('INVALID', `${path} is damaged. ${cause}. Mend it, or move it away.`);
}

/** Undefined if there is no such file. The result is shared, and must not be changed. */
export function readHomeFile<Content extends { version: number }>(
  name: string,
  knownVersion: number,
): Content | undefined {
  const path = homePath(name);
  let content: Content | null;
  try {
    content = readJson(path) as Content | null;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    if (code !== undefined) throw new Refusal('INVALID', `Cannot read ${path} (${code}). Check its rights.`);
    throw damaged(path, `${(error as Error).message}. JSON has no comments, and no comma after a last entry`);
  }
  if (typeof content?.version !== 'number') throw damaged(path, `It lacks "version": ${knownVersion}`);
  if (content.version > knownVersion) {
    throw new Refusal(
      'INVALID',
      `${path} has format ${content.version}; this Dibs reads up to ${knownVersion}. Upgrade Dibs.`,
    );
  }
  return content;
}

/** Replaces the file whole or not at all, readable by its owner alone. */
export function writeHomeFile(name: string, content: { version: number }): void {
  ensureHome();
  replaceFile(homePath(name), `${JSON.stringify(content, null, 2)}\n`, 0o600);
}
