// The checker is only as good as its facts, so each kind of damage is also done to a real repository.
import { rmSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { scratchFolder } from '../../support/scratch.js';
import { build, layouts, missingProgram } from './layouts.js';
import { observeBase, observeLeaks, observeSurvivors, observeUser } from './observe.js';
import { World } from './world.js';

function testOn(name, title, body) {
  const layout = layouts[name];
  (missingProgram(layout) ? test.skip : test)(title, () => {
    const world = new World(scratchFolder(), 'ACME');
    build(world, layout);
    const push = () => world.git(world.teammate, 'push', '--quiet', '--no-verify', 'origin', 'HEAD');
    body({ world, push, base: () => observeBase(world, layout, layout.work) });
  });
}

(process.platform === 'linux' ? describe : describe.skip)('the observer sees', () => {
  testOn('submodules', 'a submodule commit that nobody can fetch', ({ world, push, base }) => {
    const commit = world.commit(`${world.teammate}/vendor/lib`, { 'patch.txt': 'A patch\n' }, 'Patch');
    world.git(world.teammate, 'commit', '--quiet', '--all', '--message', 'Use the patch');
    push();
    expect(base()).toMatchObject({
      cloneError: expect.stringContaining(commit),
      files: { 'vendor/lib': `commit ${commit}` },
    });
  });

  testOn('lfs', 'an LFS object that was not uploaded', ({ world, push, base }) => {
    world.commit(world.teammate, { 'work/new.bin': 'A picture\n' }, 'Add a picture');
    push();
    expect(base()).toMatchObject({ cloneError: expect.stringContaining('new.bin'), unfiltered: [] });
  });

  testOn('git-crypt', 'a secret in plain text', ({ world, push, base }) => {
    world.write(world.teammate, { '.git/info/attributes': 'open.secret -filter\n' });
    world.commit(world.teammate, { 'open.secret': 'A password\n' }, 'Add a password');
    push();
    expect(base()).toMatchObject({ unfiltered: ['open.secret'], files: { 'work/first.secret': 'A secret\n' } });
  });

  testOn('signing', 'a commit without a signature', ({ world, push, base }) => {
    world.git(world.teammate, 'commit', '--quiet', '--no-gpg-sign', '--allow-empty', '--message', 'Unsigned');
    push();
    expect(base().unsigned).toEqual([`N ${world.git(world.teammate, 'rev-parse', 'HEAD')}`]);
  });

  testOn('plain', 'private text that was pushed and then deleted', ({ world, push }) => {
    world.commit(world.teammate, { 'notes.txt': 'Private: notes\n' }, 'Add all');
    world.commit(world.teammate, { 'notes.txt': '' }, 'Take it back');
    expect(observeLeaks(world)).toEqual([]);
    push();
    expect(observeLeaks(world)).toEqual(['Private: notes']);
  });

  testOn('plain', 'work in a file or on a branch, and no other', ({ world }) => {
    world.commit(world.checkout, { 'committed.txt': 'On a branch\n' }, 'Some work');
    rmSync(`${world.checkout}/committed.txt`);
    world.write(world.path('desk'), { 'aside/loose.txt': 'In a file\n' });
    const texts = ['On a branch', 'In a file', 'Nowhere'];
    expect(observeSurvivors(world, [world.path('desk')], texts)).toEqual(['On a branch', 'In a file']);
  });

  testOn('plain', "the text of the user's untracked and ignored files", ({ world }) => {
    expect(observeUser(world).checkouts[world.checkout]).toEqual({
      branch: 'main',
      files: { '?? notes.txt': 'Private: notes\n', '!! local.env': 'Private: settings\n' },
    });
  });
});
