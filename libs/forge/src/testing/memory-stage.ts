import { createHash } from 'node:crypto';
import type { Forge } from '../port.js';
import type { Stage } from './forge-suite.js';
import type { MemoryForge } from './memory-forge.js';

/** `open` gives each person's way into the forge, which may lead through an adapter. */
export async function memoryStage(world: MemoryForge, open: (login: string) => Forge | Promise<Forge>): Promise<Stage> {
  let commits = 0;
  world.grantWrite('member');
  return {
    fullName: world.repository.fullName,
    logins: { dibs: 'dibs', member: 'member', outsider: 'outsider' },
    forges: { dibs: await open('dibs'), member: await open('member'), outsider: await open('outsider') },
    async push(branch) {
      const commit = createHash('sha1').update(String(++commits)).digest('hex');
      world.push(branch, commit);
      return commit;
    },
    setCheck: async (commit, check) => world.setCheck(commit, check),
    review: async (number, by, review) => world.review(number, by, review),
    dismiss: async (number, review) => world.dismissReview(number, review),
    protect: async (branch) => world.protect(branch, { requiredChecks: ['tests'], requiredApprovals: 1 }),
    makeConflict: async ({ number }) => world.setConflicts(number),
    block: async (number, blocker) => world.block(number, blocker),
    setParent: async (number, parent) => world.setParent(number, parent),
    deleteIssue: async (number) => world.deleteIssue(number),
    moveIssue: async (number) => world.moveIssue(number),
  };
}
