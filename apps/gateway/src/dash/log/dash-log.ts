import type { Result } from '#contract/operations';
import type { AuditEvent } from '#contract/operations/audit';
import type { LogEntry } from '#contract/operations/dash-log';
import type { Directory } from '#domain/directory/directory';
import { iso } from '#domain/model/time';
import { eventInWords, moveOf, type ProjectEvent } from '#domain/project/catalogue';
import { Pace } from '#engine/pauses';
import { entriesInLog, type LogRow } from '#views/log-index';
import { readEvents, type SelectedLog, selectLog } from '../../audit/audit-log.js';
import type { Call } from '../../calls/call.js';
import type { Decisions } from '../../calls/decisions.js';
import { readCursor } from '../../results/cursor.js';
import { doersOf } from './doers.js';
import { changesIn } from './edits.js';

const heartbeatTypes: string[] = ['LeaseRenewed', 'LanderRenewed', 'PreviewRenewed'] satisfies ProjectEvent['type'][];
const rowsPerRead = 250;
/** A longer run of heartbeats goes on in the next page. */
const maxRowsPerPage = 10_000;

/** One event, or a run of heartbeats. */
interface Run {
  newest: LogRow;
  oldest: LogRow;
  count: number;
}

export async function dashLog(decisions: Decisions, call: Call<'dash_log'>): Promise<Result<'dash_log'>> {
  const selected = await selectLog(decisions, call);
  const { runs, hasMore } = await runsIn(selected, call.args);
  const events = await readEvents(
    decisions,
    selected.log,
    runs.map(({ newest }) => newest.position),
  );
  const doers = await doersOf(decisions, selected, events);
  const changes = await changesIn(decisions, call, selected, events);

  const entries = events.map((event, index): LogEntry => {
    const { position, revision, at, type, identifier } = event;
    const { count, oldest } = runs[index]!;
    return {
      ...{ position, revision, at, type, identifier },
      by: doers[index]!,
      sentence: sentenceOf(event, decisions.engine.directory.state),
      status: moveOf(event).status ?? null,
      changes: changes.get(position) ?? [],
      heartbeats: count > 1 ? { count, since: iso(oldest.at) } : null,
    };
  });
  const goesOn = hasMore || events.length < runs.length;
  return { entries, nextCursor: goesOn ? String(runs[events.length - 1]!.oldest.position) : null };
}

/** Whoever asks for one type of event gets each of them. */
async function runsIn(
  { db, subject, head, filter }: SelectedLog,
  args: Call<'dash_log'>['args'],
): Promise<{ runs: Run[]; hasMore: boolean }> {
  const folds = ({ type }: LogRow): boolean => filter.type === undefined && heartbeatTypes.includes(type);
  const runs: Run[] = [];
  let [cursor] = readCursor(args.cursor, 1) ?? [];
  const pace = new Pace();
  for (let read = 0; read < maxRowsPerPage; read += rowsPerRead) {
    await pace.rest();
    const rows = await entriesInLog(db, subject, head, filter, { order: 'newest', cursor, limit: rowsPerRead });
    for (const row of rows) {
      const last = runs.at(-1);
      if (last && folds(last.oldest) && folds(row)) Object.assign(last, { oldest: row, count: last.count + 1 });
      else if (runs.length === args.limit) return { runs, hasMore: true };
      else runs.push({ newest: row, oldest: row, count: 1 });
    }
    if (rows.length < rowsPerRead) return { runs, hasMore: false };
    cursor = rows.at(-1)!.position;
  }
  return { runs, hasMore: true };
}

function sentenceOf(event: AuditEvent, directory: Directory): string {
  // The event holds only the key's id.
  const key = event.type === 'KeyRevoked' && directory.keys.get(event.data.id as string);
  return eventInWords(event) + (key ? `, ${key.member}'s ${key.kind} key` : '');
}
