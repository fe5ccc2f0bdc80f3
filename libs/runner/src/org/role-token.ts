import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { homePath } from '#agent/home/home';
import { orgSettingsFile, type RoleAccess, secretFileOf } from '#agent/home/org-settings';
import { Refusal } from '#contract/refusal';
import { isFault } from '#forge/port';
import { decodeText } from '#workspace/files';

export type ForgeAccess = Exclude<RoleAccess, { forge: 'user' }>;

/** GitHub's tokens last an hour, and a command cannot be handed another. So it starts with most of that. */
const leastLifeMs = 50 * 60_000;
/** With pauses that double, that is about four minutes. */
const maxTries = 9;
const revokeTimeoutMs = 5000;

/** A role's token cannot be had. */
export class NoAccess extends Refusal {
  constructor(message: string) {
    super('INVALID', message);
  }
}

/** One job's token for its role. */
export class RoleToken {
  private latest: { token: string; expiresAt: number } | undefined;
  private readonly made: { token: string; expiresAt: number }[] = [];

  constructor(
    private readonly role: string,
    private readonly access: ForgeAccess,
  ) {}

  /** Waits out an outage. Rejects with a NoAccess that says what to mend. */
  async current(signal: AbortSignal): Promise<string> {
    const { access, role } = this;
    if (access.forge === 'gitea') return readSecret(role, access);
    for (let tries = 1; !this.latest || this.latest.expiresAt - Date.now() < leastLifeMs; tries++) {
      const { url, repository, appId, installationId, permissions } = access;
      const app = { appId, installationId, privateKey: readSecret(role, access) };
      const { installationToken } = await import('#forge/github/app-token');
      try {
        const { token, expiresAt } = await installationToken({ url, repository, app, permissions }, { signal });
        this.latest = { token, expiresAt: Date.parse(expiresAt) };
        this.made.push(this.latest);
        return token;
      } catch (error) {
        signal.throwIfAborted();
        if (!isFault(error)) throw error;
        if (tries === maxTries || !['outage', 'rate-limit'].includes(error.kind))
          throw new NoAccess(`GitHub made no token for the role ${role}. ${error.message}`);
        await pause(500 * 2 ** tries, undefined, { signal });
      }
    }
    return this.latest.token;
  }

  /** Ends the tokens that were made for the job, and resolves to whether it could. Gitea's is the role's for good. */
  async revoke(): Promise<boolean> {
    const live = this.made.splice(0).filter(({ expiresAt }) => expiresAt > Date.now());
    if (live.length === 0) return true;
    const { revokeToken } = await import('#forge/github/app-token');
    const options = { signal: AbortSignal.timeout(revokeTimeoutMs) };
    const results = await Promise.allSettled(live.map(({ token }) => revokeToken(this.access.url, token, options)));
    return results.every(({ status }) => status === 'fulfilled');
  }
}

/** Its messages name the file, and never quote it. */
export function readSecret(role: string, access: ForgeAccess): string {
  const path = secretFileOf(access)!;
  const refuse = (cause: string): Refusal =>
    new NoAccess(`${path} ${cause}. Mend that file, or the role ${role} in ${homePath(orgSettingsFile)}.`);
  let text: string;
  try {
    text = decodeText(readFileSync(path)).trim();
  } catch (error) {
    throw refuse(`cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
  if (access.forge === 'gitea' && !/^[\w.-]{16,1000}$/.test(text)) throw refuse('must hold a token and nothing else');
  if (access.forge === 'github' && !text.includes('PRIVATE KEY-----'))
    throw refuse("must hold the App's private key, as the .pem file from GitHub does");
  return text;
}

/** Where git and a browser reach the forge, without a slash at the end. */
export function siteOf({ url = 'https://github.com' }: ForgeAccess): string {
  const { origin, pathname } = new URL(url);
  const site = origin.replace(/\/\/(?:api|www)\.(github\.com|[^.]+\.ghe\.com)$/, '//$1');
  return site + pathname.replace(/\/+$/, '').replace(/\/api\/v[13]$/, '');
}
