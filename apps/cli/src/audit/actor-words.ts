import type { Actor } from '#contract/results';

/** A member, and the agent session if the call named one. */
export function actorInWords({ member, keyId, session }: Actor): string {
  return session === null || session === keyId ? member : `${member} (${session.slice(session.indexOf(':') + 1)})`;
}
