import type { Priority } from '#contract/vocabulary';
import type { BacklogLink } from '../backlog.js';
import type { ImportedStatus } from './user-map.js';

/** One issue as its format spells it. Empty text means that the value is absent. */
export interface Row {
  /** The file and the line. */
  where: string;
  id: string;
  /** What links call this row, when that is not its id. */
  name?: string;
  /** Further names that links may use, where no row has them as its own. */
  aliases?: string[];
  /** What an earlier release may have known a Jira row by, in place of its key. */
  earlierNames?: { title: string; number?: string };
  /** What sets this row apart from the one with the same id in someone else's backlog. */
  identity: 'creation time' | 'source' | { scope: string };
  title: string;
  /** Keeps the spaces and line breaks of the title. */
  verbatim?: boolean;
  body: string;
  status: Word<ImportedStatus>;
  priority: Word<Priority>;
  note?: string;
  /** Why the source keeps it back although its status is open, as in "it is archived". Such an issue is parked. */
  withheld?: string;
  /** The source keeps it back until this date. */
  deferredUntil?: string;
  work?: boolean;
  labels?: string[];
  touches?: string[];
  repository?: string;
  assignees?: string[];
  created?: string;
  due?: string;
  comments?: { body: string; author?: string; at?: string }[];
  links?: RowLink[];
}

/** A word of the old tracker, with its meaning where the format has one of its own. */
export interface Word<T> {
  text: string;
  means?: T;
}

export interface RowLink {
  type: BacklogLink['type'];
  /** The other row's name. */
  target: string;
  /** The target as the file has it, for messages. */
  written?: string;
  /** The names that the target lists, if no row is called by all of it. */
  parts?: string[];
  /** The link starts at the other row, as in "this blocks that". */
  reversed?: boolean;
  /** The file says that this blocker holds nothing up any more, so it does no harm if its row is missing. */
  settled?: boolean;
  /** The source keeps this row back while the other has one of these statuses, which here would not. */
  withheldWhile?: ImportedStatus[];
}

/** A row that is not imported, as links see it. One that is `withheld` keeps its children back too. */
export interface SkippedRow {
  name: string;
  state: 'open' | 'closed' | 'withheld';
}

/** Joins a description and its titled parts, leaving out the empty ones. */
export function bodyOf(description: string, sections: Record<string, string>): string {
  const parts = Object.entries(sections).map(([heading, text]) => text && `## ${heading}\n\n${text}`);
  return [description, ...parts].filter(Boolean).join('\n\n');
}
