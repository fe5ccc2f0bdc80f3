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
