import { z } from 'zod';
import { segment } from '../address.js';
import { unless } from '../http/api.js';
import type { Api } from '../http/api.js';
import type { Wire } from '../http/wire.js';
import type { ForgeCheck } from '../port.js';
import { logBytes, plainLog } from '../rest-forge.js';
import { text } from '../shapes.js';
import * as shapes from './shapes.js';

export async function readChecks(api: Api, path: string, commit: string): Promise<ForgeCheck[]> {
  const base = `${path}/commits/${segment(commit)}`;
  const runs = await api.list(`${base}/check-runs`, shapes.checkRuns, { filter: 'latest' });
  // The combined state is of no use: it says `pending` where nothing has reported.
  // The commit exists, as its runs were listed. So a 404 is from a server without statuses, such as `emulate`.
  const statuses = await api.list(`${base}/status`, shapes.statuses).catch(unless(['gone'], []));
  const current = runs.filter((run) => !runs.some((other) => replaces(other, run)));
  return [...current.map(({ check }) => check), ...statuses];
}

/** Two workflows may each have a job of one name, and both count. One that was canceled for a newer one does not. */
function replaces(newer: shapes.CheckRun, run: shapes.CheckRun): boolean {
  return newer.id > run.id && newer.check.name === run.check.name && (newer.suite === run.suite || run.canceled);
}

export async function readLogTail(
  api: Api,
  wire: Wire,
  path: string,
  check: ForgeCheck,
  maxCharacters: number,
): Promise<string | null> {
  const [, kind, id] = /^(job|run) (\d+)$/.exec(check.logId ?? '') ?? [];
  if (!kind) return null;
  const log =
    kind === 'job'
      ? download(api, wire, `${path}/actions/jobs/${id}/logs`, logBytes(maxCharacters))
      : api.get(`${path}/check-runs/${id}`, z.object({ output: z.object({ text }) })).then(({ output }) => output.text);
  // Logs expire, and reading them is a permission of its own.
  return plainLog(await log.catch(unless(['gone', 'forbidden'], '')), maxCharacters);
}

/** GitHub redirects to a signed address on another host, which must not get the token. */
async function download(api: Api, wire: Wire, path: string, maxBytes: number): Promise<string> {
  const { location = '' } = (await api.send({ method: 'GET', url: api.root + path, isRead: true }, 302)).headers;
  if (!URL.canParse(location) || !['https:', new URL(api.root).protocol].includes(new URL(location).protocol))
    return '';
  // A failed check is worth telling even if its log is too slow to come.
  const response = await wire.tail(location, {}, maxBytes).catch(unless(['outage'], null));
  return response?.ok ? response.text() : '';
}
