import { expect, test } from '@jest/globals';
import picomatch from 'picomatch';
import { Covers } from './covers.js';

const pathsOf = (names) => [...names, ...names.flatMap((first) => names.map((second) => `${first}/${second}`))];

test('a glob covers the files that picomatch gives it, and those in its folders', () => {
  const globs = pathsOf(['a', '*', '**', '*.ts', 'a*', '?', '{a,b}', '[ab]', '@(a|b)', '*.+(ts|tsx)', '[id]']);
  const covers = new Covers();
  for (const glob of globs) covers.add(glob, glob);
  const matchers = globs.map((glob) => [glob, picomatch([glob, `${glob}/**`], { dot: true })]);
  for (const file of [...pathsOf(['a', 'ab', 'b.ts', '.c', '[id]']), 'a/b/c.tsx']) {
    const expected = matchers.filter(([, matches]) => matches(file)).map(([glob]) => glob);
    expect([file, new Set(covers.ofFile(file))]).toEqual([file, new Set(expected)]);
  }
});

test.each([
  ['**/*.test.*', 'src/a.test.ts', 'src/a.ts'],
  ['**/gen/**/*.ts', 'src/gen/a/b.ts', 'src/gen/a.js'],
  ['**.d.ts', 'src/a.d.ts', 'src/a.ts'],
  ['**/?(*.)+(spec|test).[jt]s?(x)', 'src/a.spec.tsx', 'src/aspec.tsx'],
  ['**/*[Tt]est*.*', 'src/CartTest.java', 'src/Cart.java'],
  ['**/*_[0-9]*_*.sql', 'db/V_001_init.sql', 'db/V_x_init.sql'],
  ['+([0-9]).+([0-9]).+([0-9]).md', '1.20.3.md', '1..3.md'],
  ['**/!(*.d|*.test).*', 'src/a.ts', 'Makefile'],
  ['**/!(*.test).ts', 'src/a.ts', 'src/a.test.ts'],
  ['@(a|@(b|c)).ts', 'c.ts', 'd.ts'],
  ['@(src/a|lib)', 'src/a/b.ts', 'src/b.ts'],
  ['?(src/)a.ts', 'src/a.ts', 'lib/a.ts'],
  ['(?<name>a).ts', 'a.ts', 'b.ts'],
])('%s covers %s and not %s, as in picomatch', (glob, ...files) => {
  const covers = new Covers();
  covers.add(glob, glob);
  const matches = picomatch([glob, `${glob}/**`], { dot: true });
  expect(files.map((file) => matches(file))).toEqual([true, false]);
  expect(files.map((file) => covers.ofFile(file))).toEqual([[glob], []]);
});
