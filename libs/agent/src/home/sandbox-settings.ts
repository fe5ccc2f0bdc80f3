import { z } from 'zod';

const paths = z.array(z.string().min(1)).optional();

/** A repository's `sandbox` in runner.json. */
export const sandboxSettings = z.strictObject({
  /** As if each command had `--sandbox`. */
  always: z.boolean().optional(),
  writable: paths,
  readable: paths,
  hidden: paths,
  variables: z.array(z.string().min(1)).optional(),
  clients: z.array(z.enum(['claude', 'codex', 'gemini', 'opencode'])).optional(),
});
