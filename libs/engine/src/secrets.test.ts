import { expect, jest, test } from '@jest/globals';
import { SecretLocked, Secrets } from './secrets.js';
import { Site } from './testing/site.js';

const secret = { url: 'https://example.test/hook/日本語-s3cr3t' };

test.each([undefined, 'a'.repeat(32)])(
  'any gateway reads it, and the store is sent no plain text (key %s)',
  async (key) => {
    const { records } = new Site().store;
    const write = jest.spyOn(records, 'write');
    const [one, two] = [new Secrets(records, key), new Secrets(records, key)];
    await Promise.all([one.write('a', secret), two.write('b', { url: 'other' })]);
    expect([await two.read('a'), await one.read('b')]).toEqual([secret, { url: 'other' }]);
    expect(JSON.stringify(write.mock.calls)).not.toContain('s3cr3t');
    await two.erase('a');
    expect([await one.read('a'), (await records.read('secret-a')).value]).toEqual([undefined, null]);
  },
);

test('only the given key opens what it sealed, and only under its own name', async () => {
  const { records } = new Site().store;
  await new Secrets(records, undefined).write('earlier', secret);
  const given = new Secrets(records, 'a'.repeat(32));
  await given.write('a', secret);
  expect(await given.read('earlier')).toEqual(secret);
  for (const key of [undefined, 'b'.repeat(32)])
    await expect(new Secrets(records, key).read('a')).rejects.toThrow(SecretLocked);
  await records.write('secret-copy', 0, (await records.read('secret-a')).value);
  await expect(given.read('copy')).rejects.toThrow(SecretLocked);
});
