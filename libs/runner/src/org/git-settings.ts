import { fields, git } from '#workspace/repository/git';

// The git settings of a job that must not use the user's forge login.

type Setting = [key: string, value: string];

/** What git would use in a checkout, for the user. */
export interface UserGit {
  /** Those of the system, the user and the environment, with their includes resolved. */
  outer: Setting[];
  /** The repository's own, which no job can be kept from reading. */
  own: Setting[];
  /** Each remote's addresses after the user's rewrites, by `NAME fetch` and `NAME push`. */
  addresses: Map<string, string>;
}

/** How a role signs in. */
export interface GitLogin {
  site: string;
  /** `OWNER/REPO`, by which a remote under an SSH alias is known. */
  repository?: string;
  authorization: string;
}

const loginSection = /^(include|includeif|credential|sendemail|imap|github|hub|gitlab|gitea|tea)\./;
const loginName = /\.(extraheader|cookiefile|askpass|sshcommand|signingkey)$|(token|password|secret)$/;
const sshAddress = /^(?:(?:git\+)?ssh:\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?\/|(?:[^@/]+@)?([^:/]+):(?!\/\/|:)\/?)(.*)$/;
const userInUrl = /^(https?:\/\/)([^/]*)@/i;
/** A user's name alone is no secret, but a token may stand in its place. */
const shortestToken = 20;

export async function readUserGit(folder: string): Promise<UserGit> {
  const [listed, remotes] = await Promise.all([
    git(folder, ['config', '--list', '--show-scope', '-z']),
    git(folder, ['remote', '--verbose']),
  ]);
  const found: UserGit = { outer: [], own: [], addresses: new Map() };
  for (const [, scope, key, value = 'true'] of listed.matchAll(/([^\0]+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g))
    found[scope === 'local' || scope === 'worktree' ? 'own' : 'outer'].push([key!, value]);
  for (const line of fields(remotes, '\n')) {
    const [, name, address, use] = /^(\S+)\t(.*) \((fetch|push)\)/.exec(line) ?? [];
    if (address) found.addresses.set(`${name} ${use}`, address);
  }
  return found;
}

/** The passwords, tokens and headers in those settings. */
export function secretsIn(settings: Setting[]): string[] {
  return settings.flatMap(([key, value]) => {
    if (/\.extraheader$/.test(key)) return /^authorization:\s*\w+\s+(\S{8,})/i.exec(value)?.[1] ?? [];
    if (!/^(remote|url|submodule)\./.test(key)) return [];
    return [key.replace(/^url\./, ''), value].flatMap((address) => {
      const [user = '', password = ''] = userInUrl.exec(address)?.[2]!.split(':') ?? [];
      return user.length >= shortestToken && password.length < shortestToken ? user : password || [];
    });
  });
}

/** A file to use in place of the system's and the user's. */
export function outerFile({ outer }: UserGit): string {
  const leadsToLogin = (key: string): boolean => {
    const address = /^url\.(.*)\.\w+$/s.exec(key)?.[1];
    if (address !== undefined) return userInUrl.test(address) || sshAddress.test(address);
    return loginSection.test(key) || loginName.test(key);
  };
  return fileOf(outer.filter(([key]) => !leadsToLogin(key)));
}

/** A file to be read last, so that it outranks the repository's own settings. */
export function overridesFile(user: UserGit, login: GitLogin | undefined): string {
  const cookieKeys = [...user.outer, ...user.own].flatMap(([key]) => (/^http\..*cookiefile$/.test(key) ? key : []));
  return fileOf([
    ['credential.helper', ''],
    // SSH would find the user's keys without an agent too.
    ['protocol.ssh.allow', 'never'],
    ['commit.gpgsign', 'false'],
    ['tag.gpgsign', 'false'],
    ['push.gpgsign', 'false'],
    ...cookieKeys.map((key): Setting => [key, '']),
    ...headers(user, login),
    ...rewrites(user, login),
  ]);
}

/**
 * A header of our own, even an empty one, keeps curl from sending what it finds in .netrc or in a URL. Git heeds only
 * the setting that matches an address most closely, so each of the user's is answered under its own name.
 */
function headers({ outer, own, addresses }: UserGit, login: GitLogin | undefined): Setting[] {
  const named = [...outer, ...own].flatMap(([key]) => /^http\.(.+)\.extraheader$/s.exec(key)?.[1] ?? []);
  const hosts = [...addresses.values()].flatMap((address) => /^https?:\/\/[^/]+/i.exec(withoutUser(address)) ?? []);
  // Later ones win among equals, so the forge's own comes last.
  const scopes = new Set([...hosts, ...named].filter((scope) => scope !== login?.site));
  return [
    ['http.extraheader', ''],
    ...[...scopes, ...(login ? [login.site] : [])].flatMap((scope): Setting[] => {
      const isForge = login && `${withoutUser(scope)}/`.startsWith(`${login.site}/`);
      return [
        [`http.${scope}.extraheader`, ''],
        [`http.${scope}.extraheader`, isForge ? `Authorization: ${login.authorization}` : 'Authorization:'],
      ];
    }),
  ];
}

/** Each remote goes where it goes for the user, but over HTTP where that is the role's forge. */
function rewrites({ own, addresses }: UserGit, login: GitLogin | undefined): Setting[] {
  const host = login && new URL(login.site).hostname;
  const targetOf = (address = ''): string | undefined => {
    const [, urlHost, scpHost, path] = sshAddress.exec(address) ?? [];
    if (path === undefined) return withoutUser(address);
    const isRepository = path.replace(/\.git\/?$/, '').toLowerCase() === login?.repository?.toLowerCase();
    return login && ((urlHost ?? scpHost) === host || isRepository) ? `${login.site}/${path}` : undefined;
  };
  const remotes = own.flatMap(([key, written]): Setting[] => {
    const [, name, kind] = /^remote\.(.+)\.(url|pushurl)$/.exec(key) ?? [];
    // To rewrite an address with a password would be to copy the password.
    if (!name || userInUrl.test(written) || own.filter(([other]) => other === key).length > 1) return [];
    const [fetch, push] = ['fetch', 'push'].map((use) => targetOf(addresses.get(`${name} ${use}`)));
    const target = kind === 'url' ? fetch : push;
    return [
      ...(target && target !== written ? [[`url.${target}.insteadof`, written] as Setting] : []),
      ...(kind === 'url' && push && push !== fetch ? [[`url.${push}.pushinsteadof`, written] as Setting] : []),
    ];
  });
  // For submodules and dependencies on the same forge.
  const others = login ? [`git@${host}:`, `ssh://git@${host}/`] : [];
  return [...remotes, ...others.map((start): Setting => [`url.${login!.site}/.insteadof`, start])];
}

function withoutUser(address: string): string {
  return address.replace(userInUrl, '$1');
}

function fileOf(settings: Setting[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const entries = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key)!;
    return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
  });
  return entries.join('');
}
