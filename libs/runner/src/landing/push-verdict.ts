import type { Base } from '#workspace/repository/base';
import type { Advance } from './advance.js';
import type { HookOnBase } from './pre-push.js';
import { triedAgain, type Verdict, waiting } from './verdicts.js';

const refusesEverything =
  /protected|pull request|permission|not allowed|authentication|prompts disabled|error: 40[13]/i;

/**
 * Why the base did not advance, though it had not moved. A hook, here or on the remote, may object to one piece of
 * the batch alone. `hookOnBase` is given where the local one has refused, and counts as a check of the work.
 */
export function pushVerdict(
  { name, remote, branch }: Base,
  { result, output }: Advance,
  hookOnBase?: HookOnBase,
): { verdict: Verdict; mayBeOneAlone?: boolean } {
  if (!remote) return { verdict: waiting('base-busy', `${name} cannot move now. ${output}`) };
  if (result === 'later')
    return { verdict: waiting('remote-away', `The push to ${name} did not get through. ${triedAgain}`, output) };

  if (hookOnBase === 'passes') {
    const message = `Merged with ${name}, the pre-push hook refused it.`;
    return { verdict: { result: 'landing-failed', message, output }, mayBeOneAlone: true };
  }
  if (hookOnBase) {
    const cause = `Your pre-push hook refuses a push to ${name}, with this work or without it.`;
    const verdict = waiting(
      'base-protected',
      `${cause} Let it pass on this machine, or merge the work yourself.`,
      output,
    );
    return { verdict, mayBeOneAlone: hookOnBase === 'differently' };
  }
  const next = `Let this machine push there, or merge the work yourself.`;
  const verdict = waiting('base-protected', `${remote} did not take the push to ${branch}. ${next}`, output);
  return { verdict, mayBeOneAlone: !refusesEverything.test(output) };
}
