import { setTimeout as pause } from 'node:timers/promises';
import { jobLimits } from '#contract/operations/jobs';
import { isTrouble } from '#contract/pull-requests';
import { shipmentWait } from '#domain/delivery/pull-request';
import { mergeMessage, pullRequestTitle } from '#domain/shipping/description';
import { checksWithLogs, newFailures } from '#domain/shipping/findings';
import {
  type Ending,
  type NextStep,
  recordEnding,
  recordObstacle,
  recordReadied,
  recordRefusal,
  recordSighting,
} from '#domain/shipping/following';
import { type Errand, errandOf } from '#domain/shipping/looks';
import type { Sighting } from '#domain/shipping/sighting';
import { type ForgeCheck, type ForgePull, isFault } from '#forge/port';
import type { Round } from '../forge/step.js';
import { rememberChecks, sawChecksWithin } from './cursor.js';
import { presentPull } from './open.js';

/** A forge needs a moment after a push or an edit. What has not settled by then is left to the next round. */
const maxLooks = 5;
/** More than is kept, so that a secret at the cut is still masked whole. */
const logCharacters = 2 * jobLimits.gateOutputCharacters;

const closed: Ending = { state: 'closed', headCommit: '', mergeCommit: null, mergedBy: null };

type Progress = 'over' | 'changed' | 'unsettled';

/** Takes an issue's pull request as far as it can go now. Resolves to its trouble, if a person is needed. */
export async function followPullRequest(round: Round, identifier: string, settleMs = 400): Promise<string | undefined> {
  let refusal: string | undefined;
  for (let looks = 1; looks <= maxLooks; looks++) {
    const errand = await round.decide(({ project }) => errandOf(project, identifier, round.connection.id));
    const progress = await look(round, errand).catch(async (error: unknown): Promise<Progress> => {
      // Anything else is the whole connection's trouble. This is one pull request's, and must not hold up the others.
      if (!isFault(error, 'invalid', 'forbidden', 'gone', 'not-mergeable')) throw error;
      refusal = `${error.message} Mend that on the forge, and Dibs tries again.`;
      await round.decide((context) => recordRefusal(context, errand, refusal!));
      return 'over';
    });
    if (progress === 'over' || looks === maxLooks) break;
    if (progress === 'unsettled') await pause(settleMs, undefined, { signal: round.signal });
  }
  const wait = await round.decide(({ project }) => shipmentWait(project, project.node(identifier).issue) ?? null);
  return wait && isTrouble(wait.waitsFor) ? wait.message : refusal;
}

async function look(round: Round, errand: Errand): Promise<Progress> {
  const { forge } = round;
  const pull = await presentPull(round, errand);
  if (!pull) return 'over';
  if (pull === 'deleted') return end(round, errand, closed);
  if (pull.state !== 'open') return end(round, errand, pull);

  const seen = await sight(round, errand, pull);
  const step = await round.decide((context) => recordSighting(context, errand, seen));
  switch (step.next) {
    case 'told':
      round.did('findings told to authors');
      return 'over';
    case 'nothing':
      return 'over';
    case 'look-again':
      return 'unsettled';
    case 'mark-ready':
      await forge.markReady(pull.number);
      await round.decide((context) => recordReadied(context, errand));
      return 'changed';
    case 'close':
      await forge.editPull(pull.number, { state: 'closed' });
      await end(round, errand, closed);
      await forge.createComment(pull.number, `${errand.identifier} was canceled in Dibs.`);
      return 'over';
    case 'merge':
      return merge(round, errand, pull, step);
  }
}

async function end(round: Round, errand: Errand, ending: Ending): Promise<Progress> {
  await round.decide((context) => recordEnding(context, errand, ending));
  round.did(`pull requests ${ending.state}`);
  return 'over';
}

async function sight(round: Round, { identifier, lastHead, shipped }: Errand, pull: ForgePull): Promise<Sighting> {
  const { forge } = round;
  const checks: (ForgeCheck & { log?: string | null })[] = lastHead === null ? [] : await forge.checks(lastHead);
  for (const failed of newFailures(round.project.node(identifier).issue, checks).slice(0, checksWithLogs)) {
    failed.log = await forge.logTail(failed, logCharacters).catch((error: unknown) => {
      // The failure is worth telling even where this credential may not read logs.
      if (!isFault(error, 'forbidden', 'gone', 'invalid')) throw error;
      return null;
    });
  }
  await rememberChecks(round, checks);
  const rules = shipped && (await forge.branchRules(shipped.base));
  const mayLackChecks = shipped !== undefined && checks.length === 0 && !pull.draft;
  return {
    ...pull,
    checks,
    reviews: await forge.reviews(pull.number),
    rules: { approvals: rules?.requiredApprovals ?? 0, checks: rules?.requiredChecks ?? [] },
    othersHaveChecks: mayLackChecks && (sawChecksWithin(round) || (await forge.checks(shipped.base)).length > 0),
  };
}

async function merge(
  round: Round,
  errand: Errand,
  { number }: ForgePull,
  { head, method: wanted }: Extract<NextStep, { next: 'merge' }>,
): Promise<Progress> {
  const { forge, connection } = round;
  const { mergeMethods } = await forge.repository();
  const method = mergeMethods.includes(wanted) ? wanted : (mergeMethods[0] ?? wanted);
  // The forge's own message would copy users' texts into the base's history.
  const title = `${pullRequestTitle(errand.shipped!.account)} (#${number})`;
  try {
    const { mergeCommit } = await forge.merge(number, {
      headCommit: head,
      method,
      title,
      message: mergeMessage(head, method),
    });
    const ending = { state: 'merged' as const, headCommit: head, mergeCommit, mergedBy: connection.account };
    await round.decide((context) => recordEnding(context, errand, ending, true));
    round.did('pull requests merged');
    return 'over';
  } catch (error) {
    if (isFault(error, 'head-moved')) return 'unsettled';
    if (!isFault(error, 'not-mergeable')) throw error;
    if (error.obstacle === 'later') return 'unsettled';
    if (error.obstacle === 'refused') throw error;
    const obstacle = error.obstacle === 'behind' ? 'outdated' : 'conflict';
    await round.decide((context) => recordObstacle(context, errand, obstacle));
    return 'over';
  }
}
