import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect } from '@jest/globals';
import type { Backlog } from '../backlog.js';
import { readBacklog, type ReadOptions } from '../read-backlog.js';

const root = mkdtempSync(join(tmpdir(), 'dibs-import-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export function folderWith(files: Record<string, string | Buffer>, folder = mkdtempSync(join(root, 'case-'))): string {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function read(name: string, content: string | Buffer, options?: ReadOptions): Promise<Backlog> {
  return readBacklog(join(folderWith({ [name]: content }), name), options);
}

export function jsonLines(...rows: object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

/** Links as `2 blocked_by 1`, by the old ids. */
export function linksOf({ issues, links }: Backlog): string[] {
  const ids = new Map(issues.map(({ key, id }) => [key, id]));
  return links.map(({ from, type, to }) => `${ids.get(from)} ${type} ${ids.get(to)}`);
}

export function each<K extends keyof Backlog['issues'][number]>({ issues }: Backlog, field: K) {
  return issues.map((issue) => issue[field]);
}

export function refusal(code: string, message: RegExp) {
  return { code, message: expect.stringMatching(message) };
}

/** The old ids of the issues that only a link could still keep from an agent. */
export function offeredOf({ issues }: Backlog): string[] {
  return issues.filter(({ status, work }) => status === 'todo' && work).map(({ id }) => id);
}
