import { z } from 'zod';
import { identifier } from '../fields.js';
import { command } from '../operation.js';

export const previewLimits = {
  /** An address that is not shown again within this time goes, so that a machine that died leaves none. */
  leaseSeconds: 600,
  perIssue: 5,
  urlCharacters: 200,
} as const;

/** A running copy of an issue's branch. */
export interface Preview {
  url: string;
  commit: string;
  by: string;
  /** A loopback address opens only there. */
  machine: string | null;
  startedAt: string;
}

/** People click it, so it must be a web address that hides nothing. */
function isWebAddress(text: string): boolean {
  if (!/^https?:\/\/[!-~]+$/.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return username + password === '';
}

const id = z
  .string()
  .regex(/^[\w-]{1,100}$/)
  .describe('A name that its machine gave the preview');

export const previewOperations = {
  show_preview: command<{ expiresAt: string }>()({
    description: "Puts a preview's address on an open issue for ten minutes. Call it again to keep it there.",
    input: {
      identifier,
      id,
      url: z
        .string()
        .max(previewLimits.urlCharacters)
        .refine(isWebAddress, 'is no http or https address, or has a login in it; write it like http://127.0.0.1:3000'),
      commit: z.string().regex(/^[0-9a-f]{7,64}$/),
    },
    access: 'worker',
  }),
  end_preview: command<Record<never, never>>()({
    description: "Takes the address of one of your member's previews off an issue, if it is there.",
    input: { identifier, id },
    access: 'worker',
  }),
};
