import { setImmediate as nextTurn } from 'node:timers/promises';
import { type SelectQueryBuilder, sql } from 'kysely';
import type { UsageRow } from '#contract/results';
import { openStatuses, type Status } from '#contract/vocabulary';
import type { EventStore } from '#store/port';
import { searchWords, type Tables, type ViewDatabase } from './database.js';
import { Follower, logOf } from './follower.js';
import { type ProjectionName, projectionNames, projections } from './projections/projections.js';

/** Writes that come within this time of each other reach the views in one transaction. */
const followDelayMs = 200;
/** By then the gateway that appended the events has followed them, unless it has died. */
const standbyDelayMs = 1000;

export interface IssueFilter {
  status?: Status | 'open' | undefined;
  labels?: string[] | undefined;
  /** One of these is enough. */
  anyLabel?: string[] | undefined;
  numbers?: number[] | undefined;
  assignee?: string | undefined;
  repository?: string | undefined;
  query?: string | undefined;
}

/** The SQL read models. To read its own writes, a caller first waits with `reach`. */
export class SqlViews {
  private readonly followers = new Map<string, Follower>();
  private readonly targets = new Map<string, number>();
  private readonly standbyTargets = new Map<string, number>();
  private standbyTimer: NodeJS.Timeout | undefined;
  private timer: NodeJS.Timeout | undefined;
  private following: Promise<void> | undefined;
  /** The projects whose last following in the background failed. */
  private readonly failing = new Set<string>();
  private discards = 0;
  private isClosed = false;

  constructor(
    readonly database: ViewDatabase,
    private readonly store: EventStore,
    private readonly onTrouble: (error: unknown) => void,
  ) {
    if (database.file) database.file.onDiscard = (damage) => this.startOver(damage);
  }

  follower(prefix: string): Follower {
    if (!this.followers.has(prefix)) this.followers.set(prefix, new Follower(this.database, this.store, prefix));
    return this.followers.get(prefix)!;
  }

  /** Waits for those projections, or for all. */
  reach(prefix: string, position: number, names?: ProjectionName[]): Promise<void> {
    return this.follower(prefix).reach(position, names);
  }

  /** Runs a read, and runs it again if the views were replaced under it: it has failed, or seen only a part of them. */
  async reading<Answer>(read: () => Promise<Answer>): Promise<Answer> {
    const { discards } = this;
    try {
      const answer = await read();
      if (this.discards === discards) return answer;
    } catch (error) {
      if (this.discards === discards) throw error;
    }
    return read();
  }

  /** Rejects, with the cause, if a table cannot be read or a log cannot be followed. */
  async check(): Promise<void> {
    const tables = Object.values(projections).flatMap((projection) => projection.tables);
    const firstRows = tables.map((table) => sql`(SELECT 1 FROM ${sql.table(table)} LIMIT 1)`);
    await this.reading(() => sql`SELECT ${sql.join(firstRows)}`.execute(this.database.db));
    for (const prefix of this.failing) {
      const head = await this.store.head(logOf(prefix));
      await this.reach(prefix, Math.min(head, this.follower(prefix).position + 1));
      this.failing.delete(prefix);
      this.followSoon(prefix, head);
    }
  }

  /** Follows in the background, so that the next query has little to wait for. */
  followSoon(prefix: string, position: number): void {
    this.targets.set(prefix, Math.max(position, this.targets.get(prefix) ?? 0));
    if (!this.isClosed) this.timer ??= setTimeout(() => void (this.following = this.followAll()), followDelayMs);
  }

  /** For what another gateway appended. Following it at once would only do that gateway's work a second time. */
  followLater(prefix: string, position: number): void {
    if (position > (this.targets.get(prefix) ?? 0)) this.standbyTargets.set(prefix, position);
    this.standBy();
  }

  /** Numbers of matching issues, lowest first. */
  async issueNumbers(prefix: string, filter: IssueFilter, page?: { after: number; limit: number }): Promise<number[]> {
    if (filter.numbers?.length === 0) return [];
    let query = this.matching(prefix, filter).select('number').orderBy('number');
    if (page) query = query.where('number', '>', page.after).limit(page.limit);
    return (await query.execute()).map(({ number }) => number);
  }

  async issueCount(prefix: string, filter: IssueFilter): Promise<number> {
    const { total } = await this.matching(prefix, filter)
      .select((row) => row.fn.countAll().as('total'))
      .executeTakeFirstOrThrow();
    return Number(total);
  }

  async usage(prefix: string, fromPosition: number): Promise<UsageRow[]> {
    const rows = await this.database.scans
      .selectFrom('claim_outcomes')
      .where('project', '=', prefix)
      .where('position', '>=', fromPosition)
      .groupBy(['member', 'runtime'])
      .orderBy('member')
      .orderBy('runtime', (order) => order.asc().nullsLast())
      .select(({ fn }) => [
        'member',
        'runtime',
        fn.countAll().filterWhere('outcome', '=', 'claim').as('claims'),
        fn.countAll().filterWhere('outcome', '=', 'completion').as('completions'),
        fn.countAll().filterWhere('outcome', '=', 'lapse').as('lapses'),
      ])
      .execute();
    return rows.map((row) => ({
      ...row,
      claims: Number(row.claims),
      completions: Number(row.completions),
      lapses: Number(row.lapses),
    }));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    [this.timer, this.standbyTimer].forEach(clearTimeout);
    await this.following;
    await this.database.close();
  }

  private startOver(damage: Error | undefined): void {
    this.discards++;
    if (damage) this.onTrouble(damage);
    for (const [prefix, follower] of this.followers) {
      if (damage) this.followSoon(prefix, follower.position);
      follower.forget();
    }
  }

  private standBy(): void {
    if (this.standbyTimer || this.isClosed || this.standbyTargets.size === 0) return;
    const targets = [...this.standbyTargets];
    this.standbyTargets.clear();
    this.standbyTimer = setTimeout(() => {
      this.standbyTimer = undefined;
      for (const target of targets) this.followSoon(...target);
      this.standBy();
    }, standbyDelayMs);
  }

  private async followAll(): Promise<void> {
    const targets = [...this.targets];
    this.targets.clear();
    for (const [prefix, position] of targets) {
      try {
        await this.reading(() => this.follower(prefix).reach(position, projectionNames, () => this.isClosed));
        this.failing.delete(prefix);
      } catch (error) {
        this.failing.add(prefix);
        this.onTrouble(error);
      }
      // At a start, every project is looked at.
      await nextTurn();
    }
    this.timer = undefined;
    for (const [prefix, position] of this.targets) this.followSoon(prefix, position);
  }

  private matching(
    prefix: string,
    { status, labels = [], anyLabel, numbers, assignee, repository, query }: IssueFilter,
  ): SelectQueryBuilder<Tables, 'issues', object> {
    const db = this.database.scans;
    let issues = db.selectFrom('issues').where('project', '=', prefix);
    if (status !== undefined) issues = issues.where('status', 'in', status === 'open' ? openStatuses : [status]);
    if (assignee !== undefined) issues = issues.where('assignee', '=', assignee);
    if (repository !== undefined) issues = issues.where('repository', '=', repository);
    if (numbers !== undefined) issues = issues.where('number', 'in', numbers);
    for (const choices of [...labels.map((label) => [label]), ...(anyLabel ? [anyLabel] : [])]) {
      const labelled = db
        .selectFrom('issue_labels')
        .select('number')
        .where('project', '=', prefix)
        .where(
          'label',
          'in',
          choices.map((label) => JSON.stringify(label)),
        );
      issues = issues.where('number', 'in', labelled);
    }
    if (query === undefined) return issues;
    const words = searchWords(query);
    return issues.where(words.length > 0 ? this.database.hasWords(prefix, words) : sql<boolean>`1 = 0`);
  }
}
