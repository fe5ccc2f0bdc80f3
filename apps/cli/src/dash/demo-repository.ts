import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { askGit, git } from '#workspace/repository/git';
import { type Repository, requireRepository } from '#workspace/repository/repository';

export const testScript = 'test.js';

const firstFiles = {
  'package.json': '{ "name": "shop", "type": "module" }\n',
  [testScript]:
    "import { readdirSync } from 'node:fs';\n\n" +
    "for (const name of readdirSync('tests')) {\n  await import(`./tests/${name}`);\n  console.log(`ok ${name}`);\n}\n",
  'tests/node.js': "import assert from 'node:assert/strict';\n\nassert.ok(parseInt(process.versions.node) >= 20);\n",
};

/** From here on, git and the lander see none of the user's settings, hooks or keys, and write only in `folder`. */
export function leaveUserAlone(folder: string): void {
  for (const name of Object.keys(process.env)) if (/^(GIT|DIBS|XDG)_/.test(name)) delete process.env[name];
  Object.assign(process.env, {
    HOME: folder,
    TMPDIR: folder,
    DIBS_HOME: join(folder, 'home'),
    GIT_CONFIG_NOSYSTEM: '1',
  });
}

export async function createShop(folder: string): Promise<Repository> {
  const root = join(folder, 'shop');
  writeFileSync(
    join(folder, '.gitconfig'),
    '[user]\nname = dibs demo\nemail = demo@dibs.invalid\n[maintenance]\nauto = false\n',
  );
  await git(folder, ['init', '--quiet', '--initial-branch=main', root]);
  await commitFiles(root, 'Start the shop', firstFiles);
  return requireRepository(root);
}

/** An agent's own checkout. It is on no branch between commits, so that another agent can take any branch over. */
export class Desk {
  private constructor(private readonly folder: string) {}

  static async open({ root }: Repository, name: string): Promise<Desk> {
    const folder = join(dirname(root), name);
    await git(root, ['worktree', 'add', '--quiet', '--detach', folder]);
    return new Desk(folder);
  }

  /** Adds a commit to the branch, which starts from main, unless it has these files already. Resolves to its tip. */
  async commit(branch: string, subject: string, files: Record<string, string>): Promise<string> {
    const { folder } = this;
    const ref = `refs/heads/${branch}`;
    const tip = await askGit(folder, ['rev-parse', '--verify', '--quiet', ref]);
    await git(folder, ['switch', '--quiet', '--force', ...(tip ? [branch] : ['--create', branch, 'main'])]);
    await commitFiles(folder, subject, files);
    await git(folder, ['switch', '--quiet', '--detach']);
    return (await git(folder, ['rev-parse', 'HEAD'])).trim();
  }
}

async function commitFiles(folder: string, subject: string, files: Record<string, string>): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const changes = await git(folder, ['add', '--all', '--verbose']);
  if (changes !== '') await git(folder, ['commit', '--quiet', `--message=${subject}`]);
}
