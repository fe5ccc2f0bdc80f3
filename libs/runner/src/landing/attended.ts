import { readQueue } from '#agent/delivery/landings';
import type { QueuedLanding } from '#contract/operations/delivery';
import type { Outcome, RunnerContext } from '../context.js';
import { removeMergedWorktrees } from '../shipping/tidy.js';
import { closeMerged, removeIfFinished } from './close.js';
import { Lander, noTests, type Scope } from './lander.js';

export interface AttendedResult {
  issues: Outcome[];
  /** Whether anything in its scope awaited landing. */
  hadWork: boolean;
  /** Whether each has an outcome. An interruption leaves some without. */
  isComplete: boolean;
  /** How many issues of other members it left waiting. */
  others: number;
}

/** Lands what can land now, and waits out no trouble, since a person waits for the result. */
export async function landAttended(context: RunnerContext, scope: Scope, signal: AbortSignal): Promise<AttendedResult> {
  const { client, repository, options, say } = context;
  const latest = new Map<string, Outcome>();
  const report = (outcome: Outcome): void => void latest.set(outcome.identifier, outcome);
  const lander = new Lander(context, scope, report);
  const queue = await readQueue(client);
  const wanted = await lander.inScope(queue);
  const landable = await lander.landable(queue);
  const ships = queue.settings.delivery === 'pr';
  if (!ships && landable.length === 0 && queue.settings.requireVerify && !options.verify) throw noTests();

  if (ships) await removeMergedWorktrees(context, signal);

  const confirm = async (landings: QueuedLanding[]): Promise<string[]> => {
    const merged = await closeMerged(client, repository, { ...queue, landings });
    for (const identifier of merged) {
      await removeIfFinished(context, identifier);
      report({ identifier, outcome: 'landed', message: 'Its work is already in the base.' });
    }
    return merged;
  };

  // What this lander may not land can be in the base all the same, and confirming that runs none of its code.
  const rest = (scope.identifier === undefined ? queue.landings : wanted).filter((work) => !landable.includes(work));
  const merged = await confirm(rest);
  const unmerged = rest.filter(({ identifier }) => !merged.includes(identifier));
  for (const work of unmerged) if (wanted.includes(work)) report(awaitingApproval(work));
  const others = unmerged.filter((work) => !wanted.includes(work)).length;
  if (others > 0)
    say(`Other members' work awaits landing (${others}). To ${ships ? 'ship' : 'run'} it here, name it, or say --all.`);

  for (const { identifier, isShipped } of landable)
    if (!isShipped) say(`${ships ? 'Shipping' : 'Landing'} ${identifier}...`);
  await lander.drain(signal, { asksForge: true }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    say('Interrupted. The rest still awaits landing.');
  });
  // While the gateway cannot reach the forge, git is the only witness of a merge.
  const shipped = landable.filter(
    (work) => work.isShipped && latest.get(work.identifier)?.outcome === 'awaiting-landing',
  );
  await confirm(shipped);
  const issues = [...latest.values()];
  const all = [...wanted, ...issues];
  const isComplete = all.every(({ identifier }) => latest.has(identifier));
  return { issues, hadWork: all.length > 0, isComplete, others };
}

function awaitingApproval({ identifier }: QueuedLanding): Outcome {
  const message = `A person must approve its merge, with dibs approve ${identifier}.`;
  return { identifier, outcome: 'awaiting-landing', message };
}
