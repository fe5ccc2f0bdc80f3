import { hostname } from 'node:os';
import { join } from 'node:path';
import type { IssueSummary } from '#contract/results';
import { readRecord, rethrowBugs, writeRecord } from '#workspace/files';
import { withMarkLock } from '#workspace/worktrees/marks';
import { isRunning, type ProcessRef, processRef } from '#workspace/worktrees/processes';
import type { RepositoryContext } from '../claims/context.js';
import { orNothing } from '../claims/worktree-reports.js';
import { type BackgroundLander, startBackgroundLander } from './background-lander.js';
import { deliveringFrom } from './delivering.js';
import { readQueue } from './landings.js';

/** The last lander that any process started in this clone. */
interface LastStart {
  process: ProcessRef;
  atMs: number;
  /** What waited then. */
  commits: string[];
  /** How long until the next start, if nothing else has come. */
  pauseMs: number;
}

/** A lander may end at once, as with a revoked key. So the pause between two for the same work doubles. */
const firstPauseMs = 2000;
const longestPauseMs = 120_000;

/** Whether the context's repository was bound to its project with --deliver on this machine. */
export function deliversFromHere({ repository, server, project }: RepositoryContext): boolean {
  try {
    const delivering = repository && deliveringFrom(repository.mainCheckout);
    return delivering?.server === server && delivering.project === project;
  } catch (error) {
    // A mistake in runner.json must not cost a checkpoint. `dibs doctor` names it.
    rethrowBugs(error);
    return false;
  }
}

/** Starts a lander if the member's work waits and none is at work on it. Only on a machine that delivers. */
export async function keepLanding(context: RepositoryContext): Promise<BackgroundLander | undefined> {
  // The `dibs run` that started this worker lands for itself.
  if (process.env.DIBS_STEP || !deliversFromHere(context)) return undefined;
  const { client } = context;
  const repository = context.repository!;
  const { landings, lander, settings } = await readQueue(client);
  if (settings.delivery === 'manual' || landings.length === 0) return undefined;
  const { member } = await client.call('whoami', {});
  const own = landings.filter(({ authors, needsApproval }) => authors.includes(member) && !needsApproval);
  const commits = own.map(({ commit }) => commit);
  // A lander here may have died with its lease still running. One elsewhere may not reach what was made here.
  const isSeenTo = lander?.member === member && [lander, ...own].every(({ machine }) => machine !== hostname());
  if (own.length === 0 || isSeenTo) return undefined;

  const folder = join(repository.commonDir, 'dibs', 'lander-start');
  return withMarkLock(join(folder, 'lock'), async () => {
    const last = readRecord<LastStart>(join(folder, 'last.json'));
    const known = new Set(last?.commits);
    const hasNewWork = !last || commits.some((commit) => !known.has(commit));
    // One that runs without the lease may just have had its last look.
    if (isRunning(last?.process) && (lander || !hasNewWork)) return undefined;
    if (!hasNewWork && Math.abs(Date.now() - last.atMs) < last.pauseMs) return undefined;
    const started = await startBackgroundLander(repository);
    const pauseMs = hasNewWork ? firstPauseMs : Math.min(2 * last.pauseMs, longestPauseMs);
    const start: LastStart = { process: processRef(started.pid), atMs: Date.now(), commits, pauseMs };
    writeRecord(join(folder, 'last.json'), start);
    return started;
  });
}

/** For issues that were just handed over, accepted or approved. Resolves to a warning if nothing here will land them. */
export async function seeToLanding(
  context: RepositoryContext,
  issues: Pick<IssueSummary, 'identifier' | 'waitingFor'>[],
): Promise<string[]> {
  const waiting = issues.filter(({ waitingFor }) => waitingFor === 'landing');
  if (waiting.length === 0) return [];
  const queue = await orNothing(readQueue(context.client));
  // The gateway sees to the rest of what is shipped.
  const isShipped = ({ identifier }: { identifier: string }): boolean =>
    queue?.landings.find((work) => work.identifier === identifier)?.isShipped === true;
  const unshipped = waiting.filter((issue) => !isShipped(issue));
  const [delivery, verb] = queue?.settings.delivery === 'pr' ? ['pr', 'ship'] : ['land', 'land'];
  const byHand = `A person ${verb}s it with \`dibs ${verb}${waiting.length === 1 ? ` ${waiting[0]!.identifier}` : ''}\``;
  try {
    if (!deliversFromHere(context)) {
      const always = `has that done always with \`dibs bind --deliver ${delivery}\``;
      return unshipped.length > 0 ? [`No lander starts on this machine. ${byHand}, or ${always}.`] : [];
    }
    await keepLanding(context);
    return await othersToLand(context, unshipped, verb);
  } catch (error) {
    rethrowBugs(error);
    return [`No lander could be started. ${error.message} ${byHand}.`];
  }
}

/** A reviewer's machine does not run the author's code, and the author's may be off. */
async function othersToLand(
  { client }: RepositoryContext,
  issues: { identifier: string }[],
  verb: string,
): Promise<string[]> {
  const [{ landings }, { member }] = await Promise.all([readQueue(client), client.call('whoami', {})]);
  return landings
    .filter(({ authors, needsApproval }) => !authors.includes(member) && !needsApproval)
    .filter(({ identifier }) => issues.some((issue) => issue.identifier === identifier))
    .map(
      ({ identifier, authors }) =>
        `${identifier} ${verb}s from ${authors[0]}'s machine, once Dibs runs there. To ${verb} it here, a person runs \`dibs ${verb} ${identifier}\`.`,
    );
}
