import { quoted } from '#contract/refusal';
import { commonStatus } from './common-words.js';
import type { UserMap } from './user-map.js';

// People set work aside in words, where their tool has no status for it or they did not use it.

/** These say so with more words after them too: "Waiting for legal", "blocked-upstream". */
const opening =
  /^(blocked|on hold|deferred|postponed|paused|suspended|waiting (for|on)|awaiting|en attente|bloqué|en espera|esperando|bloquead[oa]|aguardando|warten? auf|wartet auf|blockiert|in attesa|bloccat[oa]|ожидани[ея]|ожидает)(?![\p{L}\p{N}])/iu;

/** Whether a status, a label or a remark means "not now" or "not at all". */
export function meansSetAside(words: string): boolean {
  const text = words
    .slice(0, 200)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
  const status = text === '' ? undefined : commonStatus(text);
  return status === 'blocked' || status === 'canceled' || opening.test(text);
}

/** Why a label, or a milestone or board column that serves as one, keeps an issue back. */
export function setAsideByLabel(labels: string[], map: UserMap): string | undefined {
  const label = labels.find((text) => {
    const mapped = map.statuses.get(text);
    if (mapped !== undefined) return mapped === 'blocked' || mapped === 'canceled';
    const words = text.replace(/^\W{0,5}(status|state|s|resolution)[\s:/_-]+/i, '');
    // As labels, these name a topic as often as a state.
    return !/^(triage|archive|ideas?)$/i.test(words) && meansSetAside(words);
  });
  return label === undefined ? undefined : `it is marked ${quoted(label)}`;
}

const remarks = [
  /[([]([^()[\]]{1,200})[)\]]/g,
  /^([^:]{1,40}):/g,
  /\s[-–—]\s([^–—()]{1,60})\)?$/g,
  /(?:^|\s)[#@](\p{L}[\p{L}-]{0,30})/gu,
];

/** The remark that sets a title's work aside, as in "Sync (deferred)", "On hold: sync" or "Sync #someday". */
export function setAsideRemark(title: string): string | undefined {
  return remarks
    .flatMap((pattern) => Array.from(title.matchAll(pattern), ([, remark = '']) => remark))
    .flatMap((remark) => remark.split(/:|\s[-–—]\s/, 1))
    .find(meansSetAside)
    ?.trim();
}
