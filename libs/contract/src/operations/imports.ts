import { z } from 'zod';
import * as field from '../fields.js';
import { listOf } from '../fields.js';
import { command, query } from '../operation.js';

const importId = z.string().max(100).describe('Names one import. Its issues stay out of dispatch until it finishes');
const importKey = z.string().max(2000);
const format = z.string().max(40);
const importBatchSize = 1000;

export const importOperations = {
  import_issues: command<{ created: number; existing: number; warnings: string[] }>()({
    description: 'Creates imported issues in the order given. Those whose format and key are known are left alone.',
    input: {
      importId,
      format,
      issues: listOf(
        z.strictObject({
          key: importKey,
          id: z.string().max(500),
          title: field.title,
          body: field.body.default(''),
          status: z.enum(['todo', 'blocked', 'done', 'canceled']),
          note: field.note.optional(),
          priority: field.priority,
          work: z.boolean(),
          labels: field.labels.default([]),
          touches: field.touches.default([]),
          repository: field.repository.optional(),
          assignee: field.name.optional(),
          createdAt: field.time.optional(),
          dueAt: field.time.optional(),
          comments: listOf(
            z.strictObject({ body: field.note, author: z.string().max(500).optional(), at: field.time.optional() }),
            10_000,
          ).default([]),
        }),
        importBatchSize,
      ),
    },
    access: 'person',
  }),
  import_links: command<{ warnings: string[] }>()({
    description:
      'Links imported issues by their keys. A second parent, or a link that closes a cycle, becomes related.',
    input: {
      importId,
      format,
      links: listOf(
        z.strictObject({ from: importKey, to: importKey, type: z.enum(['parent', 'blocked_by', 'related']) }),
        importBatchSize,
      ),
    },
    access: 'person',
  }),
  count_imported: query<{ existing: number }>()({
    description: 'How many of these keys an earlier import has already created.',
    input: { format, keys: listOf(importKey, importBatchSize) },
    access: 'person',
  }),
  import_finish: command<{ released: number }>()({
    description: "Releases an import's issues to the queue, all at once.",
    input: { importId },
    access: 'person',
  }),
};
