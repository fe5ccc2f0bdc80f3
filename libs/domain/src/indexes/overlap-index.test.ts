import { afterEach, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { shareRepository } from '#contract/repositories';
import { TestQueue } from '../testing/test-queue.js';
import { Cohorts } from './cohorts.js';
import { mayOverlap, patternsOfGlob } from './pattern.js';

const { minHotSize } = Cohorts;
afterEach(() => void (Cohorts.minHotSize = minHotSize));

const paths = [
  ...['a.ts', 'a.ts', 'b.ts', 'src', 'src', 'src/*.ts', '**/*.md', 'docs'],
  ...[1, 2, 3, 4].flatMap((n) => [`src/${n}.ts`, `docs/${n}.md`, `${n}.css`]),
];
const fields = fc.record({
  touches: fc.uniqueArray(fc.constantFrom(...paths), { minLength: 1, maxLength: 3 }),
  priority: fc.constantFrom('low', 'medium', 'urgent', 'urgent'),
  repository: fc.constantFrom(undefined, undefined, undefined, 'api', 'web'),
});
const step = fc.record({
  deed: fc.constantFrom('file', 'edit', 'claim', 'pull', 'release', 'release', 'close', 'close', 'peek'),
  pick: fc.nat(100),
  fields,
});

function overlap(a, b) {
  const [mine, theirs] = [a, b].map(({ touches }) => touches.flatMap(patternsOfGlob));
  return shareRepository(a.repository, b.repository) && mine.some((one) => theirs.some((two) => mayOverlap(one, two)));
}

function offersByDefinition(issues) {
  const ready = ['urgent', 'medium', 'low'].flatMap((priority) =>
    issues.filter((issue) => issue.status === 'todo' && issue.priority === priority),
  );
  const passedOver = ready.filter((issue) => issues.some((other) => other.claim && overlap(issue, other)));
  const yields = (issue, index) =>
    ready
      .slice(0, index)
      .some((first) => first.priority === 'urgent' && passedOver.includes(first) && overlap(issue, first));
  return ready.filter((issue, index) => !passedOver.includes(issue) && !yields(issue, index));
}

test('cohorts hold back exactly the issues that the rules do, whichever paths count as hot', () => {
  const backlog = fc.array(fields, { minLength: 8, maxLength: 24 });
  const steps = fc.array(step, { minLength: 20, maxLength: 30 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5 }), backlog, steps, (hotSize, filed, taken) => {
      Cohorts.minHotSize = hotSize;
      const queue = new TestQueue({ duplicateCheck: false, sessionClaimCap: 50 });
      const agent = queue.agent('a');
      const issues = () => [...queue.project.nodes.values()].map(({ issue }) => issue);
      for (const one of filed) queue.file(one);
      for (const { deed, pick, fields } of taken) {
        const status = deed === 'release' || deed === 'close' ? 'doing' : 'todo';
        const among = issues().filter((issue) => issue.status === status);
        const identifier = among[pick % among.length]?.identifier;
        if (deed === 'file' || !identifier) queue.file(fields);
        else if (deed === 'edit') queue.person.save(identifier, fields);
        else if (deed === 'claim') agent.claim(identifier, { allowOverlap: true });
        else if (deed === 'pull') agent.pull();
        else if (deed === 'peek') agent.call('next_batch', { n: 3, claim: false });
        else if (deed === 'release') agent.call('release_issue', { identifier });
        else agent.save(identifier, { status: 'done' });

        const expected = offersByDefinition(issues()).map((issue) => issue.identifier);
        expect(agent.offers()).toEqual(expected);
        const waiting = issues().filter((issue) => issue.status === 'todo');
        const unexplained = waiting.filter((issue) => agent.why(issue.identifier).keptBack.length === 0);
        expect(unexplained.map((issue) => issue.identifier).sort()).toEqual(expected.sort());
      }
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 15) },
  );
});
