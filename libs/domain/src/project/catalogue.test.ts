import { afterEach, expect, test } from '@jest/globals';
import { commentEvents } from '../comments/events.js';
import { directoryEvents } from '../directory/events.js';
import { TestQueue } from '../testing/test-queue.js';
import { eventInWords, projectEventTypes, publicData } from './catalogue.js';
import { deserialize, NewerEventVersion, serialize } from './envelope.js';

const place = { position: 1, stream: 'issue-ACME-1', revision: 1, at: 0, actor: { member: 'owner' } };
const stored = (type, data) => JSON.parse(serialize({ ...place, type, data }, { commandId: 'one' }));
const released = { ...commentEvents.CommentAdded };
afterEach(() => Object.assign(commentEvents.CommentAdded, released, { versionFor: undefined }));

test('a new version of one type marks only the events that need it', () => {
  Object.assign(commentEvents.CommentAdded, { version: 2, versionFor: ({ author }) => (author ? 2 : 1) });
  const [plain, novel] = [stored('CommentAdded', { body: '' }), stored('CommentAdded', { body: '', author: 'x' })];
  expect([plain.v, novel.v, stored('LeaseRenewed', {}).v]).toEqual([1, 2, 1]);
  expect(deserialize(JSON.stringify(novel)).data.author).toBe('x');
  expect(() => deserialize(JSON.stringify({ ...novel, type: 'LeaseRenewed' }))).toThrow(NewerEventVersion);
  expect(() => deserialize(JSON.stringify({ ...novel, type: 'IssuePinned' }))).toThrow(NewerEventVersion);
});

test('only the 43 types of release 0.1.0 can be stored with version 1, which its gateways fold unasked', () => {
  const types = Object.values({ ...projectEventTypes, ...directoryEvents });
  expect(types.filter(({ version, versionFor }) => version === 1 || versionFor)).toHaveLength(43);
});

test.each([
  [{ note: 'Later' }, 'person'],
  [{ note: 'Merge it', toLand: 'abc' }, 'landing'],
])('a parking that release 0.1.0 stored as %j waits for %s', (data, waitingFor) => {
  expect(deserialize(JSON.stringify(stored('IssueParked', data))).data).toEqual({ ...data, waitingFor });
});

test('a field is a move, or a secret, only where its type says so', () => {
  const queue = new TestQueue();
  const identifier = queue.file();
  const event = { type: 'CommentAdded', data: { body: 'Hi', status: 'done', assignee: 'nobody', fileHash: 'abc' } };
  queue.commit(() => queue.project.recordOn(identifier, event, place.actor));
  expect(queue.issue(identifier)).toMatchObject({ status: 'todo', assignee: null });
  expect(publicData(event)).toEqual(event.data);
  queue.agent('one').claim(identifier);
  expect(Object.keys(queue.log.at(-1).data)).toContain('tokenHash');
  expect(Object.keys(publicData(queue.log.at(-1)))).not.toContain('tokenHash');
});

test("an event of a newer server's type is still shown", () => {
  expect(eventInWords({ type: 'IssuePinned', data: { to: 'top' } })).toBe('IssuePinned: to "top"');
});
