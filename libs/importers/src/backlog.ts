import type { Priority } from '#contract/vocabulary';

/** What every reader produces, whatever the format. */
export interface Backlog {
  format: string;
  /** In file order. */
  issues: BacklogIssue[];
  /** In file order, and only between issues above: a reader reports every other link as a warning. */
  links: BacklogLink[];
  /** The rows that were left out, with their files, their lines and the causes. Rows of one kind may share a line. */
  skipped: string[];
  skippedCount: number;
  /** The fields and folders that have data, and no place in an issue. */
  leftOut: string[];
  warnings: string[];
  /** How columns, statuses and people were understood, one line each. */
  mappings: string[];
  /** The other ways in which an earlier release may have stored these issues. */
  earlierKeys: EarlierKeys[];
}

export interface EarlierKeys {
  format: string;
  /** One for each issue, in their order. */
  keys: string[];
}

/** Every field is within the limits of the queue: a reader cuts or drops what is not, with a warning. */
export interface BacklogIssue {
  /** Unique in the backlog and the same on every reading, so that a second import recognises the issue. */
  key: string;
  /** The id in the old tracker. Rows may share one. */
  id: string;
  title: string;
  body: string;
  status: 'todo' | 'blocked' | 'done' | 'canceled';
  /** Why it is parked, or how it was closed. */
  note?: string;
  priority: Priority;
  work: boolean;
  labels: string[];
  touches: string[];
  /** Without one, it gets the importer's. */
  repository?: string;
  /** Set only where the user mapped the former assignee to a member. */
  assignee?: string;
  /** ISO 8601 in UTC, like `dueAt`. */
  createdAt?: string;
  dueAt?: string;
  comments: BacklogComment[];
}

export interface BacklogComment {
  body: string;
  author?: string;
  at?: string;
}

/** `from` has the parent `to`, is blocked by `to`, or is related to `to`. Both are keys. */
export interface BacklogLink {
  from: string;
  to: string;
  type: 'parent' | 'blocked_by' | 'related';
}
