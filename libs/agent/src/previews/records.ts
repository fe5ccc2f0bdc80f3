import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ClientOptions } from '#contract/client';
import { entryAt, namesIn, readRecord, writeRecord } from '#workspace/files';
import type { Repository } from '#workspace/repository/repository';
import { deleteFolder } from '#workspace/worktrees/discard';
import { isRunning, type ProcessRef } from '#workspace/worktrees/processes';
import { homePath } from '../home/home.js';
import type { ServerName } from '../home/keystore.js';

// Each preview has a host, which is the process that runs it, and a folder in DIBS_HOME. Each file there has one writer.

/** What a host is to run. */
export interface PreviewOrder {
  identifier: string;
  branch: string;
  commit: string;
  start: string;
  setup?: string;
  /** Its commands do not get the variables with the user's forge credentials, as its job's did not. */
  isRolesWork?: boolean;
  /** Nobody waits for it, so the issue is told if it does not start. */
  isOfHandover?: boolean;
  repository: Repository;
  server: ServerName;
  source: Pick<ClientOptions, 'project' | 'repository' | 'rootCommit'>;
  /** A digest of all that shapes the preview, so that one that is as wanted is not started again. */
  recipe: string;
  orderedAtMs: number;
}

/** What its host says. A preview that has failed stays on the list for a while, with its log. */
export type PreviewStatus =
  | { state: 'starting' }
  | { state: 'running'; url: string; usedAtMs: number; warnings: string[] }
  | { state: 'failed'; error: string };

/** The time in which an order must get its host. */
const spawningMs = 10_000;

export class PreviewRecord {
  readonly folder: string;
  readonly log: string;

  constructor(
    readonly id: string,
    readonly order: PreviewOrder,
  ) {
    this.folder = folderOf(id);
    this.log = join(this.folder, 'preview.log');
  }

  static find(id: string): PreviewRecord | undefined {
    const order = readRecord<PreviewOrder>(join(folderOf(id), 'order.json'));
    return order && new PreviewRecord(id, order);
  }

  /** Those of this machine, oldest first. */
  static all(): PreviewRecord[] {
    const found = namesIn(homePath('previews')).flatMap((id) => PreviewRecord.find(id) ?? []);
    return found.sort((a, b) => a.order.orderedAtMs - b.order.orderedAtMs || a.id.localeCompare(b.id));
  }

  static of({ commonDir }: Repository, identifier?: string): PreviewRecord[] {
    return PreviewRecord.all().filter(
      ({ order }) => order.repository.commonDir === commonDir && order.identifier === (identifier ?? order.identifier),
    );
  }

  get status(): PreviewStatus {
    return readRecord<PreviewStatus>(join(this.folder, 'status.json')) ?? { state: 'starting' };
  }

  get host(): ProcessRef | undefined {
    return readRecord<ProcessRef>(join(this.folder, 'host.json'));
  }

  get isAlive(): boolean {
    const { host } = this;
    return host ? isRunning(host) : this.exists && Math.abs(Date.now() - this.order.orderedAtMs) < spawningMs;
  }

  get exists(): boolean {
    return entryAt(join(this.folder, 'order.json')) !== undefined;
  }

  /** Whether it runs or starts, and is meant to go on. */
  get isWanted(): boolean {
    return this.isAlive && !this.isAskedToStop && this.status.state !== 'failed';
  }

  get isAskedToStop(): boolean {
    return !this.exists || entryAt(stopFileOf(this.id)) !== undefined;
  }

  saveOrder(): void {
    writeRecord(join(this.folder, 'order.json'), this.order);
  }

  saveHost(host: ProcessRef): void {
    writeRecord(join(this.folder, 'host.json'), host);
  }

  saveStatus(status: PreviewStatus): void {
    writeRecord(join(this.folder, 'status.json'), status);
  }

  /** By a file, since a host that is still loading would die of a signal. */
  askToStop(): void {
    try {
      writeFileSync(stopFileOf(this.id), '');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    }
  }

  erase(): Promise<void> {
    return deleteFolder(this.folder);
  }
}

const folderOf = (id: string): string => homePath('previews', id);
const stopFileOf = (id: string): string => join(folderOf(id), 'stop');
