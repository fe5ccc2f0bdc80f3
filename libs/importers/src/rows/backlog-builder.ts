import { parkedOnImport } from '#contract/imports';
import { quoted, Refusal } from '#contract/refusal';
import { isRepositoryName, repositoryNameRule } from '#contract/repositories';
import type { Priority } from '#contract/vocabulary';
import type { Backlog, BacklogComment, BacklogIssue } from '../backlog.js';
import { fieldsWithData } from '../input/loose-values.js';
import { commonPriority, commonStatus } from './common-words.js';
import { DateOrderEvidence, instantOf, parseDate, type DateOrder, type WrittenDate } from './dates.js';
import { cutCharacters, fitLimits } from './fit-limits.js';
import { LinkTable, type Linked } from './link-table.js';
import type { Row, SkippedRow } from './row.js';
import { earlierJiraKeys, keysOf, ownScopeOf, type Keyed } from './row-keys.js';
import { SkippedRows } from './skipped-rows.js';
import type { ImportedStatus, UserMap } from './user-map.js';

/** An issue that waits for what only the whole backlog settles: its dates, its key and its links. */
interface Pending extends Linked, Keyed {
  created: WrittenDate | undefined;
  due: WrittenDate | undefined;
  deferredUntil: WrittenDate | undefined;
}

/** Past this many unreadable rows with none read, the file is something else. */
const maxLeadingFailures = 1000;

/** Applies the rules that all formats share to the rows of one backlog. */
export class BacklogBuilder {
  private readonly rows: Pending[] = [];
  private readonly commentDates = new Map<BacklogComment, WrittenDate>();
  private readonly skipped = new SkippedRows();
  private readonly leftOut = new Set<string>();
  private readonly warnings: string[] = [];
  private readonly repeatedWarnings = new Map<string, { where: string; index: number; more: number }>();
  private readonly mappings = new Set<string>();
  private readonly links = new LinkTable<Pending>();
  private readonly dateOrder = new DateOrderEvidence();
  private failures = 0;

  constructor(
    public format: string,
    private readonly sourceName: string,
    readonly map: UserMap,
  ) {}

  add(row: Row): void {
    const { where, identity, earlierNames, links } = row;
    const title = row.verbatim ? row.title : row.title.replace(/[\r\n]+/g, ' ').trim();
    if (title === '') return this.fail(where, 'it has no title', row.name ?? row.id);
    // Left out, it would give the issue to the importer's repository.
    if (row.repository && !isRepositoryName(row.repository)) {
      const cause = `${quoted(row.repository)} is no repository's name; ${repositoryNameRule}`;
      return this.fail(where, cause, row.name ?? row.id);
    }
    const issue: BacklogIssue = {
      key: '',
      id: row.id || cutCharacters(title, 80),
      title,
      body: row.body,
      ...this.statusOf(row),
      priority: this.priorityOf(row),
      work: row.work ?? true,
      labels: row.labels ?? [],
      touches: row.touches ?? [],
      ...(row.repository && { repository: row.repository }),
      comments: this.commentsOf(row),
    };
    this.keepAssignees(issue, row.assignees ?? []);
    fitLimits(issue, (problem) => this.warn(where, problem));
    const name = (row.name ?? row.id) || title;
    const created = this.dateOf(row.created, where);
    const due = this.dateOf(row.due, where);
    const deferredUntil = this.dateOf(row.deferredUntil, where);
    const pending = { where, issue, name, identity, earlierNames, created, due, deferredUntil, links };
    if (row.withheld) this.parkAndWarn(pending, row.withheld);
    if (row.deferredUntil && !deferredUntil)
      this.parkAndWarn(pending, `it is deferred until ${quoted(row.deferredUntil)}`);
    const earlier = this.links.register(pending, row.aliases);
    if (earlier && row.id !== '') {
      this.warn(where, `the id ${quoted(row.id)} is also at ${earlier.where}. Both are created; links go to the first`);
    }
    this.rows.push(pending);
  }

  /** Parks a row that was added before the cause was known. */
  withhold(name: string, reason: string): void {
    const row = this.links.named(name);
    if (row) this.parkAndWarn(row, reason);
  }

  /** Leaves out a row that the format's rules say is not an issue. */
  skip(where: string, cause: string, row?: SkippedRow): void {
    this.skipped.add(where, cause);
    if (row) this.links.registerSkipped(row);
  }

  /** Like `skip`, with one line for all the rows that have this cause. */
  skipAlike(where: string, cause: string, row: SkippedRow): void {
    this.skipped.addAlike(where, cause);
    this.links.registerSkipped(row);
  }

  /** Leaves out a row that cannot be read, and that may therefore hold back the rows under it. */
  fail(where: string, cause: string, name = ''): void {
    this.skip(where, cause, { name, state: 'withheld' });
    if (++this.failures >= maxLeadingFailures && this.rows.length === 0) throw this.nothingToImport();
  }

  leaveOut(name: string): void {
    this.leftOut.add(cutCharacters(name, 80));
  }

  /** Names a record's fields that have data, other than those that its reader takes. */
  leaveOutFields(record: unknown, fieldsRead: ReadonlySet<string>): void {
    for (const name of fieldsWithData(record, fieldsRead)) this.leaveOut(name);
  }

  warn(where: string, problem: string): void {
    this.warnings.push(`${where}: ${problem}.`);
  }

  /** For a problem that may be on every row: names the first, and counts the rest. */
  warnOnce(where: string, problem: string): void {
    const earlier = this.repeatedWarnings.get(problem);
    if (!earlier) this.repeatedWarnings.set(problem, { where, index: this.warnings.length, more: 0 });
    if (!earlier) this.warn(where, problem);
    else this.warnings[earlier.index] = `${earlier.where} and ${++earlier.more} more: ${problem}.`;
  }

  warnOfFile(warning: string | undefined): void {
    if (warning !== undefined) this.warnings.push(warning);
  }

  explain(mapping: string): void {
    this.mappings.add(mapping);
  }

  async finish(origin: () => Promise<string | undefined>, givenOrder?: DateOrder): Promise<Backlog> {
    if (this.rows.length === 0 && this.failures === this.skipped.count) throw this.nothingToImport();
    this.settleDates(givenOrder);
    const earlierKeys = await this.assignKeys(origin);
    const links = this.links.resolve(this.rows, {
      leftOut: ({ issue, where }, problem, parks) => {
        const isParked = parks && park(issue, problem);
        this.warn(
          where,
          isParked
            ? `${problem}. The issue is parked, since it may have to wait. Importing both rows together frees it`
            : problem,
        );
      },
      withhold: (row, reason) => this.parkAndWarn(row, reason),
    });
    for (const entry of this.map.unused()) this.warnings.push(`--map ${quoted(entry)} matched nothing.`);
    const { format, warnings } = this;
    return {
      format,
      issues: this.rows.map(({ issue }) => issue),
      links,
      skipped: this.skipped.lines(),
      skippedCount: this.skipped.count,
      leftOut: [...this.leftOut],
      warnings,
      mappings: [...this.mappings],
      earlierKeys,
    };
  }

  private nothingToImport(): Refusal {
    const [first] = this.skipped.lines();
    const cause = first === undefined ? '' : ` ${first}`;
    return new Refusal(
      'INVALID',
      `${this.sourceName} holds no issues in the format ${this.format}.${cause} Check the path, or name another format with --format.`,
    );
  }

  private parkAndWarn({ issue, where }: Pending, reason: string): void {
    if (park(issue, reason)) this.warnOnce(where, `the issue is parked, because ${reason}`);
  }

  private statusOf({ status: { text, means }, note, where }: Row): { status: ImportedStatus; note?: string } {
    const known = this.map.statuses.get(text) ?? means ?? (text === '' ? 'todo' : commonStatus(text));
    const status = known ?? 'blocked';
    if (text !== '') this.explain(`status ${quoted(text)} → ${status}`);
    if (!known) {
      const flag = `--map ${quoted(`status:${text}=todo`)}`;
      this.warnOnce(where, `the status ${quoted(text)} is unknown, so the issue is parked. Settle it with ${flag}`);
    }
    if (status === 'todo') return { status };
    if (note) return { status, note };
    return status === 'done' ? { status } : { status, note: `Imported with the status ${quoted(text)}.` };
  }

  private priorityOf({ priority: { text, means }, where }: Row): Priority {
    if (text === '') return means ?? 'medium';
    const known = this.map.priorities.get(text) ?? means ?? commonPriority(text);
    this.explain(`priority ${quoted(text)} → ${known ?? 'medium'}`);
    if (!known) {
      const flag = `--map ${quoted(`priority:${text}=high`)}`;
      this.warnOnce(where, `the priority ${quoted(text)} is unknown, so it is medium. Settle it with ${flag}`);
    }
    return known ?? 'medium';
  }

  private commentsOf({ comments = [], where }: Row): BacklogComment[] {
    return comments
      .filter(({ body }) => body !== '')
      .map(({ body, author, at }) => {
        const comment = author ? { body, author } : { body };
        const date = this.dateOf(at, where);
        if (date) this.commentDates.set(comment, date);
        return comment;
      });
  }

  private keepAssignees(issue: BacklogIssue, people: string[]): void {
    if (people.length === 0) return;
    for (const person of people) {
      const member = this.map.people.get(person);
      if (member !== undefined) issue.assignee ??= member;
      this.explain(`person ${quoted(person)} → ${member === undefined ? 'text in the body' : `member ${member}`}`);
    }
    issue.body = `${issue.body}\n\nFormerly assigned to ${people.join(', ')}.`.trimStart();
  }

  private dateOf(text: string | undefined, where: string): WrittenDate | undefined {
    if (!text) return undefined;
    const date = parseDate(text);
    if (date) this.dateOrder.note(date, text, where);
    else this.warn(where, `the date ${quoted(text)} was left out. Write it like 2026-03-04`);
    return date;
  }

  private settleDates(given: DateOrder | undefined): void {
    const settled = this.dateOrder.settle(given);
    const order = settled?.order ?? 'dmy';
    if (settled) this.explain(`dates → ${order === 'dmy' ? 'day' : 'month'} first, from ${settled.because}`);
    for (const row of this.rows) {
      const { issue, created, due, deferredUntil } = row;
      const until = deferredUntil && instantOf(deferredUntil, order);
      if (until && Date.parse(until) > Date.now())
        this.parkAndWarn(row, `it is deferred until ${until}. Importing again after that frees it`);
      if (created) issue.createdAt = instantOf(created, order);
      if (due) issue.dueAt = instantOf(due, order, 'end');
    }
    for (const [comment, date] of this.commentDates) comment.at = instantOf(date, order);
  }

  private async assignKeys(origin: () => Promise<string | undefined>): Promise<Backlog['earlierKeys']> {
    const named = this.map.source;
    const isJira = this.format === 'jira';
    const goesByPath = named === undefined && this.rows.some((row) => ownScopeOf(row) === undefined);
    const source = { named, origin: goesByPath || isJira ? await origin() : undefined };
    const keys = keysOf(this.rows, source);
    for (const [index, { issue }] of this.rows.entries()) issue.key = keys[index]!;
    if (goesByPath && source.origin) {
      this.explain('source → known by its path. If it may move, name it with --map source=NAME');
    }
    return isJira ? earlierJiraKeys(this.rows, source) : [];
  }
}

/** Returns false for an issue that is closed or parked already. */
function park(issue: BacklogIssue, reason: string): boolean {
  if (issue.status !== 'todo') return false;
  issue.status = 'blocked';
  issue.note = `${parkedOnImport} ${reason}.`;
  return true;
}
