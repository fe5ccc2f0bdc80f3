import { limits } from '#contract/limits';
import type { ForgeConnection } from '#contract/operations/forge';
import type { Outlet } from '#domain/mirror/send-out';
import { maskSecrets } from '#domain/model/masking';
import { kindOfSecretIn } from '../pasted-secrets/rules.js';
import { windowsOf } from '../pasted-secrets/warning.js';

/** GitHub takes 65,536 characters, of which the marker needs some. */
const room = {
  github: { bodyCharacters: 65_000, labelCharacters: 50 },
  gitea: { bodyCharacters: limits.bodyBytes, labelCharacters: limits.labelCharacters },
};

export function outletOf({ kind }: ForgeConnection): Outlet {
  return { ...room[kind], screen };
}

/** The rules that find a secret do not say where all of it is, so a text in which they still find one stays here. */
function screen(text: string): string | undefined {
  const masked = maskSecrets(text);
  return [...windowsOf(masked)].some((window) => kindOfSecretIn(window)) ? undefined : masked;
}
