import { existsSync, rmSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { RoleAccess } from '#agent/home/org-settings';
import type { GateName } from '#contract/operations/jobs';
import { replaceFile } from '#workspace/files';
import { type EnvironmentChange, noPrompts } from '#workspace/repository/git';
import { shellWords } from '#workspace/shell-words';
import { StreamMask } from '../commands/stream-mask.js';
import { forgeSecretsIn, tokenVariables, withoutForgeLogins } from './forge-variables.js';
import { outerFile, overridesFile, readUserGit, secretsIn, type UserGit } from './git-settings.js';
import { type ForgeAccess, RoleToken, siteOf } from './role-token.js';

const renewEveryMs = 20 * 60_000;
/** A shorter password may be an everyday word. In a URL it is masked by its shape. */
const shortestSecret = 8;

/** What a job under an org chart may do on the forge: what its role may, and nothing as the user. */
export class JobAccess {
  /** Every token that the job has had, and those of the user's that it could come upon. It grows. */
  readonly secrets = new Set<string>();
  private readonly forge: ForgeAccess | undefined;
  private readonly token: RoleToken | undefined;
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private renewal: NodeJS.Timeout | undefined;
  private hasWarned = false;

  constructor(
    /** Null for an issue that is routed to none. */
    readonly role: string | null,
    readonly access: RoleAccess | undefined,
    /** Commands may read it, and must not be able to write to it. */
    private readonly folder: string,
    signal: AbortSignal,
    private readonly warn: (text: string) => void,
  ) {
    this.forge = access?.forge === 'user' ? undefined : access;
    this.token = this.forge && new RoleToken(role!, this.forge);
    this.signal = AbortSignal.any([signal, this.closing.signal]);
  }

  /** Whether the runner itself pushes, and opens a pull request, with the user's login. */
  get deliversAsUser(): boolean {
    return this.role === null || this.access?.forge === 'user';
  }

  /** Makes the role the author of a commit. */
  readonly asAuthor: EnvironmentChange = (env) => ({ ...env, ...this.identity('AUTHOR') });

  /** For a command of that step. */
  async environmentAt(step: GateName, checkout: string): Promise<EnvironmentChange> {
    if (step === 'deliver' && this.deliversAsUser) return (env) => env;
    const change = await this.environmentFor(checkout);
    // A project's tests may make commits of their own, and expect their own names on them.
    const identity = step === 'work' && { ...this.identity('AUTHOR'), ...this.identity('COMMITTER') };
    return (env) => ({ ...change(env), ...identity });
  }

  /** For one stream of a command's output. */
  mask(): StreamMask {
    return new StreamMask(() => [...this.secrets].map((secret) => [secret, '[masked]']));
  }

  /** For a command or a push in that checkout. It writes the files anew, so nothing that was done to them lasts. */
  async environmentFor(checkout: string): Promise<EnvironmentChange> {
    const user = await readUserGit(checkout);
    this.noteUsersSecrets(user);
    const token = await this.writeGitSettings(user);
    // A running command's git reads the file again at each call, and so outlasts a token.
    clearInterval(this.renewal);
    if (this.forge?.forge === 'github')
      this.renewal = setInterval(() => void this.writeGitSettings(user).catch(() => undefined), renewEveryMs).unref();

    const include = `include.path=${join(this.folder, 'git-overrides')}`;
    return (env) => ({
      ...withoutForgeLogins(env, [...forgeSecretsIn(env), ...secretsIn([...user.outer, ...user.own]).filter(isLong)]),
      ...noPrompts,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: join(this.folder, 'git-user'),
      // Not GIT_CONFIG_KEY_0: some agents keep variables with KEY in their name from the commands that they run.
      GIT_CONFIG_PARAMETERS: `'${include.replaceAll("'", String.raw`'\''`)}'`,
      GH_CONFIG_DIR: join(this.folder, 'gh'),
      GLAB_CONFIG_DIR: join(this.folder, 'glab'),
      ...this.withoutTeaLogins(env),
      ...(token && tokenVariables(this.forge!, token)),
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    clearInterval(this.renewal);
    rmSync(this.folder, { recursive: true, force: true });
    if (this.token && !(await this.token.revoke()))
      this.warn(`GitHub did not revoke the token of the role ${this.role}. It ends by itself within an hour.`);
  }

  private identity(part: 'AUTHOR' | 'COMMITTER'): Record<string, string> {
    if (this.role === null) return {};
    return {
      [`GIT_${part}_NAME`]: this.role,
      [`GIT_${part}_EMAIL`]: this.access?.email ?? `${this.role}@dibs.invalid`,
    };
  }

  private noteUsersSecrets({ outer, own }: UserGit): void {
    for (const secret of [...secretsIn([...outer, ...own]), ...forgeSecretsIn(process.env)].filter(isLong))
      this.secrets.add(secret);
    if (this.hasWarned || secretsIn(own).length === 0) return;
    this.hasWarned = true;
    this.warn(
      "This repository's own git settings hold a password or token. The job's git does not use it, but a worker can " +
        'read it. Move it to a credential helper.',
    );
  }

  /** Resolves to the role's token. */
  private async writeGitSettings(user: UserGit): Promise<string | undefined> {
    const token = await this.token?.current(this.signal);
    this.closing.signal.throwIfAborted();
    const basic = Buffer.from(`x-access-token:${token}`).toString('base64');
    if (token) this.secrets.add(token).add(basic);
    const { forge } = this;
    const login = forge && { site: siteOf(forge), repository: forge.repository, authorization: `Basic ${basic}` };
    replaceFile(join(this.folder, 'git-user'), outerFile(user), 0o600);
    replaceFile(join(this.folder, 'git-overrides'), overridesFile(user, login), 0o600);
    return token;
  }

  /** `tea` has no variable for its own folder, and the agents need the XDG_CONFIG_HOME that it shares with them. */
  private withoutTeaLogins({ PATH = '' }: NodeJS.ProcessEnv): { PATH?: string } {
    const tea = PATH.split(delimiter)
      .map((folder) => join(folder, 'tea'))
      .find((path) => isAbsolute(path) && existsSync(path));
    if (!tea) return {};
    const script = `#!/bin/sh\nXDG_CONFIG_HOME=${shellWords([this.folder])} exec ${shellWords([tea])} "$@"\n`;
    replaceFile(join(this.folder, 'bin', 'tea'), script, 0o700);
    // Without it, tea would fall back to ~/.tea.
    replaceFile(join(this.folder, 'tea', 'config.yml'), 'logins: []\n', 0o600);
    return { PATH: [join(this.folder, 'bin'), PATH].join(delimiter) };
  }
}

const isLong = (secret: string): boolean => secret.length >= shortestSecret;
