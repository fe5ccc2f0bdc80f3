import { priorities, type Priority } from '#contract/vocabulary';
import { commonPriority } from '../rows/common-words.js';
import type { Word } from '../rows/row.js';
import { minuteOf, sourceKey } from '../rows/source-key.js';

// What an import of a forge's issues and the gateway's mirror of them must read alike.

export const issueUrl =
  /^https?:\/\/(?:api\.)?([^/]+)\/(?:api\/v3\/)?(?:repos\/)?([^/]+\/[^/]+)\/(issues|pulls?)\/(\d+)/i;

/** The keys that an import gives an issue: from a file with addresses, and from one with times only. */
export function importKeysOf(issue: { number: number; url: string; createdAt: string }): string[] {
  const [, host, repository] = issueUrl.exec(issue.url) ?? [];
  const byTime = sourceKey(minuteOf(issue.createdAt), `#${issue.number}`);
  return host === undefined ? [byTime] : [sourceKey(host.toLowerCase(), `${repository}#${issue.number}`), byTime];
}

/** The highest that any label names, as in `P1`, `priority: high`, `high-priority` or `priority/critical-urgent`. */
export function priorityOf(labels: string[], mapped?: { get(label: string): Priority | undefined }): Word<Priority> {
  let best: Word<Priority> = { text: '' };
  const rank = (priority?: Priority): number => (priority ? priorities.indexOf(priority) : priorities.length);
  for (const text of labels) {
    const words = text
      .toLowerCase()
      .split(/[^\p{L}\p{N}]+/u)
      .filter(Boolean);
    const isAboutPriority = words.some((word) => /^(priority|prio|pri|p\d?)$/.test(word));
    const meanings = isAboutPriority
      ? [text, ...words]
      : /^\W*(urgent|critical|high|medium|low)$/i.test(text)
        ? [text]
        : [];
    const means = mapped?.get(text) ?? meanings.map(commonPriority).find(Boolean);
    if (rank(means) < rank(best.means) || (isAboutPriority && best.text === '')) best = { text, means };
  }
  return best;
}
