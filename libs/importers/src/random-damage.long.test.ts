import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Refusal } from '#contract/refusal';
import { readBacklog } from './read-backlog.js';
import { backlogMdTask, samples } from './testing/samples.js';
import { folderWith } from './testing/scratch.js';

const syntax = [
  '"',
  "'",
  '{',
  '}',
  '[',
  ']',
  ',',
  ':',
  '\n',
  '\r',
  '\t',
  '\\',
  '\0',
  '---\n',
  'null',
  '&a *a',
  '```',
  '/*',
  '__proto__',
  '1e999',
];
const damage = fc.record({
  at: fc.nat(),
  removed: fc.oneof(fc.nat(3), fc.nat(60)),
  inserted: fc.oneof(
    fc.constantFrom(...syntax).map((text) => Buffer.from(text)),
    fc.uint8Array({ maxLength: 4 }),
  ),
});

test.each(Object.entries({ ...samples, 'backlog-md': backlogMdTask }))(
  'damaged %s gives a sound backlog or a refusal',
  async (format, text) => {
    const folder = folderWith({});
    const outcomes = new Set<string>();
    const property = fc.asyncProperty(
      fc.array(damage, { minLength: 1, maxLength: 5 }),
      fc.boolean(),
      async (damages, named) => {
        let bytes = Buffer.from(text);
        for (const { at, removed, inserted } of damages) {
          const start = at % (bytes.length + 1);
          bytes = Buffer.concat([bytes.subarray(0, start), inserted, bytes.subarray(start + removed)]);
        }
        const path = join(folderWith({ file: bytes }, folder), 'file');
        const backlog = await readBacklog(path, { format: named ? format : undefined, map: ['source=sample'] }).catch(
          (error) => {
            if (!(error instanceof Refusal)) throw error;
          },
        );
        outcomes.add(backlog ? 'read' : 'refused');
        if (!backlog) return;
        const keys = new Set(backlog.issues.map(({ key }) => key));
        expect(keys.size).toBe(backlog.issues.length);
        expect(backlog.issues.filter(({ id, title }) => id === '' || title === '')).toEqual([]);
        expect(backlog.links.filter(({ from, to }) => from === to || !keys.has(from) || !keys.has(to))).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 8, numRuns: Number(process.env.DAMAGE_RUNS ?? 200) });
    expect(outcomes).toEqual(new Set(['read', 'refused']));
  },
  120_000,
);
