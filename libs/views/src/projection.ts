import type { IssueFields } from '#domain/issues/events';
import { identifierOfStream } from '#domain/model/events';
import type { Recorded } from '#domain/model/log-state';
import { moveOf, type ProjectEvent } from '#domain/project/catalogue';
import { storable } from '#store/postgres/literals';
import { type Measure, searchWords, type Tables } from './database.js';

export const activitySlotMs = 15 * 60_000;
/** PostgreSQL holds a megabyte of words for one text. Only decomposed ligatures can grow a body that far. */
const maxWordBytes = 960_000;

export type IssueRow = Tables['issues'];
export type Texts = Partial<Pick<Tables['issue_texts'], 'title' | 'body'>>;

/** What a run of events does to the views. Each issue's changes are merged, so that it is written once. */
export class Projection {
  readonly issues = new Map<number, IssueRow>();
  readonly created = new Set<number>();
  readonly labels = new Map<number, string[]>();
  readonly texts = new Map<number, Texts>();
  readonly outcomes: Tables['claim_outcomes'][] = [];
  readonly entries: Tables['log_entries'][] = [];
  /** What to add to the sums, by start and measure. */
  readonly activity = new Map<string, Tables['activity']>();

  /** `before` holds the row of each issue that `changedIssues` names. */
  constructor(
    readonly project: string,
    private readonly before: ReadonlyMap<number, IssueRow> = new Map(),
  ) {}

  add(event: Recorded<ProjectEvent>): void {
    const { position, at, type, actor } = event;
    const number = numberOf(event);
    this.entries.push({
      project: this.project,
      position,
      at,
      type,
      member: storable(actor.member),
      key_id: actor.keyId,
      session: actor.session && storable(actor.session),
      number,
    });
    if (number === null || !changesIssue(event)) return;
    this.addMove(number, event);
    this.addOutcome(event);
    if (event.type === 'IssueCreated' || event.type === 'IssueEdited') this.addFields(number, event.data);
  }

  private addMove(number: number, event: Recorded<ProjectEvent>): void {
    const { at, position } = event;
    if (event.type === 'IssueCreated') {
      const [{ project }, imported] = [this, event.data.source ? (1 as const) : (0 as const)];
      this.issues.set(number, { project, number, status: 'todo', assignee: null, since: at, imported, position });
      this.created.add(number);
      this.count(imported ? 'imported' : 'created', at);
    }
    const row = this.issues.get(number) ?? { ...this.before.get(number)! };
    this.issues.set(number, row);
    const { status = row.status, assignee } = moveOf(event);
    row.position = position;
    if (assignee !== undefined) row.assignee = assignee && storable(assignee);
    if (event.type === 'LeaseExpired') this.count('lapses', at);
    if (status === row.status) return;

    const arrivedClosed = row.imported === 1 && row.status === 'todo' && row.since === at;
    if (status === 'done' && !arrivedClosed) this.count('completed', at);
    if (row.status === 'todo' && status === 'doing') this.count('queue', at, at - row.since);
    if (row.status === 'doing') this.count('work', at, at - row.since);
    if (row.status === 'review') this.count('review', at, at - row.since);
    [row.status, row.since, row.imported] = [status, at, 0];
  }

  private addFields(number: number, { title, body, labels }: Partial<IssueFields>): void {
    if (labels) this.labels.set(number, labels);
    if (title === undefined && body === undefined) return;
    const texts = this.texts.get(number) ?? {};
    if (title !== undefined) texts.title = wordsOf(`${this.project}-${number} ${title}`);
    if (body !== undefined) texts.body = wordsOf(body);
    this.texts.set(number, texts);
  }

  /** A completion is a claim that ended with its issue done, or handed over for review or for landing. */
  private addOutcome(event: Recorded<ProjectEvent>): void {
    const add = (outcome: Tables['claim_outcomes']['outcome'], member: string, runtime?: string): void => {
      const [{ project }, { position, at }] = [this, event];
      const names = { member: storable(member), runtime: runtime === undefined ? null : storable(runtime) };
      this.outcomes.push({ project, position, at, outcome, ...names });
    };
    const { ended, status } = moveOf(event);
    if (event.type === 'IssueClaimed') add('claim', event.actor.member, event.data.agent.runtime);
    else if (ended && event.type === 'LeaseExpired') add('lapse', ended.member, ended.runtime);
    else if (
      ended &&
      (event.type === 'IssueSubmitted' ||
        status === 'done' ||
        (event.type === 'IssueParked' && event.data.waitingFor === 'landing'))
    )
      add('completion', ended.member, ended.runtime);
  }

  private count(measure: Measure, at: number, ms = 0): void {
    const start = at - (at % activitySlotMs);
    const key = `${start} ${measure}`;
    const sum = this.activity.get(key) ?? { project: this.project, start, measure, count: 0, ms: 0 };
    sum.count++;
    sum.ms += ms;
    this.activity.set(key, sum);
  }
}

/** The issues from before these events whose rows they change. */
export function changedIssues(events: Recorded<ProjectEvent>[]): number[] {
  const numbers = new Set(events.filter(changesIssue).map(numberOf));
  for (const event of events) if (event.type === 'IssueCreated') numbers.delete(numberOf(event));
  return [...numbers].filter((number) => number !== null);
}

function numberOf({ stream }: Recorded): number | null {
  const identifier = identifierOfStream(stream);
  return identifier === undefined ? null : Number(identifier.slice(identifier.indexOf('-') + 1));
}

function changesIssue(event: Recorded<ProjectEvent>): boolean {
  const { type } = event;
  const { status, assignee, ended } = moveOf(event);
  return type === 'IssueEdited' || type === 'IssueClaimed' || (status ?? ended) !== undefined || assignee !== undefined;
}

function wordsOf(text: string): string {
  const words = searchWords(text).join(' ');
  if (words.length * 3 <= maxWordBytes) return words;
  const bytes = Buffer.from(words);
  return bytes.length <= maxWordBytes ? words : bytes.subarray(0, bytes.lastIndexOf(' ', maxWordBytes)).toString();
}
