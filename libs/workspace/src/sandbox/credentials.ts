import { userInfo } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { maskSecrets } from '#domain/model/masking';
import { namesIn, readIfPresent } from '../files.js';
import { reachable } from './mounts.js';
import { configHome, dataHome, fromHome, userHome } from './user-folders.js';

const inHome = [
  ...['.ssh', '.gnupg', '.1password', '.password-store', '.keychain', '.netrc', '.authinfo', '.authinfo.gpg'],
  ...['.git-credentials', '.git-credential-cache', '.gcm', '.tea', '.copilot', '.npmrc', '.pypirc', '.pgpass'],
  ...['.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials', '.composer/auth.json'],
  ...['.aws', '.azure', '.kube', '.docker', '.colima', '.lima', '.vault-token'],
  ...['.bash_history', '.zsh_history', '.mozilla', '.Xauthority'],
];
const inConfig = [
  ...['git/credentials', 'gh', 'hub', 'glab-cli', 'tea', 'github-copilot', 'composer/auth.json'],
  ...['gcloud', 'op', 'google-chrome', 'chromium'],
];
const inData = ['keyrings', 'kwalletd', 'forgejo-cli', 'fish/fish_history', 'dibs'];
const namedByVariables = ['SSH_AUTH_SOCK', 'GNUPGHOME', 'GH_CONFIG_DIR', 'GLAB_CONFIG_DIR', 'NETRC', 'PGPASSFILE'];

/** Where the user's logins lie. Each need not exist. */
export function credentialPaths(): string[] {
  const home = userHome();
  const ssh = join(home, '.ssh');
  const sshConfig = reachable(() => readIfPresent(join(ssh, 'config'))) ?? '';
  const identities = [...sshConfig.matchAll(/^\s*Identity(?:File|Agent)[\s=]+"?(.*?)"?\s*$/gim)];
  return [
    // Ssh goes by the account's home folder, whatever HOME says.
    reachable(() => join(userInfo().homedir, '.ssh')) ?? '',
    ...inHome.map((name) => join(home, name)),
    ...inConfig.flatMap((name) => [join(configHome(), name), join(home, '.config', name)]),
    ...inData.map((name) => join(dataHome(), name)),
    ...namedByVariables.map((name) => process.env[name] ?? ''),
    // They may be links to another folder.
    ...(reachable(() => namesIn(ssh)) ?? []).map((name) => join(ssh, name)),
    ...identities.map(([, path]) => fromHome(path!)),
  ]
    .filter((path) => isAbsolute(path) && !path.startsWith('/dev/'))
    .map((path) => resolve(path));
}

/** The user's `.npmrc` without its logins, since it may also name their registry. */
export function npmSettings(): string | undefined {
  return reachable(() => readIfPresent(join(userHome(), '.npmrc')))?.replace(/^.*(_auth|_password).*$/gim, '');
}

const forgeLogin = /^(GH|GITHUB|GITEA|FORGEJO|GITLAB|GLAB|BITBUCKET|CI_JOB|DIBS)_.*(TOKEN|KEY|SECRET|PASSWORD|PAT$)/;
const wayOut =
  /^(SSH_\w+|GIT_(ASKPASS|SSH\w*|CONFIG_(COUNT|PARAMETERS|KEY_\d+|VALUE_\d+))|DIBS_(READ_)?STORE|DBUS_\w+|TMUX|(WAYLAND_)?DISPLAY)$/;
const tokenShape = /^(gh[pousr]_|github_pat_|glpat-|dibs_)/;

/** The variables of this process that no sandbox gets. */
export function withheldVariables(allowed: string[]): string[] {
  const isWithheld = ([name, value = '']: [string, string | undefined]): boolean =>
    forgeLogin.test(name) || wayOut.test(name) || (tokenShape.test(value) && maskSecrets(value) !== value);
  return Object.entries(process.env)
    .filter(isWithheld)
    .map(([name]) => name)
    .filter((name) => !allowed.includes(name));
}
