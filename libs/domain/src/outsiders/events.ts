import { type Correction, movedStart } from '../model/clock.js';
import { asStated, issueEventType, type Move } from '../model/events.js';
import { FeatureState, isOpen, type Issue } from '../model/issue.js';
import type { Instant } from '../model/time.js';

/** Hashes of a text, whole and field by field. */
export interface TextHashes {
  textHash: string;
  titleHash: string;
  bodyHash: string;
}

interface OutsiderText {
  /** Only the event at that position holds it, so nothing that shows an issue can give it away. */
  waiting: (TextHashes & { position: number; at: Instant }) | null;
  approved: TextHashes | null;
  /** The edit that a person has declined, which must not wait again each time that the forge tells of it. */
  declinedHash: string | null;
  /** The issue has no text yet but a placeholder. */
  isBlank: boolean;
}

export const outsiderText = new FeatureState<OutsiderText>('outsiderText', {
  waiting: null,
  approved: null,
  declinedHash: null,
  isBlank: false,
});

type Proposal = TextHashes & { title: string; body: string; author: string; isFirst?: true; hadHiddenText?: true };

export const outsiderEvents = {
  TextProposed: issueEventType<Proposal>({
    version: 2,
    // Agents read histories. An outsider chooses their login too.
    secrets: ['title', 'body', 'author'],
    words: ({ isFirst }) => `brought an outsider's ${isFirst ? 'text' : 'edit'}, for approval`,
    isBookkeeping: true,
    evolve(issue, { position, at, data: { textHash, titleHash, bodyHash, isFirst } }) {
      change(issue, { waiting: { textHash, titleHash, bodyHash, position, at }, ...(isFirst && { isBlank: true }) });
    },
  }),
  ApprovalAwaited: issueEventType<{ status: 'blocked' }>({
    version: 2,
    words: () => "kept it back until an outsider's text is approved",
    move: asStated,
    evolve(issue) {
      issue.parking = { waitingFor: 'approval', from: 'todo' };
    },
  }),
  TextApproved: issueEventType<Move & TextHashes>({
    version: 2,
    words: ({ textHash }) => `approved an outsider's text (${textHash.slice(0, 12)})`,
    move: asStated,
    evolve(issue, { data: { textHash, titleHash, bodyHash } }) {
      change(issue, { waiting: null, approved: { textHash, titleHash, bodyHash }, declinedHash: null, isBlank: false });
    },
  }),
  EditDropped: issueEventType<Move & { textHash: string; declined?: true }>({
    version: 2,
    words: ({ declined }) =>
      declined ? "declined an outsider's edit" : "dropped an outsider's edit, which was undone",
    move: asStated,
    evolve: (issue, { data }) =>
      change(issue, { waiting: null, ...(data.declined && { declinedHash: data.textHash }) }),
  }),
};

/** Whether the issue must now be kept back. An edit lets work that is under way, or that waits otherwise, go on. */
export function mustAwaitApproval(issue: Issue): boolean {
  const { waiting, isBlank } = outsiderText.of(issue);
  if (!waiting || issue.parking?.waitingFor === 'approval') return false;
  return isBlank ? isOpen(issue) : issue.status === 'todo';
}

/** Whether the text of the event at that position still needs a person. */
export function isWaitingAt(issue: Issue, position: number): boolean {
  return isOpen(issue) && outsiderText.of(issue).waiting?.position === position;
}

function change(issue: Issue, changes: Partial<OutsiderText>): void {
  outsiderText.set(issue, { ...outsiderText.of(issue), ...changes });
}

export function retimeOutsiderText(issue: Issue, correction: Correction): void {
  const { waiting } = outsiderText.of(issue);
  if (waiting) change(issue, { waiting: { ...waiting, at: movedStart(waiting.at, correction) } });
}
