import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '#contract/refusal';
import { entryAt, isInside, replaceFile } from '../files.js';
import { fields, git, tryGit, withoutHooks } from '../repository/git.js';
import { resolveCommit, shortRef } from '../repository/repository.js';
import { asCommitter } from '../worktrees/commit.js';
import { listStashes } from '../worktrees/stashes.js';
import type { Checkout, GitStart } from './private-git.js';

// No git outside ever opens the private git folder, whose settings are the worker's. A git inside describes it in
// plain files, and of those only objects and their ids are believed.

/** Runs in the private git folder of the worktree, with the folder for its answers, a branch, and a known commit. */
export const describeScript = `set -e
out=$1
git() { command git --git-dir=. -c core.fsmonitor=false -c log.showSignature=false "$@"; }
git symbolic-ref --quiet HEAD >"$out/on" || :
git rev-parse --quiet --verify HEAD >"$out/head" || :
git rev-parse --quiet --verify "$2" >"$out/branch" || :
git for-each-ref --format='%(objectname)' refs/heads >"$out/branches"
git log --walk-reflogs --format=%H refs/stash -- >"$out/stashes" 2>/dev/null || :
for name in MERGE_HEAD MERGE_MSG CHERRY_PICK_HEAD REVERT_HEAD; do [ ! -f $name ] || cat $name >"$out/$name"; done
for name in sequencer rebase-apply rebase-merge; do [ ! -e $name ] || : >"$out/$name"; done
git ls-files -z -t --stage >"$out/index"
{ cat "$out/head" "$out/branches" "$out/stashes" "$out"/*_HEAD 2>/dev/null || :; echo "^$3"; } |
  git pack-objects --quiet --stdout --revs --local --indexed-objects >"$out/pack"`;

const maxAnswerBytes = 2 ** 30;
const stepFolders = ['sequencer', 'rebase-apply', 'rebase-merge'];

class Answers {
  constructor(private readonly folder: string) {}

  bytes(name: string): Buffer | undefined {
    const entry = entryAt(join(this.folder, name));
    if (!entry?.isFile()) return undefined;
    if (entry.size <= maxAnswerBytes) return readFileSync(join(this.folder, name));
    throw new Refusal('CONFLICT', 'The commits that were made in the sandbox are over 1 GiB. Their files stay.');
  }

  text(name: string): string {
    return this.bytes(name)?.toString('latin1') ?? '';
  }

  ids(name: string): string[] {
    return fields(this.text(name), '\n').filter((line) => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(line));
  }
}

interface Handback {
  checkout: Checkout;
  start: GitStart;
  privateGit: string;
  /** Where `describeScript` has written. */
  answersFolder: string;
  /** Paths in the worktree whose real files count, whatever the index says. */
  guarded: string[];
}

/** Gives the real worktree the private one's branch, index, merge and stash entries. Resolves to notices. */
export async function takeBack({ checkout, start, privateGit, answersFolder, guarded }: Handback): Promise<string[]> {
  const { path } = checkout;
  const answers = new Answers(answersFolder);
  await git(path, ['unpack-objects', '-q', '--strict'], { input: answers.bytes('pack') });
  takeLfsObjects(privateGit, checkout.repository.commonDir);

  const move = (...args: string[]): Promise<string> =>
    git(path, [...withoutHooks, 'update-ref', '-m', 'sandbox: took back', ...args]);
  const [tip = start.commit] = answers.ids('branch');
  const [head = tip] = answers.ids('head');
  const isOnBranch = start.branch !== undefined && answers.bytes('on')?.toString().trim() === start.branch;
  // Someone may have committed outside meanwhile, as after a runner was killed. Their commits stay on the branch.
  if ((await resolveCommit(path, 'HEAD')) === start.commit) {
    if (start.branch && tip !== start.commit) await move(start.branch, tip, start.commit);
    if (!isOnBranch) await move('--no-deref', 'HEAD', head);
    await takeIndex(path, answers.text('index'), guarded);
    takeOperation(checkout.gitDir, answers);
  }
  if (start.branch) await takeStashes(checkout, start, answers.ids('stashes'));

  const notices: string[] = [];
  for (const commit of await unreferenced(path, [head, ...answers.ids('branches')])) {
    const ref = `refs/dibs/kept/${shortRef(start.branch ?? 'sandbox').split('/')[0]}/${commit.slice(0, 12)}`;
    await move(ref, commit);
    notices.push(`Some commits of the sandbox are on no branch outside it. They are kept as ${ref}.`);
  }
  return notices;
}

/** Those of the commits that no real ref leads to. A stash entry may be dropped, and so does not count. */
async function unreferenced(path: string, commits: string[]): Promise<string[]> {
  const input = commits.map((commit) => `${commit}\n`).join('');
  const found = new Set(
    fields(await git(path, ['rev-list', '--stdin', '--not', '--exclude=refs/stash', '--all'], { input }), '\n'),
  );
  return [...new Set(commits)].filter((commit) => found.has(commit));
}

/** Goes through git, which refuses a path that leads out of the worktree or into a git folder. */
async function takeIndex(path: string, listing: string, guarded: string[]): Promise<void> {
  const before = new Set(fields(await git(path, ['ls-files', '-z', '-t', '--stage'], { encoding: 'latin1' }), '\0'));
  const after = new Set(fields(listing, '\0'));
  const nameOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
  const changed = new Map<string, string>();
  for (const entry of [...before, ...after])
    if (!before.has(entry) || !after.has(entry)) changed.set(nameOf(entry), entry.split(' ')[2] ?? '');
  if (changed.size === 0) return;

  const update = (option: string[], lines: string[]): Promise<string> => {
    const input = Buffer.from(lines.map((line) => `${line}\0`).join(''), 'latin1');
    return git(path, [...withoutHooks, 'update-index', '-z', ...option], { input });
  };
  const entries = [...after].filter((entry) => changed.has(nameOf(entry)));
  const removals = [...changed].map(([name, id]) => `0 ${id}\t${name}`);
  await update(['--index-info'], [...removals, ...entries.map((entry) => entry.slice(2))]);
  // The files that a sparse checkout leaves out.
  const skipped = entries
    .filter((entry) => entry.startsWith('S '))
    .map(nameOf)
    .filter((name) => !guarded.some((one) => isInside(one, Buffer.from(name, 'latin1').toString())));
  if (skipped.length > 0) await update(['--skip-worktree', '--stdin'], skipped);
  await tryGit(path, [...withoutHooks, 'update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh']);
}

function takeOperation(gitDir: string, answers: Answers): void {
  const put = (name: string, text: string | Buffer | undefined): void =>
    text?.length ? writeFileSync(join(gitDir, name), text) : rmSync(join(gitDir, name), { force: true });
  for (const name of ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'])
    put(
      name,
      answers.ids(name).reduce((text, id) => `${text}${id}\n`, ''),
    );
  put('MERGE_MSG', answers.bytes('MERGE_MSG'));
  // The steps that are left may be commands. An empty folder only shows that the work stopped halfway.
  const left = stepFolders.filter((name) => answers.bytes(name));
  for (const name of stepFolders)
    if (!left.includes(name)) rmSync(join(gitDir, name), { recursive: true, force: true });
  if (left.some((name) => !entryAt(join(gitDir, name)))) mkdirSync(join(gitDir, 'sequencer'), { recursive: true });
}

async function takeStashes({ repository, path }: Checkout, start: GitStart, now: string[]): Promise<void> {
  for (const gone of start.stashes.filter((commit) => !now.includes(commit))) {
    const stash = (await listStashes(repository)).find(({ commit }) => commit === gone);
    if (stash) await git(path, [...withoutHooks, 'stash', 'drop', '--quiet', stash.name]);
  }
  for (const commit of now.filter((one) => !start.stashes.includes(one)).reverse()) {
    const subject = await git(path, ['log', '-1', '--no-show-signature', '--format=%s', commit, '--']);
    await git(path, [...(await asCommitter(path)), 'stash', 'store', '--quiet', `--message=${subject.trim()}`, commit]);
  }
}

/** Each is filed under the hash of what it really holds. */
function takeLfsObjects(privateGit: string, commonDir: string): void {
  const filesIn = (folder: string, depth: number): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (depth > 0) return entry.isDirectory() ? filesIn(path, depth - 1) : [];
      return entry.isFile() && /^[0-9a-f]{64}$/.test(entry.name) ? [path] : [];
    });
  const placeOf = (id: string): string => join(commonDir, 'lfs', 'objects', id.slice(0, 2), id.slice(2, 4), id);
  if (!entryAt(join(privateGit, 'lfs'))?.isDirectory()) return;
  for (const file of filesIn(join(privateGit, 'lfs'), 3)) {
    if (entryAt(placeOf(file.slice(-64)))) continue;
    const content = readFileSync(file);
    replaceFile(placeOf(createHash('sha256').update(content).digest('hex')), content);
  }
}
