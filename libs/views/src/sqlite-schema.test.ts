import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../../../test/support/scratch.js';
import { ViewsFile } from './views-file.js';

test.each([
  ['position BETWEEN ? AND ? AND type = ?', 'entries_by_type'],
  ['position <= ? AND type = ?', 'entries_by_type'],
  ['type = ?', 'entries_by_type'],
  ['position BETWEEN ? AND ? AND member = ? AND session = ?', 'entries_by_member'],
  ["position BETWEEN ? AND ? AND number = ? AND (type || '') = ?", 'entries_by_issue'],
])('a page of the log where %s is found through %s', async (condition, index) => {
  const path = join(scratchFolder(), 'views.db');
  const query = `SELECT * FROM log_entries WHERE project = ? AND ${condition} ORDER BY position DESC LIMIT 10`;
  // The first connection makes the file, and the second finds it.
  for (const file of [new ViewsFile(path), new ViewsFile(path)]) {
    const plan = file.use((db) => db.all(`EXPLAIN QUERY PLAN ${query}`));
    expect(plan.map(({ detail }) => detail)).toEqual([expect.stringContaining(`USING INDEX ${index} `)]);
    await file.close();
  }
});
