import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const maxAttempts = 5;

/** Someone who pushes straight to the base, from a clone whose connection never fails. */
export class Teammate {
  /** Each is `{ commit, files, line }`. A submodule's text is `commit ID`. */
  pushes = [];

  constructor(world, layout, work) {
    Object.assign(this, { world, layout, work });
  }

  push({ conflicts, upgrades }) {
    const { world, layout, work } = this;
    const { teammate, branch } = world;
    const number = this.pushes.length + 1;
    const text = `Push ${number} of a teammate\n`;
    const edited = ['src/a1.txt', 'src/middle.txt', 'src/z1.txt', `${work.folder}/team-${number}.${work.extension}`];
    const files = Object.fromEntries(edited.map((path) => [path, text]));
    const line = conflicts ? text.trim() : undefined;
    const release = upgrades && layout.submodule && world.commit(world.path('library'), { 'version.txt': text }, text);

    // A landing may get in between.
    for (let attempt = 1; attempt <= maxAttempts; attempt++) {
      world.git(teammate, 'fetch', '--quiet', '--no-recurse-submodules', 'origin', branch);
      world.run(teammate, ['git', 'reset', '--quiet', '--hard', 'FETCH_HEAD'], { GIT_LFS_SKIP_SMUDGE: '1' });
      if (release) world.git(teammate, 'update-index', '--add', '--cacheinfo', `160000,${release},${layout.submodule}`);
      const shared = line && { 'shared.txt': `${readFileSync(join(teammate, 'shared.txt'), 'utf8')}${line}\n` };
      const commit = world.commit(teammate, { ...files, ...shared }, text);
      if (world.attempt(teammate, ['git', 'push', '--quiet', 'origin', `HEAD:refs/heads/${branch}`]).ok) {
        if (release) files[layout.submodule] = `commit ${release}`;
        return void this.pushes.push({ commit, files, line });
      }
      // A push that outlived its runner may hold the branch's lock.
      world.run(teammate, ['sleep', '1']);
    }
    throw new Error(`The teammate could not push in ${maxAttempts} attempts.`);
  }
}
