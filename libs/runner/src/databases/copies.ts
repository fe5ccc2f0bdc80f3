import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { homePath } from '#agent/home/home';
import { Refusal } from '#contract/refusal';
import { namesIn, readRecord, rethrowBugs, writeRecord } from '#workspace/files';
import { isRunning, type ProcessRef, processRef } from '#workspace/worktrees/processes';
import { PasswordMask } from './password-mask.js';
import { parseTemplate } from './template.js';

// Dibs drops a database only by a receipt. It writes that before it makes the copy, under a random name of its own.

interface Receipt {
  /** The setting as it was then, which says where the copy is. */
  template: string;
  /** Holds the copy's folder, if that is SQLite's. */
  scratch: string;
  /** Absent once that process is done with it. */
  owner?: ProcessRef;
}

export interface CopyRequest {
  template: string;
  /** Where a relative path starts. */
  checkout: string;
  identifier: string;
  /** A folder to which the commands may write. */
  scratch: string;
  signal: AbortSignal;
}

export interface Copy {
  /** For DATABASE_URL. */
  url: string;
  /** If the server is away, the copy is left to a later sweep. */
  drop: () => Promise<void>;
}

const receiptName = /^(dibs_[a-z0-9]+_\d+_[0-9a-f]{16})\.json$/;
const receiptOf = (name: string): string => homePath('databases', `${name}.json`);

/** Rejects with a Refusal that has no password in it. */
export async function makeCopy(request: CopyRequest): Promise<Copy> {
  const { identifier, scratch, signal } = request;
  const template = parseTemplate(request.template, request.checkout);
  await dropAbandonedCopies();
  const name = `dibs_${identifier.toLowerCase().replace('-', '_')}_${randomBytes(8).toString('hex')}`;
  const receipt = { template: request.template, scratch };
  const keepReceipt = (): void => {
    mkdirSync(homePath('databases'), { recursive: true, mode: 0o700 });
    writeRecord(receiptOf(name), { ...receipt, owner: processRef() } satisfies Receipt);
  };
  const drop = async (): Promise<void> => {
    if (existsSync(receiptOf(name)) && !(await dropCopy(name, receipt))) writeRecord(receiptOf(name), receipt);
  };
  try {
    if (template.kind === 'postgres') {
      await (await import('./postgres.js')).copyPostgres(template, name, signal, keepReceipt);
      return { url: template.urlOf(name), drop };
    }
    const file = join(scratch, name, basename(template.file));
    keepReceipt();
    await (await import('./sqlite.js')).copySqlite(template.file, file);
    return { url: template.urlOf(file), drop };
  } catch (error) {
    await drop();
    const message = new PasswordMask(request.template).hide((error as Error).message);
    throw new Refusal(error instanceof Refusal ? error.code : 'UNAVAILABLE', message);
  }
}

/** Drops the copies whose process has died, or could not drop them. */
export async function dropAbandonedCopies(): Promise<void> {
  const unreachable = new Set<string>();
  for (const name of namesIn(homePath('databases')).flatMap((file) => receiptName.exec(file)?.[1] ?? [])) {
    const receipt = readRecord<Receipt>(receiptOf(name));
    if (!receipt || isRunning(receipt.owner) || unreachable.has(receipt.template)) continue;
    if (!(await dropCopy(name, receipt))) unreachable.add(receipt.template);
  }
}

/** Resolves to whether it is gone. */
async function dropCopy(name: string, receipt: Receipt): Promise<boolean> {
  try {
    const template = parseTemplate(receipt.template, '/');
    if (template.kind === 'postgres') await (await import('./postgres.js')).dropPostgres(template, name);
    else rmSync(join(receipt.scratch, name), { recursive: true, force: true });
    rmSync(receiptOf(name), { force: true });
    return true;
  } catch (error) {
    rethrowBugs(error);
    return false;
  }
}
