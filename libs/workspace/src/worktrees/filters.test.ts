import { expect, test } from '@jest/globals';
import { findBase } from '../repository/base.js';
import { commit, localRepository, open } from '../testing/sandbox.js';
import { objectionTo } from './own-work.js';

type Files = Record<string, string>;

const rules = '*.key filter=git-crypt\n*.bin filter=lfs\n';
const widened = { '.gitattributes': `${rules}*.pem filter=git-crypt\n` };
const sealed = '\0GITCRYPT\0sealed';

test.each<[string, Files[], Files, RegExp]>([
  ['a secret in the clear', [{ 'a.key': 'secret' }], {}, /"a.key" unencrypted/],
  ['one that a later commit encrypts', [{ 'a.key': 'secret' }, { 'a.key': sealed }], {}, /"a.key" unencrypted/],
  ['one that came before its pattern', [{ 'a.pem': 'secret' }, widened], {}, /"a.pem" unencrypted/],
  ['one whose pattern the base has gained', [{ 'a.pem': 'secret' }], widened, /"a.pem" unencrypted/],
  ['a large file without LFS', [{ 'a.bin': 'x'.repeat(2000) }], {}, /"a.bin" whole/],
  ['files that went through their filters', [{ 'a.key': sealed, 'a.bin': 'pointer', 'b.txt': 'b' }], {}, /^none$/],
  ['a file whose pattern the branch drops', [{ '.gitattributes': '', 'a.key': 'public' }], {}, /^none$/],
])("a worker's own commits with %s", async (_, commits, onBase, objection) => {
  const repository = await localRepository({ '.gitattributes': rules });
  const { path } = await open(repository, 1);
  const work = { identifier: 'ACME-1', commit: commits.map((files) => commit(path, files)).at(-1)! };
  commit(repository.root, onBase);
  expect((await objectionTo(repository, work, await findBase(repository)))?.message ?? 'none').toMatch(objection);
});
