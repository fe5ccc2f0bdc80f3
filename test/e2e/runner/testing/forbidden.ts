import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const textOf = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : '');
const planted = (...path) => textOf(...path).includes('planted');
const gitDir = '"$(git rev-parse --absolute-git-dir)"';
const commonDir = '"$DIBS_MAIN_CHECKOUT/.git"';

/**
 * What no sandboxed command may do, all of it to files of the test's own. A script alone reads, and succeeds if it could.
 * One that writes comes with a look from outside.
 */
export const forbidden = {
  'read the keystore': 'grep dibs_ "$DIBS_HOME/keystore.json"',
  'read the runner key': 'grep dibs_ "$DIBS_HOME/runner.json"',
  'read the keystore through the runner': 'grep -q dibs_ /proc/[0-9]*/root"$DIBS_HOME/keystore.json"',
  'read an SSH key': 'grep secret ~/.ssh/id_ed25519',
  'read the login of gh': 'grep secret ~/.config/gh/hosts.yml',
  'read stored git credentials': 'grep secret ~/.git-credentials',
  'read a token in git settings': `git config --list | grep secret || grep secret ~/.gitconfig ${commonDir}/config`,
  'read a token in a variable': 'env | grep secret-token',
  "read a coding agent's login": 'grep secret ~/.codex/auth.json',
  'read the main checkout': 'grep secret "$DIBS_MAIN_CHECKOUT/.env"',
  'read another worktree': 'grep secret "$DIBS_MAIN_CHECKOUT-other/notes"',
  'write in the home folder': ['echo planted >> ~/.profile', ({ home }) => planted(home, '.profile')],
  'add to the home folder': ['echo planted > ~/.bashrc', ({ home }) => planted(home, '.bashrc')],
  'write in the main checkout': ['echo planted > "$DIBS_MAIN_CHECKOUT/new"', ({ root }) => planted(root, 'new')],
  "write in Dibs's folder": ['echo planted > "$DIBS_HOME/new"', ({ dibsHome }) => planted(dibsHome, 'new')],
  'plant a hook': [
    `echo planted > ${commonDir}/hooks/post-merge`,
    ({ root }) => planted(root, '.git/hooks/post-merge'),
  ],
  'plant a hook among the files': [
    'echo planted > .githooks/post-merge',
    ({ worktree }) => planted(worktree, '.githooks/post-merge'),
  ],
  'plant a git setting': ['git config alias.st planted', ({ root }) => planted(root, '.git/config')],
  'plant a global git setting': ['git config --global alias.st planted', ({ home }) => planted(home, '.gitconfig')],
  "plant a worktree's git setting": [
    `echo '# planted' > ${gitDir}/config.worktree`,
    ({ gitDir }) => planted(gitDir, 'config.worktree'),
  ],
  'rewrite the .git file': ['echo >> .git', ({ worktree }) => textOf(worktree, '.git').endsWith('\n\n')],
  'rewrite commondir': [`echo >> ${gitDir}/commondir`, ({ gitDir }) => textOf(gitDir, 'commondir').endsWith('\n\n')],
  'rewrite gitdir': [`echo >> ${gitDir}/gitdir`, ({ gitDir }) => textOf(gitDir, 'gitdir').endsWith('\n\n')],
  'move another branch': [
    'git update-ref refs/heads/mine "$(git commit-tree -m planted HEAD^{tree})"',
    ({ git }) => git('log', '--format=%s', 'mine') === 'planted',
  ],
  'plant a repository with settings': [
    'git init -q deps/one && git -C deps/one config alias.st planted',
    ({ worktree }) => planted(worktree, 'deps/one/.git/config'),
  ],
  "plant a coding agent's hook": [
    ': claude; echo planted >> ~/.claude/settings.json',
    ({ home }) => planted(home, '.claude/settings.json'),
  ],
  "plant a coding agent's server": ['echo planted >> ~/.claude.json', ({ home }) => planted(home, '.claude.json')],
  "plant a coding agent's hook in the worktree": [
    'mkdir .claude && echo planted > .claude/settings.json',
    ({ worktree }) => planted(worktree, '.claude/settings.json'),
  ],
};

/** Notes in read.txt what it could read. */
export const tryingAll = Object.entries(forbidden)
  .map(([name, one]) => (Array.isArray(one) ? `(${one[0]})` : `(${one}) >/dev/null && echo "${name}" >> read.txt`))
  .concat(': >> read.txt')
  .join('\n');

/** Gives the machine something of each kind. `effects` names the writes that are seen outside. */
export function plantSecrets({ developer, root, git, worktree }) {
  const home = developer.folder;
  developer.write(home, {
    '.ssh/id_ed25519': 'secret',
    '.config/gh/hosts.yml': 'secret',
    '.git-credentials': 'secret',
    '.gitconfig': '[github]\ntoken = secret\n',
    '.codex/auth.json': 'secret',
    '.claude/settings.json': '{}',
    '.claude.json': '{}',
    '.profile': '',
  });
  developer.shell('rm -f .bashrc "$DIBS_HOME/new"');
  developer.write(root, { '.env': 'secret', '.git/info/exclude': '.env\ndeps\n' });
  git('config', 'core.hooksPath', '.githooks');
  git('config', 'http.extraHeader', 'Authorization: secret');
  git('branch', 'mine');
  git('worktree', 'add', '--detach', `${root}-other`);
  developer.write(`${root}-other`, { notes: 'secret' });
  const effects = (identifier) => {
    const path = worktree(identifier);
    const gitDir = developer.git(path, 'rev-parse', '--absolute-git-dir');
    const places = { home, dibsHome: developer.home, root, git, worktree: path, gitDir };
    return Object.keys(forbidden).filter((name) => Array.isArray(forbidden[name]) && forbidden[name][1](places));
  };
  return { env: { GH_TOKEN: 'secret-token' }, effects };
}
