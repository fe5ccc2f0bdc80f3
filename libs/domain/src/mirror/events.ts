import type { ForgeIssueLink } from '#contract/results';
import type { Correction } from '../model/clock.js';
import { issueEventType } from '../model/events.js';
import { FeatureState, type Issue, none } from '../model/issue.js';
import { iso } from '../model/time.js';

/** What each side had when they last agreed. The two differ where a text was cut, masked or held back. */
export interface Agreed<Value> {
  ours: Value;
  theirs: Value;
}

/** What is on its way to the forge. It is recorded first, so that after a crash it is not taken for their change. */
export interface Sending {
  title?: Agreed<string>;
  body?: Agreed<string>;
  closed?: boolean;
  addLabels?: string[];
  removeLabels?: string[];
}

/** An issue's last agreed state with its forge issue. Titles, bodies and comments are kept as digests. */
export interface Mirror {
  title: Agreed<string>;
  body: Agreed<string>;
  labels: Agreed<string[]>;
  closed: Agreed<boolean>;
  /** Its author could not write to the repository when it was last seen. Its text then goes one way only. */
  byOutsider: boolean;
  /** Dibs has only the start of the forge's body, and so must not write over it. */
  isBodyCut: boolean;
  /** By number on the forge. `ours` are the links that could be made here so far. */
  blockers: Agreed<number[]>;
  parent: Agreed<number | null>;
  /** When the forge issue was last changed by Dibs. A forge's list may still tell of an older state. */
  sentAt: string | null;
  /** The forge's comments that were taken in, by id. */
  comments: Record<string, string>;
  /** Set until the comments have been fetched that were written before it was followed. */
  lacksComments: boolean;
  /** Comments that an import brought, and that no comment on the forge has matched yet. */
  importedComments: string[];
  statusComment: { id: number; digest: string } | null;
  sending: Sending | null;
  /** Set from just before it is published until it has its link. `nonce` is in the new issue's marker. */
  publishing: { remote: string; nonce: string; at: string } | null;
  /** Why it is not kept in step. */
  pause: 'unlabeled' | 'gone' | null;
  /** Its number is another issue's now, as in a repository that was made anew. */
  isReplaced: boolean;
}

/** `remote` is the id of the connection. */
export type MirrorLink = ForgeIssueLink & { remote: string };

const blank: Mirror = {
  title: { ours: '', theirs: '' },
  body: { ours: '', theirs: '' },
  labels: { ours: none, theirs: none },
  closed: { ours: false, theirs: false },
  byOutsider: false,
  isBodyCut: false,
  blockers: { ours: none, theirs: none },
  parent: { ours: null, theirs: null },
  sentAt: null,
  comments: {},
  lacksComments: false,
  importedComments: none,
  statusComment: null,
  sending: null,
  publishing: null,
  pause: null,
  isReplaced: false,
};

const links = new FeatureState<MirrorLink | undefined>('forgeIssue', undefined);
const mirrors = new FeatureState<Mirror>('mirror', blank);

export const mirrorOf = (issue: Issue): Mirror => mirrors.of(issue);
export const mirrorLinkOf = (issue: Issue): MirrorLink | undefined => links.of(issue);

/** The issue on the forge that this one mirrors, unless that was deleted or moved. */
export function forgeIssueOf(issue: Issue): ForgeIssueLink | undefined {
  const link = links.of(issue);
  return link && mirrorOf(issue).pause !== 'gone' ? { repo: link.repo, number: link.number, url: link.url } : undefined;
}

/** The format of an import of a forge's issues, Gitea's too. */
export const forgeFormat = 'github';

/** Starts the `importId` of an issue that is held until its links are made. */
export const holdPrefix = 'forge:';

/** The source by which an import finds an issue that came from a forge, if it knows little more than the number. */
export const numberSource = (number: number | string): [string, string] => ['forge-number', String(number)];

export const mirrorEvents = {
  // The project finds the issue by each of `sources`, as it finds an imported one.
  IssueMirrored: issueEventType<MirrorLink & { sources: [format: string, key: string][] }>({
    version: 2,
    words: ({ repo, number }) => `linked it to ${repo}#${number} on the forge`,
    isBookkeeping: true,
    evolve: (issue, { data: { remote, repo, number, url } }) => links.set(issue, { remote, repo, number, url }),
  }),
  // `comments` adds to those that are known, and a new one uses up an imported one with its digest. Every other field replaces.
  MirrorUpdated: issueEventType<Partial<Mirror>>({
    version: 2,
    words({ sending, publishing, statusComment }) {
      if (sending || publishing) return publishing ? 'began to publish it' : 'began to update the forge';
      return statusComment ? 'noted its status comment on the forge' : 'noted what it and the forge agree on';
    },
    isBookkeeping: true,
    evolve(issue, { data }) {
      const before = mirrorOf(issue);
      const comments = data.comments ? { ...before.comments, ...data.comments } : before.comments;
      mirrors.set(issue, { ...before, importedComments: unmatched(before, data.comments), ...data, comments });
    },
  }),
};

function unmatched({ comments, importedComments }: Mirror, seen: Mirror['comments'] = {}): string[] {
  return Object.entries(seen).reduce((rest, [id, digest]) => {
    const index = id in comments ? -1 : rest.indexOf(digest);
    return index < 0 ? rest : rest.toSpliced(index, 1);
  }, importedComments);
}

/** An issue on the forge that is older than its publishing is not taken for it. */
export function retimeMirror(issue: Issue, { to }: Correction): void {
  const { publishing } = mirrors.of(issue);
  if (publishing && Date.parse(publishing.at) > to)
    mirrors.set(issue, { ...mirrors.of(issue), publishing: { ...publishing, at: iso(to) } });
}
