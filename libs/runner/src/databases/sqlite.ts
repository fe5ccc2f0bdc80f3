import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { backup, DatabaseSync } from '@photostructure/sqlite';
import { Refusal } from '#contract/refusal';

const busyTimeoutMs = 5000;
const allPages = 2 ** 31 - 1;

/** Copies all that is committed, at one moment. Copying the file itself would miss what its write-ahead log holds. */
export async function copySqlite(template: string, copy: string): Promise<void> {
  if (!statSync(template, { throwIfNoEntry: false })?.isFile())
    throw new Refusal('NOT_FOUND', `There is no SQLite file ${template}. Make it, or see \`dibs preview config\`.`);
  mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
  // Reading makes a write-ahead log if there is none, and only a connection that may write removes that again.
  const source = new DatabaseSync(template, { readOnly: existsSync(`${template}-wal`), timeout: busyTimeoutMs });
  try {
    source.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
    await backup(source, copy, { rate: allPages });
  } catch (error) {
    const next = 'Name a SQLite file that no program keeps locked, with `dibs preview config --database`';
    throw new Refusal('UNAVAILABLE', `Cannot copy ${template}: ${(error as Error).message}. ${next}.`);
  } finally {
    source.close();
  }
}
