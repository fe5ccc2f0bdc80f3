import type { Kysely } from 'kysely';
import type { Status } from '#contract/vocabulary';
import { type Correction, correctionOf, movedStart, sizeOf } from '#domain/model/clock';
import { moveOf } from '#domain/project/catalogue';
import { insert, type Measure, type Tables, type Write } from '../database.js';
import { byNumber, compareInRanges, firstUnlike, isLike, rowsInRange } from './comparing.js';
import { earlierIssues, numberOf } from './projection.js';
import type { CheckedViews, Difference, LoggedEvent, Projection, ProjectionCheck } from './projection.js';

export const slotMs = 15 * 60_000;
const timedStatuses: Status[] = ['todo', 'doing', 'review'];

const replaceStay = `(project, number) DO UPDATE
  SET status = excluded.status, since = excluded.since, imported = excluded.imported`;
const addToSum = `(project, start, measure) DO UPDATE
  SET count = activity.count + excluded.count, ms = activity.ms + excluded.ms`;

/** What was filed, completed and lapsed, and how long issues stayed in each status. */
export const activity: Projection = {
  tables: ['issue_stays', 'activity'],
  writesFor: async ({ db, project, events, earlierRows }) => {
    const moves = events.filter(counts);
    const tally = new Tally(project, await earlierRows('issue_stays', earlierIssues(moves)));
    tally.add(moves);
    const corrections = moves.filter((event) => event.type === 'ClockCorrected').map(correctionOf);
    return [
      ...corrections.map((correction) => moveStays(db, project, correction)),
      insert('issue_stays', [...tally.stays.values()], replaceStay),
      insert('activity', [...tally.sums.values()], addToSum),
    ];
  },
  newCheck: (views) => new ActivityCheck(views),
};

function counts(event: LoggedEvent): boolean {
  return event.type === 'LeaseExpired' || event.type === 'ClockCorrected' || moveOf(event).status !== undefined;
}

/** As `movedStart` does, so that a jump of the clock is no time in a status. */
function moveStays(db: Kysely<Tables>, project: string, correction: Correction): Write {
  return db
    .updateTable('issue_stays')
    .set((row) => ({ since: row('since', '+', sizeOf(correction)) }))
    .where('project', '=', project)
    .where('status', 'in', timedStatuses)
    .$if(sizeOf(correction) < 0 && !correction.undoes, (stays) => stays.where('since', '>', correction.to));
}

class Tally {
  /** What to add to the sums, by start and measure. */
  readonly sums = new Map<string, Tables['activity']>();

  constructor(
    private readonly project: string,
    readonly stays = new Map<number, Tables['issue_stays']>(),
  ) {}

  add(moves: LoggedEvent[]): void {
    for (const event of moves) {
      if (event.type === 'ClockCorrected') this.correct(correctionOf(event));
      else this.addMove(numberOf(event)!, event);
    }
  }

  private correct(correction: Correction): void {
    for (const [number, stay] of this.stays)
      if (timedStatuses.includes(stay.status))
        this.stays.set(number, { ...stay, since: movedStart(stay.since, correction) });
  }

  private addMove(number: number, event: LoggedEvent): void {
    const { project } = this;
    const { at } = event;
    if (event.type === 'IssueCreated') {
      const imported = event.data.source ? 1 : 0;
      this.stays.set(number, { project, number, status: 'todo', since: at, imported });
      this.count(imported ? 'imported' : 'created', at);
    }
    if (event.type === 'LeaseExpired') this.count('lapses', at);
    const stay = this.stays.get(number)!;
    const { status = stay.status } = moveOf(event);
    if (status === stay.status) return;

    const arrivedClosed = stay.imported === 1 && stay.status === 'todo' && stay.since === at;
    if (status === 'done' && !arrivedClosed) this.count('completed', at);
    if (stay.status === 'todo' && status === 'doing') this.count('queue', at, at - stay.since);
    if (stay.status === 'doing') this.count('work', at, at - stay.since);
    if (stay.status === 'review') this.count('review', at, at - stay.since);
    this.stays.set(number, { project, number, status, since: at, imported: 0 });
  }

  private count(measure: Measure, at: number, ms = 0): void {
    const start = at - (at % slotMs);
    const key = `${start} ${measure}`;
    const sum = this.sums.get(key) ?? { project: this.project, start, measure, count: 0, ms: 0 };
    sum.count++;
    sum.ms += ms;
    this.sums.set(key, sum);
  }
}

class ActivityCheck implements ProjectionCheck {
  private readonly expected: Tally;

  constructor(private readonly views: CheckedViews) {
    this.expected = new Tally(views.project);
  }

  add(events: LoggedEvent[]): void {
    this.expected.add(events.filter(counts));
  }

  async finish(last: LoggedEvent): Promise<Difference | undefined> {
    return (await this.compareStays(last)) ?? this.compareSums(last);
  }

  private compareStays(last: LoggedEvent): Promise<Difference | undefined> {
    const { views, expected } = this;
    return compareInRanges(expected.stays.size, async (range) => {
      const columns = ['project', 'number', 'status', 'since', 'imported'] as const;
      const stays = byNumber(await rowsInRange(views, 'issue_stays', [...columns], range));
      const hasMovedOn = (await views.storedPosition()) > last.position;
      for (let number = range.first; number <= range.last; number++) {
        const stay = stays.get(number);
        const wanted = expected.stays.get(number);
        if (stay ? hasMovedOn && stay.since >= last.at : !wanted) continue;
        if (!isLike(wanted, stay)) return { position: null, subject: `issue_stays, for ${views.project}-${number}` };
      }
      return undefined;
    });
  }

  private async compareSums(last: LoggedEvent): Promise<Difference | undefined> {
    const { db, project } = this.views;
    const stored = await db.selectFrom('activity').selectAll().where('project', '=', project).execute();
    const hasMovedOn = (await this.views.storedPosition()) > last.position;
    const settled = (sums: Tables['activity'][]): Tables['activity'][] =>
      sums
        .filter(({ start }) => !hasMovedOn || start + slotMs <= last.at)
        .sort((a, b) => a.start - b.start || (a.measure < b.measure ? -1 : 1));
    const odd = firstUnlike(settled([...this.expected.sums.values()]), settled(stored));
    return odd.length > 0 ? { position: null, subject: 'activity' } : undefined;
  }
}
