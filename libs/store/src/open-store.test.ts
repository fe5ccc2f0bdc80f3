import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../../../test/support/scratch.js';
import { openStore } from './open-store.js';
import { StoreRefused } from './port.js';
import { addressOf } from './store-url.js';

test.each(['sqlite:', 'sqlite://'])('%s is followed by a path, taken as it is', async (scheme) => {
  const file = join(scratchFolder(), 'my #1 %20.db');
  await (await openStore(scheme + file)).close();
  expect(existsSync(file)).toBe(true);
});

test.each([
  ['sqlite:', undefined, /needs a file/],
  ['sqlite::memory:', undefined, /needs a file/],
  ['mysql://dibs:hunter2@db/dibs', undefined, /no known kind/],
  ['kurrentdb+discover://admin:hunter2@db:2113', undefined, /--read-store/],
  ['esdb://admin:hunter2@db:2113', undefined, /--read-store/],
  ['esdb://admin:hunter2@db:2113', 'sqlite:views.db', /--read-store/],
])('%s with the read store %s is refused', async (url, readStoreUrl, message) => {
  const error = await openStore(url, { readStoreUrl }).catch((error) => error);
  expect(error).toBeInstanceOf(StoreRefused);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('hunter2');
});

test.each([
  ['postgres://dibs:hunter2@db:5432/dibs?sslmode=require', 'postgres://db:5432/dibs'],
  ['postgres://[::1]:5432/dibs?password=hunter2', 'postgres://[::1]:5432/dibs'],
  ['postgres:///dibs?host=/run/postgresql', 'postgres:///dibs'],
  ['esdb://admin:hunter2@a:2113,b:2113?tls=true', 'esdb://a:2113,b:2113'],
])('%s is shown as %s', (url, address) => {
  expect(addressOf(url)).toBe(address);
});

test.each([
  'postgres://dibs:12/hunter2@db/dibs',
  'postgres://dibs:12?hunter2@db/dibs',
  'postgres://dibs:12#hunter2@db/dibs',
  'postgres://dibs:hunter2/dibs',
  'postgres:dibs:hunter2',
  'esdb://admin:x@hunter2@db',
])('%s is malformed', (url) => {
  expect(() => addressOf(url)).toThrow(/^The store URL is malformed/);
});
