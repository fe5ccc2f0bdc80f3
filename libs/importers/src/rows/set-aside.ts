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

/** On a label or in a title, these name a part of the product as often as a state. */
const topic = /^(triage|archive|drafts|ideas?)$/i;

/** The user's `--map status:` has the last word. */
function marksSetAside(text: string, map: UserMap, isState: (words: string) => boolean): boolean {
  const mapped = map.statuses.get(text);
  if (mapped !== undefined) return mapped === 'blocked' || mapped === 'canceled';
  const words = text.replace(/^\W{0,5}(status|state|s|resolution)[\s:/_-]+/i, '');
  return !topic.test(words) && isState(words);
}

/** Why a label, or a milestone or board column that serves as one, keeps an issue back. */
export function setAsideByLabel(labels: string[], map: UserMap): string | undefined {
  const label = labels.find((text) => marksSetAside(text, map, meansSetAside));
  return label === undefined ? undefined : `it is marked ${quoted(label)}`;
}

/** "Blocked users" and "Deferred loading" are things, where "Blocked by legal" and "Deferred to May" are states. */
const beforeNoun =
  /^(blocked|deferred|postponed|paused|suspended) (?!(by|on|upstream|until|till|to|for|pending|due|since|because|while|\w+ly)\b)\p{L}/iu;

function isStateAndNoThing(words: string): boolean {
  return meansSetAside(words) && !beforeNoun.test(words);
}

const remarks = [
  // Brackets right after a word are code or a scope, as in "fix(draft): ...".
  { pattern: /(?<![\p{L}\p{N}])[([]([^()[\]]{1,200})[)\]]/gu, isState: meansSetAside },
  { pattern: /^([^:]{1,40}):/g, isState: isStateAndNoThing },
  { pattern: /\s[-–—]\s([^–—()]{1,60})\)?$/g, isState: isStateAndNoThing },
  // A tag stands at either end, or before another. Inside a sentence, "@deferred" is code.
  { pattern: /(?:^[#@]|\s[#@](?=\S{1,60}(?:$|\s[#@+])))(\p{L}[\p{L}-]{0,30})/gu, isState: meansSetAside },
];

/** The remark that sets a title's work aside, as in "Sync (deferred)", "On hold: sync" or "Sync #someday". */
export function setAsideRemark(title: string, map: UserMap): string | undefined {
  for (const { pattern, isState } of remarks) {
    for (const [, whole = ''] of title.matchAll(pattern)) {
      const remark = whole.split(/:|\s[-–—]\s/, 1)[0]!.trim();
      if (marksSetAside(remark, map, isState)) return remark;
    }
  }
  return undefined;
}
