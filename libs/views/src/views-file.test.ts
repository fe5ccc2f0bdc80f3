import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../../../test/support/scratch.js';
import { ViewsFile } from './views-file.js';

test('what a second gateway does to the file is no damage', async () => {
  const path = join(scratchFolder(), 'views.db');
  const [one, two] = [new ViewsFile(path), new ViewsFile(path)];
  const notes = () => one.use((db) => db.number('SELECT count(*) FROM notes'));
  two.use((db) => db.exec('CREATE TABLE notes AS SELECT 1'));
  expect(notes()).toBe(1);
  two.use((db) => db.exec('PRAGMA wal_checkpoint'));
  expect(notes()).toBe(1);
  await Promise.all([one.close(), two.close()]);
});
