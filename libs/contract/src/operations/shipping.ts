import { z } from 'zod';
import { claimToken, commit, identifier } from '../fields.js';
import { command } from '../operation.js';

const branch = z.string().min(1).max(250);

export const shippingOperations = {
  ship_landing: command<{ outcome: 'shipped' | 'moved-on' }>()({
    description:
      'Where delivery is pr: says that a lander has screened the commit and pushed it. The gateway then opens or ' +
      'updates its pull request, and follows it.',
    input: {
      landingToken: claimToken.describe('From start_landing'),
      identifier,
      commit: commit.describe('As it was handed over'),
      head: z
        .string()
        .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)
        .describe('The whole hash of that commit'),
      branch: branch.describe('Where it was pushed'),
      base: branch.describe('The branch that it is to be merged into'),
    },
    access: 'worker',
  }),
};
