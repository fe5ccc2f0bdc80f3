// The order that a checklist states in words: "(depends on T001)" in an item, or "T008 blocks T009" below the list.

/** One task's number, or the two ends of a range such as T004-T007. */
export interface Span {
  first: string;
  last?: string;
}

const lettered = String.raw`[A-Z]{1,5}-?\d{1,6}(?:\.\d{1,4}){0,5}[a-z]?`;
const numbered = String.raw`\d{1,4}(?:\.\d{1,4}){0,5}`;
const specKitId = String.raw`T\d{3,5}[a-z]?`;

const leadingId = new RegExp(String.raw`^[*_~[\s]{0,6}(${lettered}|${numbered})(?:[*_\].:)]{1,4}|(?=\s))`);

/** The number that a title starts with: `T002` in spec-kit, `1.1` in Kiro. */
export function idOf(title: string): string | undefined {
  return leadingId.exec(title)?.[1];
}

const sure = String.raw`depend(?:s|ent|ing)?(?: (?:up)?on)?|dependenc(?:y|ies)|deps|blocked by|prerequisites?|waits? (?:for|on)|waiting (?:for|on)`;
/** These come before all kinds of numbers, as in "after 3 tries" and "requires ES2022". */
const unsure = 'after|requires?|needs';
const phrase = new RegExp(String.raw`(?<![a-z])(not |no )?(?:(${sure})|(blocks|before)|${unsure})(?![a-z])`, 'gi');
const filler = String.raw`((?:[\s:*_\x60,&+/[(]|\b(?:and|tasks?|completion of|both)\b){0,20})`;
const anyId = `${lettered}|#?${numbered}`;
const nextSpan = new RegExp(
  String.raw`${filler}(${anyId})(?:\s?(?:[-–—~]|\.\.|through|to)\s?(${anyId}))?(?![a-z\d])(?:[*_\x60]{0,2} ?\([^()]{0,200}\))?`,
  'iy',
);
/** What follows a number that is a task's, and no amount. */
const endOfList = /\s{0,3}(?:$|[.,;:)\]_*&+]|and\b|being\b|complet)/iy;

export interface StatedOrder {
  after: Span[];
  before: Span[];
}

/** The tasks that one item says it comes after or before. `own` is its own number, which theirs resemble. */
export function orderIn(text: string, own: string | undefined): StatedOrder {
  const order: StatedOrder = { after: [], before: [] };
  const ownLetters = own === undefined ? undefined : lettersOf(own);
  for (const { 0: words, 1: negation, 2: isSure, 3: comesBefore, index } of text.matchAll(phrase)) {
    if (negation !== undefined) continue;
    let saysTask = false;
    nextSpan.lastIndex = index + words.length;
    for (let match; (match = nextSpan.exec(text));) {
      const [, between = '', first = '', last] = match;
      saysTask ||= /task/i.test(between);
      endOfList.lastIndex = nextSpan.lastIndex;
      const isAlike = lettersOf(first) === ownLetters;
      const isTask = /^\d/.test(first)
        ? saysTask || (isSure !== undefined && isAlike && endOfList.test(text))
        : isAlike || saysTask || (isSure !== undefined && /^#|-/.test(first));
      if (!isTask) break;
      order[comesBefore === undefined ? 'after' : 'before'].push(spanOf(first, last));
    }
  }
  return order;
}

const spans = new RegExp(String.raw`\b(${specKitId})(?:\s?(?:[-–—~]|\.\.|through)\s?(${specKitId}|\d{3,5}))?\b`, 'g');
const connector = /(→|->|\b(?:blocks?|before|then|depends? on|blocked by|after|requires?)\b)/i;
const backwards = /depend|blocked|after|require/i;

/** Pairs of earlier and later tasks in a line of spec-kit's notes, such as "Tests (T004-T007) before T008". */
export function orderInNote(line: string): { earlier: Span[]; later: Span[] }[] {
  const pairs: { earlier: Span[]; later: Span[] }[] = [];
  for (const sentence of line.split(/;|\|\s|\.\s/)) {
    if (/\b(not|no|never)\b|n['’]t\b/i.test(sentence)) continue;
    const parts = sentence.split(connector);
    let left = parts[0] ?? '';
    for (let at = 1; at < parts.length; at += 2) {
      const [word = '', rest = '', nextWord] = parts.slice(at, at + 3);
      // In "T2 after T1, T4 after T3", a comma starts the next statement. In a chain of arrows it only lists.
      const comma = nextWord === undefined || /→|->|then/i.test(nextWord) ? -1 : rest.lastIndexOf(',');
      const subject = spansIn(left);
      const object = spansIn(comma < 0 ? rest : rest.slice(0, comma));
      pairs.push(backwards.test(word) ? { earlier: object, later: subject } : { earlier: subject, later: object });
      left = rest.slice(comma + 1);
    }
  }
  return pairs.filter(({ earlier, later }) => earlier.length > 0 && later.length > 0);
}

function spansIn(text: string): Span[] {
  return Array.from(text.matchAll(spans), ([, first = '', last]) => spanOf(first, last));
}

/** The end of T004-007 leaves its letter out. */
function spanOf(first: string, last: string | undefined): Span {
  return { first, last: last !== undefined && /^\d/.test(last) ? lettersOf(first) + last : last };
}

function lettersOf(id: string): string {
  return id.slice(0, id.search(/\d/)).toUpperCase();
}
