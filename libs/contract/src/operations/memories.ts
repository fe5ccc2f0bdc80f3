import { z } from 'zod';
import { jsonBytes } from '../bytes.js';
import { limit, listOf, notBlank, path, textOfCharacters } from '../fields.js';
import { command, query } from '../operation.js';
import type { Memory } from '../results.js';

export const memoryLimits = { textCharacters: 1000, paths: 100, pathsBytes: 8192, perProject: 500 } as const;

export interface MemoryDetail extends Memory {
  /** Empty where it is for every issue. */
  paths: string[];
  at: string;
}

const memoryId = z.string().max(100);

export const memoryOperations = {
  remember: command<{ memory: MemoryDetail }>()({
    description:
      'Keeps a lasting fact about this project for later grants; with paths, only for issues that touch them.',
    input: {
      text: notBlank(textOfCharacters(memoryLimits.textCharacters)),
      paths: listOf(path, memoryLimits.paths)
        .refine(
          (paths) => jsonBytes(paths) <= memoryLimits.pathsBytes,
          limit(`is over the limit of ${memoryLimits.pathsBytes / 1024} KiB; name folders instead`),
        )
        .optional(),
      replaces: memoryId.optional().describe("An outdated memory's id"),
    },
    access: 'worker',
    tool: true,
  }),
  forget_memory: command<{ id: string }>()({
    description: 'Takes a memory out of later grants. Its text stays in the log.',
    input: { id: memoryId },
    access: 'worker',
  }),
  list_memories: query<{ memories: MemoryDetail[] }>()({
    description: "All of the project's memories, oldest first.",
    input: {},
    access: 'reader',
  }),
};
