import { unmergedBlockerWarnings } from '#agent/claims/blockers';
import type { RepositoryContext } from '#agent/claims/context';
import { HeldClaim, type Keepers, storedClaim } from '#agent/claims/held-claim';
import { isClaimLost } from '#agent/claims/lease-keeper';
import { orNothing, reportWorktrees } from '#agent/claims/worktree-reports';
import type { ProjectOptions } from '#agent/connection';
import { keepLanding } from '#agent/delivery/keep-landing';
import { currentFolder } from '#agent/home/bindings';
import { reasonFor } from '#contract/empty-pull';
import { Refusal } from '#contract/refusal';
import type { EmptyPull, Grant } from '#contract/results';
import { standingRulesIn } from '#contract/rules';
import type { WorkKind } from '#contract/vocabulary';
import { shellWords } from '#workspace/shell-words';
import { issueOfFolder } from '#workspace/worktrees/issue-names';
import type { OpenedWorktree } from '#workspace/worktrees/open';
import { isRunning, processRef } from '#workspace/worktrees/processes';
import { backgroundInWords } from '../issues/background-words.js';
import { feedbackInWords } from '../issues/feedback-words.js';
import { exitCodes, type OutputOptions, printNotice, printResult, printWarnings } from '../terminal/output.js';
import { issueInHand, openIssueWorktree, requireWorktreeBase } from './issue-worktree.js';
import { openPullRequestCode, shippedWork } from './pull-request-code.js';
import { runShell, whileRenewing } from './shell.js';
import { terminalContext } from './terminal-context.js';

export interface TakeOptions extends OutputOptions, ProjectOptions {
  shell?: boolean;
  printPath?: boolean;
  worktree: boolean;
  base?: string;
  label?: string[];
  kind?: WorkKind;
  allLanes?: boolean;
  wait?: number;
  allowOverlap?: boolean;
}

interface Taken {
  grant: Grant & { rules: string };
  claim: HeldClaim;
}

/** `dibs claim` with no identifier takes the issue of the worktree that it is in, or else the next. */
export async function claim(named: string | undefined, options: TakeOptions): Promise<void> {
  const context = await terminalContext(options, named);
  return take(context, named ?? (await issueOfFolder(currentFolder(), context.project)), options);
}

export async function next(options: TakeOptions): Promise<void> {
  return take(await terminalContext(options), undefined, options);
}

async function take(context: RepositoryContext, identifier: string | undefined, options: TakeOptions): Promise<void> {
  if (options.worktree) await requireWorktreeBase(context, options.base);
  await orNothing(reportWorktrees(context));
  const lander = await orNothing(keepLanding(context));
  const keepers = { shell: options.shell ? processRef() : undefined };
  let taken: Taken | EmptyPull;
  try {
    taken = await (identifier === undefined
      ? pull(context, keepers, options)
      : claimNamed(context, identifier, keepers, options));
  } catch (error) {
    const isParked = error instanceof Refusal && error.code === 'NOT_ELIGIBLE';
    const shipped =
      isParked && identifier !== undefined && options.worktree && (await shippedWork(context, identifier));
    if (!shipped) throw error;
    return openPullRequestCode(context, shipped, options);
  }
  if (!('claim' in taken)) {
    if (options.json) printResult(options, taken, () => '');
    else if (lander && !taken.landing?.lander)
      printNotice('Nothing is ready yet. A lander has just started, so try again later.');
    else printNotice(reasonFor(taken, 'person'));
    process.exitCode = exitCodes.nothingReady;
    return;
  }

  const { grant, claim } = taken;
  await whileRenewing(claim, grant, async () => {
    const worktree = options.worktree ? await openOrRelease(context, taken, options) : undefined;
    const blockers = worktree && (await orNothing(unmergedBlockerWarnings(context, grant, options.base)));
    const warnings = [...(grant.warnings ?? []), ...(worktree?.warnings ?? []), ...(blockers ?? [])];
    const path = worktree?.path ?? null;
    printWarnings(warnings);
    if (options.printPath) printNotice(describe(grant, worktree));
    printResult(options, { ...grant, path, ports: worktree?.ports ?? null, warnings }, () =>
      options.printPath ? path! : describe(grant, worktree) + (options.shell ? '' : nextSteps(grant, path)),
    );
    if (options.shell) await runShell(claim, worktree);
  });
}

async function pull(context: RepositoryContext, keepers: Keepers, options: TakeOptions): Promise<Taken | EmptyPull> {
  const { label: labels, kind, allLanes, wait: waitSeconds } = options;
  const grant = await context.client.call('next_issue', { labels, kind, allLanes, waitSeconds });
  return grant.issue === null ? grant : { grant, claim: await HeldClaim.keep(context, grant, keepers) };
}

/** Resumes this machine's own claim, unless a live agent or shell keeps it. */
async function claimNamed(
  context: RepositoryContext,
  identifier: string,
  keepers: Keepers,
  options: TakeOptions,
): Promise<Taken> {
  const stored = storedClaim(context.server, identifier);
  if (stored && !isRunning(stored.proxy) && !isRunning(stored.shell)) {
    const claim = new HeldClaim(context, stored);
    try {
      const alone = { proxy: undefined, window: undefined, resumeId: undefined, inWave: undefined };
      return { claim, grant: await claim.takeOver({ ...alone, ...keepers }) };
    } catch (error) {
      if (!isClaimLost(error)) throw error;
    }
  }
  const grant = await context.client.call('claim_issue', { identifier, allowOverlap: options.allowOverlap });
  return { grant, claim: await HeldClaim.keep(context, grant, keepers) };
}

async function openOrRelease(
  context: RepositoryContext,
  { grant, claim }: Taken,
  { base, shell }: TakeOptions,
): Promise<OpenedWorktree> {
  const { identifier } = claim;
  const occupant = { pid: process.pid, label: shell ? 'dibs next --shell' : 'dibs' };
  try {
    return await openIssueWorktree(context, { identifier, branch: grant.branch, base, occupant });
  } catch (error) {
    const outcome = await claim.release().then(
      () => `The claim on ${identifier} was released.`,
      () => `Give the claim back with \`dibs release ${identifier}\`.`,
    );
    throw new Refusal(error instanceof Refusal ? error.code : 'CONFLICT', `${(error as Error).message} ${outcome}`);
  }
}

/** `dibs worktree`: for a claim that came without one, as an agent's does. */
export async function prepareWorktree(
  named: string | undefined,
  options: OutputOptions & ProjectOptions,
): Promise<void> {
  const context = await terminalContext(options, named);
  await requireWorktreeBase(context, undefined);
  const identifier = await issueInHand(context, named);
  const stored = storedClaim(context.server, identifier);
  if (!stored)
    throw new Refusal('CLAIM_REQUIRED', `Nobody here holds ${identifier}. Run \`dibs claim ${identifier}\`.`);
  const opened = await openIssueWorktree(context, {
    identifier,
    branch: stored.branch,
    companionPid: stored.proxy?.pid,
  });
  const { path, branch, ports, warnings } = opened;
  printWarnings(warnings);
  if (!options.json) printNotice(`${identifier} has the ports ${ports.first} to ${ports.last}.`);
  printResult(options, { identifier, path, branch, ports, warnings }, () => path);
}

function describe(grant: Taken['grant'], worktree: OpenedWorktree | undefined): string {
  const { issue, checkpoint, handoff, closedBlockers, feedback = [] } = grant;
  const facts = [
    `Claimed ${issue.identifier}${issue.status === 'review' ? ' for review' : ''}: ${issue.title}`,
    `  branch    ${worktree?.branch ?? grant.branch}`,
    worktree && `  worktree  ${worktree.path}${worktree.source === 'base' ? '' : ' (resumed)'}`,
    worktree && `  ports     ${worktree.ports.first} to ${worktree.ports.last}`,
    `  lease     until ${grant.claimExpiresAt}`,
  ];
  const rules = standingRulesIn(grant.rules);
  return [
    facts.filter(Boolean).join('\n'),
    issue.body.trim(),
    grant.truncated && `That is not all of it: run \`dibs show ${issue.identifier}\`.`,
    ...backgroundInWords(grant),
    ...feedback.map(feedbackInWords),
    checkpoint &&
      !feedback.some(({ text }) => text === checkpoint.note) &&
      `Checkpoint by ${checkpoint.by}: ${checkpoint.note}`,
    handoff && `Handoff: ${handoff}`,
    ...closedBlockers.map((one) => one.note && `From ${one.identifier} (${one.outcome}): ${one.note}`),
    grant.role && `You work as the role ${grant.role.name}. ${grant.role.instructions}`.trim(),
    rules && `Rules: ${rules}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function nextSteps({ issue }: Grant, path: string | null): string {
  const finish =
    issue.status === 'review' ? '`dibs done` or `dibs review --send-back`' : '`dibs done` or `dibs review`';
  return `\n\nNext: ${path ? `${shellWords(['cd', path])}, then ` : ''}work, and end with ${finish}.`;
}
