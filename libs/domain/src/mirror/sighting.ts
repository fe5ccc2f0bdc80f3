import { limits } from '#contract/limits';
import type { Mirroring } from './context.js';
import type { Theirs } from './merge.js';
import { fittedLabels, fittedText, fittedTitle } from './texts.js';

/** An issue as the forge told of it. */
export interface SeenIssue {
  number: number;
  url: string;
  title: string;
  body: string;
  labels: string[];
  state: 'open' | 'closed';
  closeReason: string | null;
  author: string;
  createdAt: string;
  updatedAt: string;
}

/** A comment by someone with write access. Those of outsiders never get this far. */
export interface SeenComment {
  id: number;
  issue: number;
  body: string;
  author: string;
  createdAt: string;
}

export interface SeenLinks {
  blockedBy: number[];
  parent: number | null;
  subIssues: number[];
}

/** What an import had of the issue. Both sides had that then, so it is their first agreed state. */
export interface Imported {
  identifier: string;
  title: string;
  body: string;
  labels: string[];
  closed: boolean;
  comments: string[];
}

/** A forge issue, with all that had to be asked or read before it can be merged. */
export interface Sighting {
  issue: SeenIssue;
  byOutsider: boolean;
  /** The keys that an import would give it. */
  importKeys: string[];
  /** Who closed or reopened it, or null for an outsider. Without this, a new state is left for a later round. */
  stateBy?: string | null;
  links?: SeenLinks;
  /** It has comments that the forge will not tell of again. */
  hasEarlierComments: boolean;
  imported?: Imported;
  /** The body of the Dibs issue, and the event that holds it. */
  ours: { bodyIn: number | null; body: string };
}

/** Its fields within Dibs's limits, and their digests. */
export interface Fitted {
  title: string;
  body: string;
  isBodyCut: boolean;
  theirs: Theirs;
}

export function fitted(mirroring: Mirroring, issue: SeenIssue): Fitted {
  const title = fittedTitle(issue.title);
  const { text: body, isCut } = fittedText(issue.body, limits.bodyBytes);
  const theirs = {
    title: mirroring.digest(title),
    body: mirroring.digest(body),
    labels: fittedLabels(issue.labels),
    closed: issue.state === 'closed',
  };
  return { title, body, isBodyCut: isCut, theirs };
}

export function hasLabel({ label }: Mirroring, issue: SeenIssue): boolean {
  return label === null || issue.labels.some((each) => each.toLowerCase() === label.toLowerCase());
}
