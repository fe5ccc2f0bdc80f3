import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';
import { memoryIdAt } from './events.js';
import { forgetMemory } from './memories.js';
import { indexSomeMemories } from './relevant.js';

function project() {
  const queue = new TestQueue();
  const agent = queue.agent('one');
  const remember = (text, more = {}) => memoryIdAt(agent.call('remember', { text, ...more }).memoryIn);
  const toldTo = (touches) => {
    const { memories } = agent.call('get_issue', { identifier: queue.file({ touches }) }).background;
    return memories.items.map(({ position }) => queue.dataAt(position).text);
  };
  return { queue, agent, remember, toldTo };
}

test('an issue is told the memories whose paths could match its own, then those with none', () => {
  const { remember, toldTo } = project();
  remember('old');
  remember('billing', { paths: ['./src/billing/', 'src/billing/tax.ts'] });
  remember('sql', { paths: ['**/*.sql'] });
  remember('new');
  expect(toldTo(['src/billing/tax.ts'])).toEqual(['billing', 'new', 'old']);
  expect(toldTo(['src'])).toEqual(['sql', 'billing', 'new', 'old']);
  expect(toldTo(['docs/index.md'])).toEqual(['new', 'old']);
  expect(toldTo([])).toEqual(['new', 'old']);
});

test('one that is replaced or forgotten is told no more, and cannot be named again', () => {
  const { agent, remember, toldTo } = project();
  const [first, second] = [remember('Node 18'), remember('Use tabs')];
  expect(toldTo([])).toEqual(['Use tabs', 'Node 18']);
  remember('Node 20', { replaces: first });
  agent.call('forget_memory', { id: second.toUpperCase() });
  expect(agent.refusal('remember', { text: 'Node 22', replaces: first }).code).toBe('NOT_FOUND');
  expect(agent.refusal('forget_memory', { id: second }).code).toBe('NOT_FOUND');
  expect(toldTo([])).toEqual(['Node 20']);
});

test('paths are indexed in slices, each once, and a removal that is taken back keeps the order', () => {
  const { queue, agent, remember, toldTo } = project();
  const slices = () => (indexSomeMemories(queue.project) ? 1 : 1 + slices());
  const paths = Array.from({ length: 100 }, (_, index) => `src/${index}.ts`);
  const names = [...'abcdefghijkl'];
  const ids = names.map((name) => remember(name, { paths }));
  expect(slices()).toBe(3);
  remember('m', { paths });
  expect(slices()).toBe(1);

  queue.project.dryRun(() => {
    forgetMemory(agent.context, { id: ids[3] });
    slices();
  });
  agent.call('forget_memory', { id: ids[0] });
  expect(toldTo(['src/7.ts']).join('')).toBe('mlkjihgfedcb');
});

test('a project keeps 500, and one can still be replaced then', () => {
  const { agent, remember, toldTo } = project();
  const ids = Array.from({ length: 500 }, (_, index) => remember(`Fact ${index}`));
  expect(agent.refusal('remember', { text: 'One more' })).toMatchObject({ code: 'TOO_LARGE', advice: 'replaceMemory' });
  remember('Better', { replaces: ids[0] });
  expect(toldTo([])[0]).toBe('Better');
});

test.each([
  [{ text: ' ' }, 'INVALID'],
  [{ text: '🙂'.repeat(1001) }, 'TOO_LARGE'],
  [{ text: '🙂'.repeat(1000) }, undefined],
  [{ text: 'Fact', paths: ['../outside'] }, 'INVALID'],
  [{ text: 'Fact', paths: Array(9).fill('x'.repeat(1000)) }, 'TOO_LARGE'],
])('memory %# is kept only within the limits', (args, code) => {
  expect(project().agent.refusal('remember', args)?.code).toBe(code);
});
