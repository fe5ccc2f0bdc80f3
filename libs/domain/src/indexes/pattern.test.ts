import { expect, test } from '@jest/globals';
import { normalizePaths } from '../model/paths.js';
import { PathIndex } from './path-index.js';
import { mayOverlap, patternsOfGlob } from './pattern.js';
import fc from 'fast-check';
import picomatch from 'picomatch';

function overlaps(a, b) {
  const index = new PathIndex();
  for (const pattern of patternsOfGlob(a)) index.set(pattern, true);
  const found = patternsOfGlob(b).some((pattern) => !index.overlapping(pattern).next().done);
  expect(found).toBe(patternsOfGlob(a).some((mine) => patternsOfGlob(b).some((theirs) => mayOverlap(theirs, mine))));
  return found;
}

test.each([
  ['src', 'src/api/a.ts', true],
  ['src/api', 'src/apiary', false],
  ['src/*.ts', 'src/*.css', false],
  ['src/*.ts', 'src/api/a.ts', false],
  ['src/**.ts', 'src/api/a.ts', true],
  ['**/*.md', 'src/a.ts', false],
  ['**/*.md', 'docs', true],
  ['src/{a,b}.ts', 'src/c.ts', false],
  ['src/a*.ts', 'src/*b.ts', true],
  ['lib/chart.js', 'lib/chart.js/index.ts', true],
  ['lib/chart.js/', '**/*.ts', true],
  ['src/App.Core', '**/*.cs', true],
  ['src/*.Tests', 'src/App.Tests/A.cs', true],
  ['README.md', 'readme.md', true],
])('%s and %s overlap: %s', (a, b, expected) => {
  expect([overlaps(a, b), overlaps(b, a)]).toEqual([expected, expected]);
});

test('two globs that match one file always overlap', () => {
  const names = fc.array(fc.constantFrom('a', 'ab', 'b.ts', 'a.b.ts', '.c', 'v1.x'), { minLength: 1, maxLength: 4 });
  const disguises = [
    (n) => n,
    () => '*',
    () => '**',
    (n) => `**/${n}`,
    (n) => `${n[0]}*`,
    (n) => `*${n.at(-1)}`,
    (n) => `?${n.slice(1)}`,
    (n) => `[${n[0]}z]${n.slice(1)}`,
    (n) => `{${n},z/y}`,
    (n) => `@(${n}|z)`,
    () => '!(z)',
    (n) => `**${n.at(-1)}`,
  ];
  const picks = fc.array(fc.nat(disguises.length - 1), { minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(names, picks, picks, (segments, ...both) => {
      const globs = both.map((some) => segments.map((name, index) => disguises[some[index]](name)).join('/'));
      fc.pre(globs.every((glob) => picomatch.isMatch(segments.join('/'), glob, { dot: true, nonegate: true })));
      expect(overlaps(...globs)).toBe(true);
    }),
    { seed: 7, numRuns: 2000 },
  );
});

test('backslashes and a leading ./ are understood', () => {
  expect(normalizePaths(['.\\src\\api\\', './src//a.ts', 'src/a.ts', '.'], 'touches')).toEqual([
    'src/api/',
    'src/a.ts',
    '**',
  ]);
});

test.each([
  ['/etc/passwd', /absolute/],
  ['C:\\repo\\a.ts', /absolute/],
  ['~/a.ts', /absolute/],
  ['src/../../a', /"\.\."/],
  ['{src,..}/a', /"\.\."/],
  ['{a,b}'.repeat(10), /runaway/],
  ['*a'.repeat(30), /runaway/],
  ['!docs', /negation/],
])('%s is refused by name', (path, cause) => {
  expect(() => normalizePaths([path], 'touches')).toThrow(
    expect.objectContaining({
      code: 'INVALID',
      message: expect.stringMatching(cause),
      facts: { argument: 'touches', path },
    }),
  );
});
