import { messageForDash } from '#contract/dash-wording';
import { headers } from '#contract/headers';
import type { Input, OperationName, Result } from '#contract/operations';
import { type ErrorBody, Refusal } from '#contract/refusal';

const tokenName = 'dibs-token';
const answerTimeoutMs = 60_000;

/** The page's half of the session's secret. The cookie is the other half, and neither works alone. */
export const pageToken = {
  get: (): string | null => localStorage.getItem(tokenName),
  set: (token: string): void => localStorage.setItem(tokenName, token),
  forget: (): void => localStorage.removeItem(tokenName),
  /** Calls back when another tab signs in, until the result is called. */
  onSetElsewhere(callback: () => void): () => void {
    const listener = ({ key, newValue }: StorageEvent): void => void (key === tokenName && newValue && callback());
    addEventListener('storage', listener);
    return () => removeEventListener('storage', listener);
  },
};

export function sessionHeaders(project?: string): Record<string, string> {
  return { 'dibs-csrf': pageToken.get() ?? '', ...(project && { [headers.project]: encodeURIComponent(project) }) };
}

/** Rejects only with a Refusal. */
export async function post<Answer>(path: string, body: object, sent: Record<string, string>): Promise<Answer> {
  let answer: Answer & Partial<ErrorBody>;
  try {
    const response = await fetch(`/dash/${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...sent },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(answerTimeoutMs),
    });
    answer = (await response.json()) as typeof answer;
  } catch {
    throw new Refusal('UNAVAILABLE', 'The server does not answer. Try again once it is back.', { isUnreachable: true });
  }
  if (answer.error) {
    const refusal = Refusal.fromBody(answer as ErrorBody);
    throw new Refusal(refusal.code, messageForDash(refusal), refusal.facts);
  }
  return answer;
}

export function call<Name extends OperationName>(
  project: string | undefined,
  name: Name,
  input: Input<Name>,
  idempotencyKey?: string,
): Promise<Result<Name>> {
  const sent = { ...sessionHeaders(project), ...(idempotencyKey && { [headers.idempotencyKey]: idempotencyKey }) };
  return post(`api/${name}`, input, sent);
}
