import { createAppAuth } from '@octokit/auth-app';
import { z } from 'zod';
import { apiRoot, repositoryPath } from '../address.js';
import { Api, ignored, unless } from '../http/api.js';
import { ForgeFault, isFault } from '../port.js';
import type { ForgeOptions, GitHubApp } from '../port.js';
import { time } from '../shapes.js';
import { GitHubSender } from './sender.js';
import type { TokenSource } from './sender.js';

export interface Installation {
  url?: string;
  /** `OWNER/REPO`. */
  repository: string;
  app: GitHubApp;
}

export interface InstallationToken {
  token: string;
  /** ISO 8601, about an hour from now. */
  expiresAt: string;
}

type Permissions = Record<string, string>;

/** A token for this one repository that has only these permissions, such as `{ contents: 'write' }`. */
export async function installationToken(
  { permissions, ...installation }: Installation & { permissions: Permissions },
  options: ForgeOptions = {},
): Promise<InstallationToken> {
  // GitHub would take an empty list for all that the App has.
  if (Object.keys(permissions).length === 0)
    throw new ForgeFault('invalid', 'Name at least one permission for the token, such as contents: read.');
  return new AppTokens(installation, options).create(permissions);
}

/** Ends a token before its hour is over. One that has ended already is no fault. */
export async function revokeToken(url: string | undefined, token: string, options: ForgeOptions = {}): Promise<void> {
  const root = apiRoot({ kind: 'github', url });
  const sender = new GitHubSender(root, { token: () => Promise.resolve(token) }, { ...options, paceWrites: false });
  await new Api(root, sender)
    .write('DELETE', '/installation/token', undefined, ignored)
    .catch(unless(['bad-credential'], undefined));
}

const renewalMarginMs = 5 * 60_000;

/** An App's tokens for one repository, each kept until shortly before it ends. */
export class AppTokens implements TokenSource {
  /** Signed in as the App itself, which can do little but make tokens. */
  private readonly api: Api;
  private readonly path: string;
  private readonly repository: string;
  private readonly installationId: number | undefined;
  private slug: string | undefined;
  #current: InstallationToken | undefined;

  constructor({ url, repository, app }: Installation, options: ForgeOptions) {
    const root = apiRoot({ kind: 'github', url });
    // Making a token is no write of content, and needs no pacing.
    this.api = new Api(root, new GitHubSender(root, { token: () => signAs(app) }, { ...options, paceWrites: false }));
    this.path = repositoryPath(repository);
    this.repository = repository;
    this.installationId = app.installationId;
  }

  async token(): Promise<string> {
    if (!this.#current || Date.parse(this.#current.expiresAt) - Date.now() < renewalMarginMs)
      this.#current = await this.create();
    return this.#current.token;
  }

  discard(): void {
    this.#current = undefined;
  }

  async login(): Promise<string> {
    this.slug ??= (await this.api.get('/app', z.object({ slug: z.string() }))).slug;
    return `${this.slug}[bot]`;
  }

  async create(permissions?: Permissions): Promise<InstallationToken> {
    try {
      const id =
        this.installationId ?? (await this.api.get(`${this.path}/installation`, z.object({ id: z.number() }))).id;
      const limits = { repositories: [this.repository.split('/')[1]], permissions };
      const shape = z.object({ token: z.string(), expires_at: time });
      const made = await this.api.write('POST', `/app/installations/${id}/access_tokens`, limits, shape);
      return { token: made.token, expiresAt: made.expires_at };
    } catch (error) {
      if (!isFault(error, 'gone', 'moved', 'invalid')) throw error;
      const advice = `Check that the App is installed on ${this.repository}, with the permissions asked for.`;
      throw new ForgeFault('forbidden', `GitHub gave the App no token. ${advice} ${error.message}`);
    }
  }
}

async function signAs({ appId, privateKey }: GitHubApp): Promise<string> {
  try {
    // A key is often saved with a byte order mark, Windows line ends, or on one line with \n for each.
    const key = privateKey.replace(/\\n|\r\n/g, '\n').trim();
    return (await createAppAuth({ appId, privateKey: key })({ type: 'app' })).token;
  } catch {
    throw new ForgeFault(
      'bad-credential',
      "The App's id or private key cannot be used. Give the whole .pem file that GitHub made for it.",
    );
  }
}
