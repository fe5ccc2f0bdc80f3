import type { InvitationInfo } from '#contract/operations/people';
import { pageToken, post, sessionHeaders } from './api.js';

async function startSession<Answer>(route: string, code: string): Promise<Answer> {
  const answer = await post<Answer & { token: string }>(route, { code }, sessionHeaders());
  pageToken.set(answer.token);
  return answer;
}

/** Trades the code of a link from `dibs dash` for a session. Resolves to what went wrong, if anything did. */
export async function signInFromLink(): Promise<string | undefined> {
  const code = /^#signin=(.+)$/.exec(location.hash)?.[1];
  if (code === undefined) return undefined;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    await startSession('sign-in', code);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

export async function signInWithKey(signInKey: string): Promise<void> {
  await startSession('sign-in-with-key', signInKey);
}

/** It stays in the address until it is used, so that a chat's own browser can hand the link on to the usual one. */
export function invitationInLink(): string | undefined {
  return /^#join=([\w-]*)/.exec(location.hash)?.[1];
}

export function describeInvitation(code: string): Promise<InvitationInfo> {
  return post('invitation', { code }, {});
}

/** Resolves to the new sign-in key. */
export async function join(code: string): Promise<string> {
  const { signInKey } = await startSession<{ signInKey: string }>('join', code);
  history.replaceState(null, '', '/');
  return signInKey;
}

export async function signOut(): Promise<void> {
  await post('sign-out', {}, sessionHeaders());
  pageToken.forget();
  // Drafts are kept there, and are not for whoever signs in next.
  sessionStorage.clear();
  location.assign('/');
}
