import { stripVTControlCharacters } from 'node:util';
import { ForgeFault } from '../port.js';
import type { FaultKind } from '../port.js';

export interface Answer {
  status: number;
  headers: Record<string, string | undefined>;
  data: unknown;
}

/** A fault that the forge's answer caused. Adapters read the status where it means more for one route. */
export class Refusal extends ForgeFault {
  constructor(
    kind: FaultKind,
    message: string,
    readonly status: number,
    readonly reason: string,
    details?: ConstructorParameters<typeof ForgeFault>[2],
  ) {
    super(kind, message, details);
  }
}

const defaultPauseMs = 60_000;
// GitHub's longest window is an hour. A wrong header must not stop the rounds for longer.
const maxPauseMs = 61 * 60_000;

export function refusalOf(answer: Answer, request: { method: string; url: string; secret: string }): Refusal {
  const { status, headers } = answer;
  const { host, pathname, origin } = new URL(request.url);
  const reason = reasonOf(answer.data, request.secret);
  const said = `${host} answered ${status} to ${request.method} ${pathname}${reason && ` (${reason})`}.`;
  const refusal = (kind: FaultKind, advice: string, details = {}): Refusal =>
    new Refusal(kind, `${said} ${advice}`.trim(), status, reason, details);

  const limited = headers['x-ratelimit-remaining'] === '0' || headers['retry-after'] || /rate limit/i.test(reason);
  if (status === 429 || (status === 403 && limited)) return refusal('rate-limit', '', { retryAt: retryTime(answer) });
  if (status >= 500 || status === 408)
    return refusal('outage', '', headers['retry-after'] ? { retryAt: retryTime(answer) } : {});
  if (status === 401)
    return refusal('bad-credential', 'The credential is wrong, expired or revoked. Connect again with a new one.');
  if ([403, 423, 451].includes(status))
    return refusal('forbidden', "Check the credential's permissions, and that the repository is not archived.");
  if (status === 404 || status === 410) {
    // A proxy whose forge is away answers 404 too, but with a page.
    if (typeof answer.data === 'string' && answer.data !== '' && !/^not found\.?\s*$/i.test(answer.data))
      return refusal('outage', "That is not the API's answer. Check the forge's address.");
    return refusal('gone', 'It was deleted, or the credential cannot see it.');
  }
  if (status >= 400) return refusal('invalid', '');

  const location = headers.location ?? '';
  const target = URL.canParse(location, request.url) ? new URL(location, request.url) : null;
  const movedTo = target ? (target.origin + target.pathname).replaceAll(request.secret, '***') : 'nowhere';
  if (target?.origin === origin && /\/repos(itories)?\//.test(target.pathname))
    return refusal('moved', `It has moved to ${movedTo}.`, { movedTo });
  return refusal(
    'outage',
    `It redirects to ${movedTo}, and Dibs does not follow. If the forge is there now, connect with that address.`,
  );
}

/** The forge's own words, on one short line. A proxy's error page is left out. */
function reasonOf(data: unknown, secret: string): string {
  const { message, errors } = (data ?? {}) as { message?: unknown; errors?: unknown };
  const details = (Array.isArray(errors) ? errors : []).map((error: string | Record<string, string> | null) =>
    typeof error === 'string' ? error : (error?.message ?? [error?.field, error?.code].join(' ')),
  );
  const words = [message, ...details].filter((each) => typeof each === 'string' && each.trim() !== '').join(': ');
  return stripVTControlCharacters(words.replaceAll(secret, '***'))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, 300);
}

/** The forge names times by its own clock, which may differ from this machine's. */
function retryTime({ headers }: Answer): number {
  const forgeNow = Date.parse(headers.date ?? '') || Date.now();
  const after = headers['retry-after'];
  let pauseMs = NaN;
  if (after) pauseMs = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - forgeNow;
  else if (headers['x-ratelimit-remaining'] === '0')
    pauseMs = (Number(headers['x-ratelimit-reset']) + 1) * 1000 - forgeNow;
  return Date.now() + (Number.isNaN(pauseMs) ? defaultPauseMs : Math.min(Math.max(pauseMs, 1000), maxPauseMs));
}
