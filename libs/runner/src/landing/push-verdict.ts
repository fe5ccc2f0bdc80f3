import type { Base } from '#workspace/repository/base';
import type { Advance } from './advance.js';
import { triedAgain, type Verdict, waiting } from './verdicts.js';

const refusesEverything =
  /protected|pull request|permission|not allowed|authentication|prompts disabled|error: 40[13]/i;

/**
 * Why the base did not advance, though it had not moved. A hook, here or on the remote, may object to one piece of
 * the batch alone. With `blamesHook`, the local one counts as a check of the work.
 */
export function pushVerdict(
  { name, remote, branch }: Base,
  { result, output }: Advance,
  blamesHook: boolean,
): { verdict: Verdict; mayBeOneAlone?: boolean } {
  if (!remote) return { verdict: waiting('base-busy', `${name} cannot move now. ${output}`) };
  if (result === 'later')
    return { verdict: waiting('remote-away', `The push to ${name} did not get through. ${triedAgain}`, output) };

  // Git has a line for each ref that it offered, and offers none after its hook has failed.
  if (blamesHook && !/^!\t/m.test(output) && /^error: failed to push some refs/m.test(output)) {
    const message = `Merged with ${name}, the pre-push hook refused it.`;
    return { verdict: { result: 'landing-failed', message, output }, mayBeOneAlone: true };
  }
  const next = `Let this machine push there, or merge the work yourself.`;
  const verdict = waiting('base-protected', `${remote} did not take the push to ${branch}. ${next}`, output);
  return { verdict, mayBeOneAlone: !refusesEverything.test(output) };
}
