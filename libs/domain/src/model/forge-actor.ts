import type { Actor } from '#contract/results';
import { actorOf, type Caller } from './caller.js';

/** In whose name the gateway records what happened on a forge. No member or key can have these names. */
export const forgeCaller: Caller = {
  member: '(forge)',
  role: 'member',
  keyId: 'forge',
  kind: 'person',
  session: 'forge',
  agent: {},
};

export const forgeActor: Actor = actorOf(forgeCaller);

/** What came from the forge must not be sent back to it. */
export function isFromForge({ actor }: { actor: Actor }): boolean {
  return actor.keyId === forgeCaller.keyId;
}
