import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';
import { chosenConnection, connectForge, connectionFor, disconnectForge } from './connections.js';

function given() {
  const queue = new TestQueue();
  const { context } = queue.person;
  const connect = (slug, options = {}, hasMoved = false) => {
    const wanted = { kind: 'gitea', url: null, slug, webUrl: `https://forge.example/${slug}`, repository: null };
    return queue.commit(() => connectForge(context, { ...wanted, ...options }, hasMoved).connection);
  };
  return { queue, connect, disconnect: (connection) => queue.commit(() => disconnectForge(context, connection)) };
}

test('connecting again changes only what is sent', () => {
  const { connect } = given();
  const { id } = connect('acme/shop', { label: 'agents' });
  expect(connect('ACME/Shop', { publish: true })).toMatchObject({ id, label: 'agents', publish: true, issues: true });
  expect(connect('acme/shop', { label: null })).toMatchObject({ id, label: null, publish: true });
  expect(() => connect('acme/shop', { issues: false, publish: true })).toThrow(/Add --issues/);
});

test('a repository keeps its id through a disconnection and a move, and its old name does not', () => {
  const { connect, disconnect } = given();
  const first = connect('acme/shop');
  disconnect(first);
  expect(connect('acme/shop').id).toBe(first.id);
  expect(() => connect('acme/store')).toThrow(/--moved/);
  expect(connect('acme/store', {}, true).id).toBe(first.id);
  expect(connect('acme/shop', { repository: 'new' }).id).not.toBe(first.id);
});

test("each name has one connection, and one repository's is not ended from another", () => {
  const { queue, connect } = given();
  const from = (repository) => queue.caller('owner', 'person', 'terminal', { repository }).context;
  const api = connect('acme/api', { repository: 'api' });
  expect(() => connect('acme/api', { repository: 'web' })).toThrow(/already connected, for api/);
  expect(() => chosenConnection(from('web'), undefined)).toThrow(/Name one of the connections: acme\/api/);
  expect([chosenConnection(from(undefined), undefined), chosenConnection(from('web'), 'acme/api')]).toEqual([api, api]);
  expect(connectionFor(queue.project, 'web')).toBeUndefined();
  const rest = connect('acme/rest');
  expect(['api', 'web', null].map((name) => connectionFor(queue.project, name))).toEqual([api, rest, rest]);
});
