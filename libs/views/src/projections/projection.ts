import type { Kysely } from 'kysely';
import { identifierOfStream } from '#domain/model/events';
import type { Recorded } from '#domain/model/log-state';
import type { ProjectEvent } from '#domain/project/catalogue';
import type { EventTable, IssueTable, Tables, Write } from '../database.js';

export type LoggedEvent = Recorded<ProjectEvent>;

/** Resolves to the rows of those issues as they were before the page. Rejects if one is missing. */
export type EarlierRows = <Table extends IssueTable>(
  table: Table,
  numbers: number[],
) => Promise<Map<number, Tables[Table]>>;

export interface Page {
  db: Kysely<Tables>;
  project: string;
  events: LoggedEvent[];
  earlierRows: EarlierRows;
}

/** One read model. It has its own position in each log, and so reads no other projection's tables. */
export interface Projection {
  tables: EventTable[];
  /** The statements that bring its tables past a page of events. */
  writesFor(page: Page): Write[] | Promise<Write[]>;
  newCheck(views: CheckedViews): ProjectionCheck;
}

export interface CheckedViews {
  db: Kysely<Tables>;
  project: string;
  /** Where the projection stands now. */
  storedPosition(): Promise<number>;
}

export interface Difference {
  /** The event whose effect is wrong, where there is one. */
  position: number | null;
  subject: string;
}

/** Compares the stored rows with what a whole log gives. What later events have changed is left out. */
export interface ProjectionCheck {
  add(events: LoggedEvent[]): Promise<Difference | undefined> | void;
  finish?(last: LoggedEvent): Promise<Difference | undefined>;
}

/** The number of the issue on whose stream the event is. */
export function numberOf({ stream }: Recorded): number | null {
  const identifier = identifierOfStream(stream);
  return identifier === undefined ? null : Number(identifier.slice(identifier.indexOf('-') + 1));
}

/** The issues that these events are about, without those that they create. */
export function earlierIssues(events: LoggedEvent[]): number[] {
  const numbers = new Set(events.map(numberOf));
  for (const event of events) if (event.type === 'IssueCreated') numbers.delete(numberOf(event));
  return [...numbers].filter((number) => number !== null);
}
