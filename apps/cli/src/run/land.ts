import type { Command } from 'commander';
import { asOnlyLander, startBackgroundLander } from '#agent/delivery/background-lander';
import { type Queue, readQueue } from '#agent/delivery/landings';
import { Refusal } from '#contract/refusal';
import { shareRepository } from '#contract/repositories';
import { landAttended } from '#runner/landing/attended';
import type { Scope } from '#runner/landing/lander';
import { landUnattended } from '#runner/landing/unattended';
import type { Outcome, RunnerContext } from '#runner/context';
import { exitCodes, printNotice, printResult } from '../terminal/output.js';
import { commandsFor, type GateFlags, onInterrupt, openContext, outcomeInWords } from './context.js';

export interface LandFlags extends GateFlags {
  all?: boolean;
  background?: boolean;
  /** This process is the one that `--background` started. */
  unattended?: boolean;
}

/** The command that runs a lander, and the outcomes with which it has done its job. */
interface Way {
  name: 'land' | 'ship';
  isFine: (outcome: Outcome) => boolean;
}

export function land(named: string | undefined, flags: LandFlags, command: Command): Promise<void> {
  return runLander(named, flags, command, { name: 'land', isFine: ({ outcome }) => outcome === 'landed' });
}

export async function runLander(
  named: string | undefined,
  flags: LandFlags,
  command: Command,
  way: Way,
): Promise<void> {
  const { context } = await openContext(flags, {
    identifier: named,
    mayLackTests: !flags.background,
    runsNoTests: way.name === 'ship',
  });
  const queue = await readQueue(context.client);
  // The background lander goes the way that the project has at each moment.
  if (!flags.unattended) requireWay(way, queue);
  const identifier = named === undefined || flags.unattended ? named : await requireAwaiting(context, named, queue);
  context.options.endsWithDelivery = queue.settings.delivery !== 'manual';
  const scope = { identifier, all: flags.all };
  if (flags.background) return startInBackground(context, scope, flags, command);

  const interrupted = new AbortController();
  onInterrupt(() => interrupted.abort());
  const { signal } = interrupted;
  await (flags.unattended
    ? landAsBackground(context, scope, flags, signal)
    : landNow(context, scope, flags, way, signal));
}

function requireWay({ name }: Way, { settings: { delivery } }: Queue): void {
  if (name === 'land' && delivery === 'pr')
    throw new Refusal(
      'NOT_ELIGIBLE',
      'This project delivers by pull request, so nothing lands directly. Run `dibs ship`.',
    );
  if (name === 'ship' && delivery !== 'pr') {
    const next = 'Use `dibs land`, or have an owner turn them on with `dibs bind --deliver pr`';
    throw new Refusal('NOT_ELIGIBLE', `This project's delivery is ${delivery}, so it opens no pull requests. ${next}.`);
  }
}

async function landNow(
  context: RunnerContext,
  scope: Scope,
  flags: LandFlags,
  way: Way,
  signal: AbortSignal,
): Promise<void> {
  const { issues, hadWork, isComplete, others } = await landAttended(context, scope, signal);
  const fallback = hadWork ? 'Nothing landed.' : `Nothing ${others > 0 ? 'of yours ' : ''}awaits landing.`;
  printResult(flags, { issues }, () => issues.map(outcomeInWords).join('\n') || fallback);
  if (!hadWork) process.exitCode = exitCodes.nothingReady;
  else if (!isComplete || !issues.every(way.isFine)) process.exitCode = exitCodes.failed;
}

async function startInBackground(
  { client, repository }: RunnerContext,
  { identifier, all }: Scope,
  flags: LandFlags,
  command: Command,
): Promise<void> {
  // The tests are in this machine's settings by now, and the key names the project.
  const names = { base: '--base', setup: '--setup', timeout: '--timeout', maxOutput: '--max-output' } as const;
  const given = (Object.keys(names) as (keyof typeof names)[])
    .filter((name) => command.getOptionValueSource(name) === 'cli')
    .map((name) => `${names[name]}=${flags[name]}`);
  if (flags.sandbox !== undefined) given.push(flags.sandbox ? '--sandbox' : '--no-sandbox');
  const words = [...given, ...(all ? ['--all'] : []), ...(identifier ? [identifier] : [])];
  const lander = await startBackgroundLander(repository, { words, key: client.options.key });
  printResult(
    flags,
    lander,
    () => `A lander is at work in the background (process ${lander.pid}).\nLog: ${lander.log}`,
  );
}

async function landAsBackground(
  context: RunnerContext,
  scope: Scope,
  flags: LandFlags,
  signal: AbortSignal,
): Promise<void> {
  const { repository } = context;
  const say = (text: string): void => printNotice(`${new Date().toISOString()} [${process.pid}] ${text}`);
  // One that was asked for more than its member's work must not leave that to one that was not.
  const isPlain = scope.identifier === undefined && !scope.all;
  await landUnattended(
    { ...context, say },
    {
      scope,
      signal,
      commands: () => commandsFor(repository, flags),
      alone: (work) => (isPlain ? asOnlyLander(repository, work) : work().then(() => true)),
      onOutcome: (outcome) => say(outcomeInWords(outcome)),
    },
  ).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    say('Interrupted. The rest still awaits landing.');
  });
}

/** Resolves to the identifier as the server spells it. */
async function requireAwaiting({ client }: RunnerContext, named: string, queue: Queue): Promise<string> {
  const { identifier, status, repository } = (await client.call('get_issue', { identifier: named })).issue;
  if (queue.landings.some((work) => work.identifier === identifier)) return identifier;
  if (!shareRepository(client.options.repository, repository))
    throw new Refusal(
      'NOT_ELIGIBLE',
      `${identifier} belongs to the repository ${repository}. Run \`dibs ${queue.settings.delivery === 'pr' ? 'ship' : 'land'}\` there.`,
    );
  const { job } = await client.call('get_job', { identifier });
  const withoutJob = queue.settings.delivery === 'manual' ? 'no runner has worked on it' : `it is ${status}`;
  const cause = job ? `its job is ${job.state}` : withoutJob;
  throw new Refusal('NOT_ELIGIBLE', `${named} does not await landing: ${cause}. See \`dibs show ${named}\`.`);
}
