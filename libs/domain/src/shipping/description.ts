import type { GateSummary } from '#contract/operations/jobs';
import { maskSecrets } from '../model/masking.js';
import { excerpt } from '../model/words.js';

/** All that a pull request says of its issue. */
export interface Account {
  identifier: string;
  title: string;
  body: string;
  /** What its author said of the work. */
  outcome: string;
  head: string;
  shippedIn: number;
  authors: string[];
  gates: Pick<GateSummary, 'gate' | 'outcome'>[];
  wasAccepted: boolean;
  /** The same issue on the forge, as `#7` or `OWNER/REPO#7`. */
  closes: string | null;
  /** Its page in the Dash. */
  url: string | null;
}

const maxTitleCharacters = 200;
const maxTextCharacters = 12_000;
const sectionEnd = '<!-- /dibs -->';
/** It shows as nothing, and keeps a forge from reading a word as an order. */
const wordJoiner = '\u2060';

const closingKeyword =
  /\b(clos|fi|resolv|reope)(e[sd]?|x|xe[sd]|n|ns|ned)(?=\W{1,9}(?:[\w./-]{0,200}[#!]\d|https?:|GH-\d))/gi;

/** Such as `[skip ci]`. In a title it would keep the checks from running, and after the merge those of the base. */
const skipMark = /(\[|\*\*\*)(?=(?:skip|no|ci|actions)[ _-][\w ]{1,20}(?:\]|\*\*\*))/gi;

export function pullRequestTitle({ identifier, title }: Pick<Account, 'identifier' | 'title'>): string {
  const line = excerpt(
    maskSecrets(title)
      .replace(/[\p{Cc}\s]+/gu, ' ')
      .trim(),
    maxTitleCharacters,
  );
  return `${identifier}: ${withoutOrders(line).replace(/@(?=\w)/g, `@${wordJoiner}`)}`;
}

/** The last line of a squash tells Dibs that the commit is merged, though the base's history lacks it. */
export function mergeMessage(head: string, method: string): string {
  return method === 'squash' ? `Squash-of: ${head}` : `Merges commit ${head}.`;
}

/** Whether a pull request's body was written for that shipment. */
export function describes(body: string, shipment: Pick<Account, 'identifier' | 'shippedIn'>): boolean {
  return body.includes(sectionStart(shipment));
}

/** `present` with Dibs's section put in or renewed. What people wrote around that stays. */
export function pullRequestBody(account: Account, present = ''): string {
  const start = present.search(new RegExp(`<!-- dibs ${account.identifier} \\d+ -->`));
  const end = present.indexOf(sectionEnd, start);
  if (start < 0 || end < 0) return `${present}\n\n${sectionOf(account)}`.trim();
  return present.slice(0, start) + sectionOf(account) + present.slice(end + sectionEnd.length);
}

function sectionStart({ identifier, shippedIn }: Pick<Account, 'identifier' | 'shippedIn'>): string {
  return `<!-- dibs ${identifier} ${shippedIn} -->`;
}

function sectionOf(account: Account): string {
  const { identifier, title, body, outcome, head, authors, gates, wasAccepted, closes, url } = account;
  const results = [
    ...gates.map(({ gate, outcome }) => `${gate}: ${outcome}`),
    ...(wasAccepted ? ['review in Dibs: accepted'] : []),
    "screening, for all of the issue's work and nothing else: passed",
  ];
  const wasTested = gates.some(({ gate, outcome }) => gate === 'verify' && outcome === 'passed');
  return [
    sectionStart(account),
    closes !== null && `Closes ${closes}`,
    `### Issue ${url ? `[${identifier}](${url})` : identifier}`,
    asText(`${title}\n\n${body}`),
    '### Outcome',
    outcome.trim() ? asText(outcome) : 'Its author left no note.',
    '### Gates',
    `For ${head}, handed over by ${authors.map((name) => `\`${name}\``).join(' and ')}:`,
    results.map((result) => `- ${result}`).join('\n'),
    !wasTested && 'No runner has tested this commit.',
    sectionEnd,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A fence that the text cannot end keeps it from mentioning anyone, hiding anything or loading an image. */
function asText(given: string): string {
  const text = withoutOrders(excerpt(maskSecrets(given).trim(), maxTextCharacters))
    .replaceAll('<!--', `<${wordJoiner}!--`)
    .replace(/`(?=``)/g, `\`${wordJoiner}`);
  return `\`\`\`text\n${text}\n\`\`\``;
}

/** A merge may copy the text into a commit message, where no fence counts. */
function withoutOrders(text: string): string {
  return text.replace(closingKeyword, `$1${wordJoiner}$2`).replace(skipMark, `$1${wordJoiner}`);
}
