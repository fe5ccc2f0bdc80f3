import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';

function previewed() {
  const queue = new TestQueue({}, ['owner', 'other']);
  const identifier = queue.file();
  const preview = { identifier, id: 'one', url: 'http://127.0.0.1:20019', commit: 'a'.repeat(40) };
  const agent = queue.agent('a');
  agent.call('show_preview', preview);
  const addresses = () => queue.person.call('get_issue', { identifier }).previews?.map(({ url }) => url);
  return { queue, identifier, preview, agent, addresses };
}

test('an address stays while it is shown again, and goes when its machine falls silent', () => {
  const { queue, preview, agent, addresses } = previewed();
  queue.pass(500);
  agent.call('show_preview', preview);
  queue.pass(500);
  expect(addresses()).toEqual([preview.url]);
  queue.pass(100);
  expect(addresses()).toBeUndefined();
});

test('only its own member ends or changes a preview', () => {
  const { queue, identifier, preview, agent, addresses } = previewed();
  const other = queue.agent('b', 'other');
  other.call('end_preview', { identifier, id: 'one' });
  other.call('show_preview', { ...preview, url: 'https://box.test' });
  expect(addresses()).toEqual([preview.url, 'https://box.test']);
  agent.call('end_preview', { identifier, id: 'one' });
  expect(addresses()).toEqual(['https://box.test']);
});

test('closing takes the address away, and reopening does not bring it back', () => {
  const { queue, identifier, preview, agent, addresses } = previewed();
  queue.person.save(identifier, { status: 'canceled', note: 'Not needed' });
  expect(agent.refusal('show_preview', preview).code).toBe('NOT_ELIGIBLE');
  queue.person.save(identifier, { status: 'todo' });
  expect(addresses()).toBeUndefined();
});

test('an issue shows five previews at most', () => {
  const { preview, agent } = previewed();
  for (const id of ['2', '3', '4', '5']) agent.call('show_preview', { ...preview, id });
  expect(agent.refusal('show_preview', { ...preview, id: '6' }).code).toBe('TOO_LARGE');
  expect(agent.refusal('show_preview', preview)).toBeUndefined();
});

test.each(['javascript:alert(1)', 'file:///notes', '//box.test', 'http://me:pw@box.test', 'http://box.test/\u001b[2J'])(
  '%j is no address',
  (url) => {
    const { preview, agent } = previewed();
    expect(agent.refusal('show_preview', { ...preview, url }).code).toBe('INVALID');
  },
);
