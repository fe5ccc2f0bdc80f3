import { existsSync } from 'node:fs';
import { cleanUpAfter, describeCleanup } from '#agent/claims/cleanup';
import type { RepositoryContext } from '#agent/claims/context';
import { HeldClaim, storedClaim } from '#agent/claims/held-claim';
import { isClaimLost } from '#agent/claims/lease-keeper';
import { type Occasion, type Provenance, provenanceOf } from '#agent/claims/provenance';
import { isClosed } from '#agent/claims/worktree-reports';
import type { ProjectOptions } from '#agent/connection';
import { seeToLanding } from '#agent/delivery/keep-landing';
import { uploadDiffs } from '#agent/delivery/upload-diffs';
import { previewAuthorsHandover } from '#agent/previews/at-handover';
import type { Input, Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { warningsIn } from '#contract/warnings';
import { shellWords } from '#workspace/shell-words';
import { isRunning } from '#workspace/worktrees/processes';
import { type OutputOptions, printNotice, printResult, printWarnings } from '../terminal/output.js';
import { statusInWords } from '../terminal/status-words.js';
import { issueInHand } from './issue-worktree.js';
import { terminalContext } from './terminal-context.js';

interface HolderOptions extends OutputOptions, ProjectOptions {
  note?: string;
  force?: boolean;
}

interface HandoverOptions extends HolderOptions {
  commit?: string;
  /** False with --no-change. */
  change?: boolean;
}

export interface ReviewOptions extends HandoverOptions {
  handoff?: string;
  reviewer?: string;
  sendBack?: string;
}

interface InHand {
  context: RepositoryContext;
  identifier: string;
  claim?: HeldClaim;
}

async function inHand(named: string | undefined, options: HolderOptions): Promise<InHand> {
  const context = await terminalContext(options, named);
  const identifier = await issueInHand(context, named);
  const stored = options.force ? undefined : storedClaim(context.server, identifier);
  if (stored) return { context, identifier, claim: new HeldClaim(context, stored) };
  // With no claim this is the member in person, who may accept what one of their sessions submitted.
  return { context: { ...context, client: context.client.with({ session: undefined }) }, identifier };
}

async function asHolder<Answer>(
  claim: HeldClaim | undefined,
  write: (token?: string) => Promise<Answer>,
): Promise<Answer> {
  if (!claim) return write();
  try {
    return await claim.use(write);
  } catch (error) {
    if (!isClaimLost(error)) throw error;
    const { identifier, context } = claim;
    const { holder } = await context.client.call('check_claim', { identifier });
    if (!holder) await claim.forget();
    const cause = holder ? `${holder.member}'s agent holds it now` : 'that claim was ended';
    throw new Refusal(
      'CLAIM_LOST',
      `${identifier} is no longer yours: ${cause}. Nothing was changed. See \`dibs show ${identifier}\`.`,
    );
  }
}

function workOf({ context, identifier, claim }: InHand, occasion: Partial<Occasion> = {}): Promise<Provenance> {
  const heartbeat = (claimToken?: string): Promise<unknown> =>
    context.client.call('heartbeat', { identifier, claimToken });
  return provenanceOf(context, { ...occasion, identifier, requireClaim: claim && (() => asHolder(claim, heartbeat)) });
}

/** The one that --force has just ended. A running agent learns of that from the server. */
function terminalsClaim({ context, identifier }: InHand): HeldClaim | undefined {
  const stored = storedClaim(context.server, identifier);
  return stored && !isRunning(stored.proxy) ? new HeldClaim(context, stored) : undefined;
}

function handoverOf({ commit, change }: HandoverOptions): Input<'save_issue'> {
  return { commit, noChange: change === false || undefined };
}

export async function checkpoint(note: string, options: HolderOptions & { issue?: string }): Promise<void> {
  const held = await inHand(options.issue, options);
  const { identifier, claim } = held;
  const { client, commit, warnings } = await workOf(held);
  const result = await asHolder(claim, (claimToken) =>
    client.call('checkpoint', { identifier, note, commit, claimToken }),
  );
  printResult(
    options,
    { identifier, ...result, commit, warnings: [...warningsIn(result), ...warnings] },
    () => `Saved. ${identifier} is yours until ${result.claimExpiresAt}.`,
  );
}

export async function release(named: string | undefined, options: HolderOptions): Promise<void> {
  const held = await inHand(named, options);
  const { identifier, claim } = held;
  const { note, force } = options;
  const { client, commit, warnings } = await workOf(held, { status: 'todo' });
  const result = await asHolder(claim, async (claimToken) => {
    // Only a checkpoint can carry the commit.
    if (claimToken && note)
      warnings.unshift(...warningsIn(await client.call('checkpoint', { identifier, note, commit, claimToken })));
    return client.call('release_issue', { identifier, claimToken, force, note: claimToken ? undefined : note });
  });
  await claim?.forget();
  printResult(
    options,
    { ...result, warnings: [...warningsIn(result), ...warnings] },
    () => `Released ${identifier}. Its worktree and branch stay as they are.`,
  );
}

async function setStatus(
  held: InHand,
  change: Input<'save_issue'>,
): Promise<Result<'save_issue'> & { warnings: string[] }> {
  const { context, identifier, claim } = held;
  const { status, noChange, force } = change;
  const { client, commit, branch, handedOver, warnings } = await workOf(held, {
    status,
    noChange,
    force,
    commit: change.commit,
  });
  const handoff = change.handoff ?? (change.status === 'review' ? branch : undefined);
  const result = await asHolder(claim, (claimToken) =>
    client.call('save_issue', { ...change, identifier, handoff, commit, claimToken }),
  );
  await (claim ?? (force && status !== 'doing' ? terminalsClaim(held) : undefined))?.forget();
  warnings.unshift(...warningsIn(result));
  warnings.push(...(await uploadDiffs(context, [result.issue])));
  warnings.push(...(await previewAuthorsHandover(context, result.issue, handedOver)));
  warnings.push(...(await seeToLanding(context, [result.issue])));
  printWarnings(warnings);
  return { ...result, warnings };
}

export async function review(named: string | undefined, options: ReviewOptions): Promise<void> {
  const { note, handoff, reviewer, sendBack } = options;
  const held = await inHand(named, options);
  const { identifier, context } = held;
  if (sendBack === undefined) {
    const result = await setStatus(held, { status: 'review', note, handoff, reviewer, ...handoverOf(options) });
    return printResult(
      options,
      result,
      () => `${identifier} awaits review by ${result.issue.assignee ?? 'whoever takes it'}.`,
    );
  }
  const { issue } = await context.client.call('get_issue', { identifier });
  const isForPullRequest =
    issue.waitingFor === 'landing' && (await context.client.call('get_settings', {})).settings.delivery === 'pr';
  if (issue.status !== 'review' && !isForPullRequest)
    throw new Refusal(
      'NOT_ELIGIBLE',
      `${identifier} is ${statusInWords(issue)}. Only an issue in review can be sent back.`,
    );
  printResult(
    options,
    await setStatus(held, { status: 'todo', note: sendBack }),
    () => `Sent ${identifier} back to its author.`,
  );
}

/** `dibs edit --status`. It may end a terminal's claim, but a running agent's only with --force. */
export async function editWithStatus(
  named: string,
  change: Input<'save_issue'>,
  options: HolderOptions,
): Promise<Result<'save_issue'>> {
  const { claim, ...held } = await inHand(named, options);
  const result = await setStatus({ ...held, claim: isRunning(claim?.record.proxy) ? undefined : claim }, change);
  const cleanup = isClosed(change.status) ? await cleanUpAfter(held.context, held.identifier) : undefined;
  if (cleanup) printNotice(describeCleanup(cleanup));
  return result;
}

export async function done(named: string | undefined, options: HandoverOptions): Promise<void> {
  const held = await inHand(named, options);
  const { identifier, context } = held;
  const result = await setStatus(held, {
    status: 'done',
    note: options.note,
    force: options.force,
    ...handoverOf(options),
  });
  const { repository } = context;
  if (repository && existsSync(repository.mainCheckout)) process.chdir(repository.mainCheckout);
  const isDone = result.issue.status === 'done';
  const cleanup = isDone ? await cleanUpAfter(context, identifier, { leaving: true }) : undefined;
  printResult(options, { ...result, cleanup: cleanup ?? null }, () =>
    [
      isDone
        ? `${identifier} is done.`
        : `${identifier} ${held.claim?.record.isReview === false ? 'is handed over' : 'is accepted'}, and awaits landing. \`dibs show ${identifier}\` follows it.`,
      result.unblocked?.length && `Unblocked: ${result.unblocked.join(', ')}.`,
      cleanup && describeCleanup(cleanup),
      repository &&
        !existsSync(repository.root) &&
        `This folder is gone: ${shellWords(['cd', repository.mainCheckout])}`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
}
