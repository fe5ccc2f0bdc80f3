import type { IssueFields } from '#domain/issues/events';
import { moveOf } from '#domain/project/catalogue';
import { storable } from '#store/postgres/literals';
import { searchWords, type Tables } from '../database.js';
import { type LoggedEvent, numberOf } from './projection.js';

/** PostgreSQL holds a megabyte of words for one text. Only decomposed ligatures can grow a body that far. */
const maxWordBytes = 960_000;

type Texts = Partial<Pick<Tables['issue_texts'], 'title' | 'body'>>;

export function changesIssue(event: LoggedEvent): boolean {
  const { type } = event;
  const { status, assignee, ended } = moveOf(event);
  return type === 'IssueEdited' || type === 'IssueClaimed' || (status ?? ended) !== undefined || assignee !== undefined;
}

/** What a run of events does to lists and search. Each issue's changes are merged, so that it is written once. */
export class IssueChanges {
  readonly created = new Set<number>();
  readonly labels = new Map<number, string[]>();
  readonly texts = new Map<number, Texts>();

  /** At first, `rows` holds the earlier issues that the events will change. */
  constructor(
    readonly project: string,
    readonly rows = new Map<number, Tables['issues']>(),
  ) {}

  /** Takes an event that `changesIssue`. */
  add(event: LoggedEvent): void {
    const { project } = this;
    const number = numberOf(event)!;
    if (event.type === 'IssueCreated') this.created.add(number);
    const before = this.rows.get(number) ?? { status: 'todo', assignee: null, repository: null };
    const { status = before.status, assignee = before.assignee } = moveOf(event);
    const lane = assignee && storable(assignee);
    const { repository = before.repository } = statedRepository(event);
    this.rows.set(number, { project, number, status, assignee: lane, repository, position: event.position });
    if (event.type === 'IssueCreated' || event.type === 'IssueEdited') this.addFields(number, event.data);
  }

  private addFields(number: number, { title, body, labels }: Partial<IssueFields>): void {
    if (labels) this.labels.set(number, labels);
    if (title === undefined && body === undefined) return;
    const texts = this.texts.get(number) ?? {};
    if (title !== undefined) texts.title = wordsOf(`${this.project}-${number} ${title}`);
    if (body !== undefined) texts.body = wordsOf(body);
    this.texts.set(number, texts);
  }
}

function statedRepository(event: LoggedEvent): { repository?: string | null } {
  return event.type === 'IssueCreated' || event.type === 'IssueEdited' || event.type === 'IssueClaimed'
    ? event.data
    : {};
}

function wordsOf(text: string): string {
  const words = searchWords(text).join(' ');
  if (words.length * 3 <= maxWordBytes) return words;
  const bytes = Buffer.from(words);
  return bytes.length <= maxWordBytes ? words : bytes.subarray(0, bytes.lastIndexOf(' ', maxWordBytes)).toString();
}
