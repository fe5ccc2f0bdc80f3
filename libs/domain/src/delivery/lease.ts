import type { Arguments, Result } from '#contract/operations';
import { landingLimits } from '#contract/operations/delivery';
import { Refusal } from '#contract/refusal';
import { shareRepository } from '#contract/repositories';
import type { LanderInfo } from '#contract/results';
import { requirePermission } from '../directory/access.js';
import { actorOf } from '../model/caller.js';
import type { EventsOf } from '../model/events.js';
import { iso, secondsAfter } from '../model/time.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { type Lander, type landerEvents, landers } from './events.js';

// The landing lease, which allows one lander at a time in each repository.

export type LeaseRef = Omit<Result<'start_landing'>, 'landingToken'> & { tokenAt: number | null };

export function startLanding(context: DecisionContext, { landingToken }: Arguments<'start_landing'>): LeaseRef {
  const { project, caller, tokens } = context;
  requirePermission(caller, 'land', 'Landing');
  const repository = caller.repository ?? null;
  const leaseSeconds = leaseSecondsOf(project);
  const dead = landingToken === undefined ? undefined : landerWith(context, landingToken);
  const rival = liveLanders(project, repository).find((lander) => lander !== dead);
  if (rival) return { tokenAt: null, leaseSeconds, lander: infoOf(rival) };

  const tokenHash = tokens.hash(tokens.at(project.position + 1));
  const data = { repository, tokenHash, expiresAt: landingLeaseEnd(project), machine: caller.agent.machine };
  const tokenAt = record(context, { type: 'LanderStarted', data: { ...data, ...(dead && { resumed: true }) } });
  return { tokenAt, leaseSeconds, lander: landerAtWork(project, repository)! };
}

/** The fence that every lander's write passes. A lease that ran out, as in an outage, goes on if nobody took it. */
export function renewLanding(
  context: DecisionContext,
  { landingToken, testing }: Arguments<'renew_landing'>,
): { expiresAt: string } {
  const { repository } = requireLander(context, landingToken);
  const expiresAt = landingLeaseEnd(context.project);
  const known = testing?.map((identifier) => context.project.node(identifier).issue.identifier);
  record(context, { type: 'LanderRenewed', data: { repository, expiresAt, testing: known } });
  return { expiresAt };
}

export function endLanding(context: DecisionContext, { landingToken }: Arguments<'end_landing'>): object {
  const { repository } = requireLander(context, landingToken);
  record(context, { type: 'LanderEnded', data: { repository } });
  return {};
}

/** A lander acts in the repository that it leased, whatever its later calls say. */
export function leasedRepository(context: DecisionContext, token: string): string | undefined {
  return requireLander(context, token).repository ?? undefined;
}

export function landerAtWork(project: Project, repository: string | null): LanderInfo | null {
  const [lander] = liveLanders(project, repository);
  return lander ? infoOf(lander) : null;
}

/** Those of all repositories. */
export function landersAtWork(project: Project): LanderInfo[] {
  return liveLanders(project, null).map(infoOf);
}

function requireLander(context: DecisionContext, token: string): Lander {
  requirePermission(context.caller, 'land', 'Landing');
  const lander = landerWith(context, token);
  if (lander) return lander;
  throw new Refusal(
    'CLAIM_LOST',
    'The landing lease has ended, or another lander has it. Push nothing, and start again.',
  );
}

function landerWith({ project, caller, tokens }: DecisionContext, token: string): Lander | undefined {
  const hash = tokens.hash(token.trim());
  return landers.of(project).find(({ member, tokenHash }) => member === caller.member && tokenHash === hash);
}

function liveLanders(project: Project, repository: string | null): Lander[] {
  return landers
    .of(project)
    .filter((one) => one.expiresAt > project.now && shareRepository(one.repository, repository));
}

function leaseSecondsOf({ settings }: Project): number {
  return Math.min(settings.leaseSeconds, landingLimits.leaseSeconds);
}

function landingLeaseEnd(project: Project): string {
  return iso(secondsAfter(project.now, leaseSecondsOf(project)));
}

function infoOf({ member, machine, repository, startedAt, expiresAt, testing }: Lander): LanderInfo {
  return { member, machine, repository, startedAt: iso(startedAt), expiresAt: iso(expiresAt), testing };
}

function record({ project, caller }: DecisionContext, event: EventsOf<typeof landerEvents>): number {
  return project.record(`landing-${project.prefix}`, event, actorOf(caller));
}
