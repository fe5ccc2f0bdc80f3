import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scripts } from './world.js';

/** How many issues a scenario may file. Each has a file of its own to delete. */
export const maxIssues = 60;

const numbered = (count, pathOf) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [pathOf(index + 1), `File ${index + 1}\n`]));
const sources = (count) => ({
  ...numbered(count / 2, (number) => `src/a${number}.txt`),
  'src/middle.txt': 'The middle\n',
  ...numbered(count / 2, (number) => `src/z${number}.txt`),
});

/**
 * The repositories that people have. Every field is optional:
 * - `needs`: a program without which it cannot be made.
 * - `files`: more files of the first commit. `prepare` runs before that commit, in the teammate's clone.
 * - `clone` makes the user's checkout, and `midway` runs when half of the kills are done.
 * - `work`: where workers and teammates write. `subfolder`: where the user runs `dibs`. `base`: its `--base`.
 * - `unlock` makes a fresh clone readable.
 * - `obstacle`: for an issue that cannot have its usual branch, what a hold would have to name.
 */
export const layouts = {
  plain: {},

  'look-alike': {
    clone(world) {
      const { checkout, teammate } = world;
      const name = world.prefix.toLowerCase();
      world.git(teammate, 'switch', '--quiet', '--create', `${name}-4/experiment`);
      world.commit(teammate, { 'experiment.txt': 'Not meant for the base\n' }, 'Try something');
      world.git(teammate, 'push', '--quiet', 'origin', 'HEAD');
      world.git(teammate, 'switch', '--quiet', 'main');
      world.clone();
      world.git(checkout, 'switch', '--quiet', '--create', `${name}-2/my-idea`);
      world.commit(checkout, { 'idea.txt': 'Private: an idea\n' }, 'Keep an idea');
      world.git(checkout, 'worktree', 'add', '--quiet', '-b', `${name}-3/spike`, world.path('desk/spike'), 'main');
      world.write(world.path('desk/spike'), { 'spike.txt': 'Private: a spike\n' });
      world.git(checkout, 'switch', '--quiet', '--create', `${name}-1`, 'main');
      world.commit(checkout, { 'diary.txt': 'Private: a diary\n' }, 'Keep a diary');
      world.write(checkout, { 'README.md': 'Private: an edit\n' });
    },
    // Git cannot have the branches `acme-1` and `acme-1/title` at once.
    obstacle: (identifier) => (identifier.endsWith('-1') ? identifier.toLowerCase() : undefined),
  },

  bare: {
    clone(world) {
      const bare = world.path('desk/shop/.bare');
      world.clone(['--bare'], { to: bare });
      world.write(world.checkout, { '.git': 'gitdir: ./.bare\n' });
      world.checkout = join(world.checkout, 'main');
      world.git(bare, 'worktree', 'add', '--quiet', world.checkout, 'main');
    },
  },

  fork: {
    base: 'upstream/main',
    clone(world) {
      const fork = world.path('fork.git');
      world.makeRemote(fork);
      world.git(world.teammate, 'push', '--quiet', fork, 'main~1:refs/heads/main');
      world.clone([], { from: fork });
      world.git(world.checkout, 'remote', 'add', '--fetch', 'upstream', `file://${world.remote}`);
      world.git(world.checkout, 'branch', '--quiet', '--set-upstream-to=upstream/main');
      world.git(world.checkout, 'merge', '--quiet', '--ff-only');
    },
  },

  shallow: { clone: (world) => world.clone(['--depth=1']) },

  partial: { clone: (world) => world.clone(['--filter=blob:none']) },

  submodules: {
    submodule: 'vendor/lib',
    prepare(world) {
      const library = world.path('library');
      world.git(world.folder, 'init', '--quiet', library);
      world.commit(library, { 'version.txt': 'The first\n' }, 'Start the library');
      world.git(world.teammate, 'submodule', '--quiet', 'add', `file://${library}`, 'vendor/lib');
    },
    clone: (world) => world.clone(['--recurse-submodules']),
  },

  lfs: {
    needs: 'git-lfs',
    files: { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'work/logo.bin': 'A logo\n' },
    work: { folder: 'work', extension: 'bin' },
    storedAs: 'version https://git-lfs',
    prepare: (world) => world.git(world.teammate, 'lfs', 'install'),
  },

  'git-crypt': {
    needs: 'git-crypt',
    files: { '.gitattributes': '*.secret filter=git-crypt diff=git-crypt\n', 'work/first.secret': 'A secret\n' },
    work: { folder: 'work', extension: 'secret' },
    storedAs: '\0GITCRYPT',
    prepare(world) {
      world.git(world.teammate, 'crypt', 'init');
      world.git(world.teammate, 'crypt', 'export-key', world.path('crypt.key'));
    },
    unlock: (world, clone) => world.git(clone, 'crypt', 'unlock', world.path('crypt.key')),
    clone(world) {
      world.clone();
      this.unlock(world, world.checkout);
    },
  },

  hooks: {
    judgesPushes: true,
    prepare(world) {
      mkdirSync(join(world.teammate, '.githooks'));
      copyFileSync(join(scripts, 'pre-push'), join(world.teammate, '.githooks/pre-push'));
    },
    clone: (world) => world.clone(['--config', 'core.hooksPath=.githooks']),
  },

  signing: {
    needs: 'ssh-keygen',
    signs: true,
    prepare(world) {
      const key = world.path('home/signing');
      world.run(world.folder, ['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key]);
      world.write(world.folder, { 'home/signers': `ada@example.com ${readFileSync(`${key}.pub`, 'utf8')}` });
      const settings = {
        'gpg.format': 'ssh',
        'gpg.ssh.allowedSignersFile': world.path('home/signers'),
        'user.signingKey': key,
        'commit.gpgSign': 'true',
      };
      for (const setting of Object.entries(settings)) world.git(world.folder, 'config', '--global', ...setting);
    },
  },

  monorepo: {
    files: { 'packages/web/index.txt': 'The site\n', 'packages/api/index.txt': 'The service\n' },
    work: { folder: 'packages/web', extension: 'txt' },
    subfolder: 'packages/web',
  },

  renamed: {
    branch: 'master',
    midway(world) {
      world.git(world.remote, 'branch', '--move', 'master', 'main');
      world.branch = 'main';
    },
  },

  'many-files': { files: sources(3000) },
};

export function missingProgram({ needs }) {
  return needs && spawnSync('sh', ['-c', `command -v ${needs}`]).status !== 0 ? needs : undefined;
}

/** Makes the remote, the teammate's clone and the user's checkout, which always has things of the user's own in it. */
export function build(world, layout) {
  const { teammate } = world;
  world.branch = layout.branch ?? 'main';
  world.makeRemote(world.remote);
  world.git(world.folder, 'init', '--quiet', `--initial-branch=${world.branch}`, teammate);
  world.git(teammate, 'remote', 'add', 'origin', `file://${world.remote}`);
  layout.prepare?.(world);
  world.write(teammate, {
    '.gitignore': 'node_modules\n*.env\n',
    'shared.txt': 'The first line\n',
    ...numbered(maxIssues, (number) => `old/${number}.txt`),
    ...sources(40),
    ...layout.files,
  });
  world.git(teammate, 'add', '--all');
  world.git(teammate, 'commit', '--quiet', '--message', 'Start the shop');
  world.commit(teammate, { 'README.md': 'A shop\n' }, 'Describe the shop');
  world.git(teammate, 'push', '--quiet', 'origin', world.branch);

  if (layout.clone) layout.clone(world);
  else world.clone();
  const { checkout } = world;
  world.write(checkout, { 'src/a2.txt': 'Private: a stashed edit\n' });
  world.git(checkout, 'stash', '--quiet', '--', 'src/a2.txt');
  world.git(checkout, 'branch', 'mine', 'stash');
  world.write(checkout, { 'notes.txt': 'Private: notes\n', 'local.env': 'Private: settings\n' });
  world.makeRemotesFlaky();
}
