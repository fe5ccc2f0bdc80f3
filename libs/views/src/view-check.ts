import { hash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Kysely } from 'kysely';
import type { Recorded } from '#domain/model/log-state';
import type { ProjectEvent } from '#domain/project/catalogue';
import type { Tables } from './database.js';
import { activitySlotMs, Projection } from './projection.js';

const issuesPerQuery = 200;

export interface Difference {
  /** The event whose effect is wrong, where there is one. */
  position: number | null;
  subject: string;
}

/**
 * Projects a log again, and compares the outcome with the stored views, which must have reached its events. They may
 * go on following meanwhile: what later events have changed is left out.
 */
export class ViewCheck {
  private readonly expected: Projection;
  /** Of each issue's title and body, so that bodies need not stay in memory. */
  private readonly digests = new Map<number, { title: string; body: string }>();
  private last = { position: 0, at: 0 };
  private difference: Difference | undefined;

  constructor(
    private readonly db: Kysely<Tables>,
    private readonly project: string,
  ) {
    this.expected = new Projection(project);
  }

  async add(events: Recorded[]): Promise<void> {
    if (this.difference || events.length === 0) return;
    for (const event of events) this.expected.add(event as Recorded<ProjectEvent>);
    const { entries, outcomes, texts } = this.expected;
    for (const [number, { title, body }] of texts) {
      const before = this.digests.get(number) ?? { title: digest(''), body: digest('') };
      const [newTitle, newBody] = [title, body].map((text) => (text === undefined ? undefined : digest(text)));
      this.digests.set(number, { title: newTitle ?? before.title, body: newBody ?? before.body });
    }
    texts.clear();

    const after = this.last.position;
    this.last = events.at(-1)!;
    for (const [table, rows] of [
      ['log_entries', entries.splice(0)],
      ['claim_outcomes', outcomes.splice(0)],
    ] as const) {
      const stored = await this.db
        .selectFrom(table)
        .selectAll()
        .where('project', '=', this.project)
        .where((row) => row.between('position', after + 1, this.last.position))
        .orderBy('position')
        .execute();
      const odd = firstUnlike<{ position: number }>(rows, stored);
      if (odd.length > 0)
        this.difference ??= { position: Math.min(...odd.map(({ position }) => position)), subject: table };
    }
  }

  async finish(): Promise<Difference | undefined> {
    for (let after = 0; !this.difference && after <= this.expected.issues.size; after += issuesPerQuery) {
      this.difference = await this.compareIssues(after);
      await nextTurn();
    }
    return this.difference ?? (await this.compareActivity());
  }

  private async compareIssues(after: number): Promise<Difference | undefined> {
    const { expected, project } = this;
    const rowsOf = async <Table extends 'issues' | 'issue_labels' | 'issue_texts'>(
      table: Table,
      columns: (keyof Tables[Table])[],
    ): Promise<Tables[Table][]> =>
      (await this.db
        .selectFrom(table as 'issues')
        .select(columns as 'number'[])
        .where('project', '=', project)
        .where((row) => row.between('number', after + 1, after + issuesPerQuery))
        .execute()) as Tables[Table][];
    const labels = new Map<number, string[]>();
    for (const { number, label } of await rowsOf('issue_labels', ['number', 'label']))
      labels.set(number, [...(labels.get(number) ?? []), label]);
    const texts = byNumber(await rowsOf('issue_texts', ['number', 'title', 'body']));
    // Last, so that the position in each row covers the labels and the text that were read.
    const rows = byNumber(
      await rowsOf('issues', ['project', 'number', 'status', 'assignee', 'since', 'imported', 'position']),
    );
    const reached = await this.storedPosition();

    for (let number = after + 1; number <= after + issuesPerQuery; number++) {
      const [row, wanted, text] = [rows.get(number), expected.issues.get(number), texts.get(number)];
      if (row ? row.position > this.last.position && row.position <= reached : !wanted) continue;
      const wantedLabels = [...new Set(expected.labels.get(number))].map((label) => JSON.stringify(label));
      const table = !isLike(wanted, row)
        ? 'issues'
        : wantedLabels.sort().join() !== (labels.get(number) ?? []).sort().join()
          ? 'issue_labels'
          : !isLike(this.digests.get(number), text && { title: digest(text.title), body: digest(text.body) }) &&
            'issue_texts';
      if (table) return { position: wanted?.position ?? null, subject: `${table}, for ${project}-${number}` };
    }
    return undefined;
  }

  private async compareActivity(): Promise<Difference | undefined> {
    const stored = await this.db.selectFrom('activity').selectAll().where('project', '=', this.project).execute();
    const hasMovedOn = (await this.storedPosition()) > this.last.position;
    const settled = (sums: Tables['activity'][]): Tables['activity'][] =>
      sums
        .filter(({ start }) => !hasMovedOn || start + activitySlotMs <= this.last.at)
        .sort((a, b) => a.start - b.start || (a.measure < b.measure ? -1 : 1));
    const odd = firstUnlike(settled([...this.expected.activity.values()]), settled(stored));
    return odd.length > 0 ? { position: null, subject: 'activity' } : undefined;
  }

  private async storedPosition(): Promise<number> {
    const positions = this.db.selectFrom('view_positions').select('position').where('project', '=', this.project);
    return (await positions.executeTakeFirst())?.position ?? 0;
  }
}

const digest = (text: string): string => hash('sha256', text, 'base64');

function byNumber<Row extends { number: number }>(rows: Row[]): Map<number, Row> {
  return new Map(rows.map((row) => [row.number, row]));
}

function isLike<Row extends object>(wanted: Row | undefined, stored: Row | undefined): boolean {
  return !!wanted && !!stored && (Object.keys(wanted) as (keyof Row)[]).every((key) => wanted[key] === stored[key]);
}

/** The rows at the first place where two lists differ. */
function firstUnlike<Row extends object>(wanted: readonly Row[], stored: readonly Row[]): Row[] {
  const index = wanted.findIndex((row, place) => !isLike(row, stored[place]));
  return (index < 0 ? [stored[wanted.length]] : [wanted[index], stored[index]]).filter((row) => row !== undefined);
}
