import { hostname } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { orNothing } from '#agent/claims/worktree-reports';
import { bindingTo, personKey, urlOf } from '#agent/connection';
import { type PreviewOrder, PreviewRecord } from '#agent/previews/records';
import { DibsClient } from '#contract/client';
import { entryAt } from '#workspace/files';
import { hasKnownStart } from '#workspace/worktrees/processes';
import { type ScratchName, withScratchSlot } from '#workspace/worktrees/scratch';
import { dropAbandonedCopies } from '../databases/copies.js';

const stopPatienceMs = 60_000;
const failureKeptMs = 24 * 3600_000;
const callTimeoutMs = 5000;

export function worktreeNameOf({ identifier }: PreviewOrder): ScratchName {
  return `dibs-preview-${identifier.toLowerCase()}`;
}

/** It finds the server anew for each call, since a local one may come back on another port. */
export function clientOf({ server, source }: PreviewOrder, key: string): DibsClient {
  const agent = { machine: hostname() };
  return new DibsClient({ ...source, url: '', locate: async () => urlOf(server), key, agent });
}

/** If the server is away, the address goes with its lease. */
export async function withdrawAddress({ id, order }: PreviewRecord, key: string): Promise<void> {
  await clientOf(order, key)
    .call('end_preview', { identifier: order.identifier, id }, AbortSignal.timeout(callTimeoutMs))
    .catch(() => undefined);
}

/** Resolves once nothing is left of them. */
export async function stopPreviews(records: PreviewRecord[], signal?: AbortSignal): Promise<void> {
  for (const record of records) record.askToStop();
  const deadline = Date.now() + stopPatienceMs;
  for (const record of records) {
    while (record.isAlive) {
      const host = Date.now() > deadline ? record.host : undefined;
      // A host has heard the request by now, so the pid may be another program's.
      if (host && !hasKnownStart(host)) break;
      if (host) process.kill(host.pid, 'SIGKILL');
      await pause(50, undefined, { signal });
    }
  }
  await sweepPreviews();
}

/** Removes what dead hosts and runners have left. An app ends with its host, however that ends. */
export async function sweepPreviews(): Promise<void> {
  for (const record of PreviewRecord.all()) {
    if (record.isAlive || !record.exists) continue;
    const hasCrashed = record.status.state !== 'failed';
    if (hasCrashed) await clearAfterCrash(record);
    if (record.isAskedToStop || Date.now() - record.order.orderedAtMs > failureKeptMs) await record.erase();
    else if (hasCrashed)
      record.saveStatus({ state: 'failed', error: 'Its process was killed, or the machine restarted.' });
  }
  await dropAbandonedCopies();
}

async function clearAfterCrash(record: PreviewRecord): Promise<void> {
  const { order } = record;
  const { repository, server } = order;
  // A later preview of the issue that has the worktree by now has made it anew.
  const slot = { name: worktreeNameOf(order), maxWaitMs: 0 };
  if (entryAt(repository.commonDir)) await orNothing(withScratchSlot(repository, slot, (one) => one.discard()));
  const key = personKey(server) ?? bindingTo(server, repository.mainCheckout)?.key;
  if (key) await withdrawAddress(record, key);
}
